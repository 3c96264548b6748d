"""Results go to standard output; progress and problems go to standard error."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from lowlux.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
Finding = tuple[Literal["ok", "note", "FAIL"], str]  # a line of `lowlux doctor`

# File and zone names are the user's text: never markup, emoji codes or escape sequences.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def printable(text: object) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", str(text))


def print_record(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)


def say(message: object) -> None:
    out.print(printable(message), soft_wrap=True)


def tell(message: object, style: str | None = None) -> None:
    err.print(printable(message), style=style, soft_wrap=True)


def complain(error: Exception) -> None:
    for line in str(error).splitlines():
        tell(f"lowlux: {line}", "red")


def successes(
    attempts: Iterable[tuple[Item, Result | InputError]], failed: list[Item]
) -> Iterator[tuple[Item, Result]]:
    """The others are complained of, and added to `failed`."""
    for item, outcome in attempts:
        if isinstance(outcome, InputError):
            complain(outcome)
            failed.append(item)
        else:
            yield item, outcome


def say_figures(figures: Mapping[str, object]) -> None:
    width = max(map(len, figures))
    for name, figure in figures.items():
        say(f"{name:{width}}  {figure}")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"lowlux: {record.getMessage()}", "yellow" if record.levelno > logging.INFO else None)


def show_notices() -> None:
    logger = logging.getLogger("lowlux")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)


def progress_display() -> Progress:
    """Shown on a terminal only."""
    name = TextColumn("{task.description}", markup=False)
    return Progress(
        *(name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()),
        console=err,
        transient=True,
        redirect_stdout=out.is_terminal,
        disable=not err.is_terminal,
    )


@contextmanager
def progress_line(display: Progress, title: str) -> Iterator[Callable[[float, float | None], None]]:
    """Gives a function that takes how much is done, and the total."""
    task = display.add_task(printable(title), total=None)
    try:
        yield lambda done, total: display.update(task, completed=done, total=total)
    finally:
        display.remove_task(task)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float | None], None]]:
    with progress_display() as display, progress_line(display, title) as progress:
        yield progress
