"""The commands, and how errors become exit statuses."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from lowlux.cli import (
    access,
    adapt,
    analyze,
    classify,
    demo,
    doctor,
    enhance,
    evaluate,
    export,
    models,
    pose,
    train,
    watch,
)
from lowlux.cli.output import complain, say, show_notices
from lowlux.core.errors import ConfigError, LowluxError

# Typer's own tracebacks can show local variables, and those may hold passwords.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    analyze.analyze,
    watch.watch,
    classify.classify,
    pose.pose,
    enhance.enhance,
    adapt.adapt,
    export.export,
    doctor.doctor,
):
    app.command()(command)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(train.app, name="train")
app.add_typer(models.app, name="models")
app.add_typer(access.users, name="users")
app.add_typer(access.tokens, name="tokens")


def _print_version(asked: bool) -> None:
    if asked:
        say(f"lowlux {version('lowlux')}")
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, description="Show the version."
        ),
    ] = False,
) -> None:
    """Fall, person-down and trespass alarms from ordinary cameras.

    An aid, not a certified safety or medical device. Start with `lowlux demo`.
    """
    show_notices()


def main() -> None:
    try:
        app(prog_name="lowlux")
    except LowluxError as error:
        complain(error)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
    except OSError as error:  # such as standard output on a full disk
        complain(error)
        sys.exit(1)
