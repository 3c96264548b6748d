"""`lowlux users` and `lowlux tokens`."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowlux.cli.options import SiteConfig
from lowlux.cli.output import say, tell
from lowlux.core.errors import ConfigError

if TYPE_CHECKING:
    from lowlux.service.access import Access

Name = Annotated[
    str, typer.Argument(metavar="NAME", description="It is kept with each acknowledgement.")
]

users = typer.Typer(no_args_is_help=True, description="The people who may sign in to the console.")
tokens = typer.Typer(
    no_args_is_help=True, description="The programs that may use the API and /metrics."
)


def _data_folder(config: Path) -> Path:
    from lowlux.config.loading import load_config

    if "${" in str(folder := load_config(config).data_dir):
        raise ConfigError(f"{config}: data_dir holds a variable that is not set here")
    return folder


@contextmanager
def _access(folder: Path) -> Iterator["Access"]:
    """Changes hold at once, also in a running service."""
    from lowlux.service.access import Access
    from lowlux.service.store.database import Database

    with closing(Database(folder, or_in_memory=False)) as database:
        yield Access(database)


@users.command("add")
def add_user(config: SiteConfig, name: Name) -> None:
    """Add a user, or give one a new password. That is asked for, or read from a pipe."""
    folder = _data_folder(config)
    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    with _access(folder) as access:
        access.set_password(name, password)
    _forget_first_password(folder, name)
    tell(f"{name} can sign in to the service whose data is in {folder.absolute()}.")


@users.command("remove")
def remove_user(config: SiteConfig, name: Name) -> None:
    """Remove a user, and sign them out."""
    with _access(folder := _data_folder(config)) as access:
        access.remove_user(name)
    _forget_first_password(folder, name)


@users.command("list")
def list_users(config: SiteConfig) -> None:
    """Print the users' names."""
    with _access(_data_folder(config)) as access:
        for name in access.users():
            say(name)


@tokens.command("add")
def add_token(config: SiteConfig, name: Name) -> None:
    """Print a new token. It is not kept, so it cannot be shown again."""
    with _access(_data_folder(config)) as access:
        say(access.new_token(name))


@tokens.command("revoke")
def revoke_token(config: SiteConfig, name: Name) -> None:
    """Revoke a token."""
    with _access(_data_folder(config)) as access:
        access.revoke_token(name)


@tokens.command("list")
def list_tokens(config: SiteConfig) -> None:
    """Print the tokens' names."""
    with _access(_data_folder(config)) as access:
        for name in access.tokens():
            say(name)


def _forget_first_password(folder: Path, name: str) -> None:
    from lowlux.service.folder import FIRST_PASSWORD, FIRST_USER

    if name.lower() == FIRST_USER:
        (folder / FIRST_PASSWORD).unlink(missing_ok=True)
