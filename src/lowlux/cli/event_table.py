"""A video's events, as a table or as JSON."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table

from lowlux.cli.output import complain, out, print_record, printable, say
from lowlux.core.errors import InputError
from lowlux.core.event import Event

STYLES = {"fall": "bold red", "person_down": "bold red", "trespass": "yellow", "action": "cyan"}


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


def print_events(source: str, events: Sequence[Event]) -> None:
    count = len(events)
    say(f"{source}: {count or 'no'} event{'' if count == 1 else 's'}")
    if not events:
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in ("Event", "Start", "Raised", "End", "Track"):
        table.add_column(name, no_wrap=True, justify="left" if name == "Event" else "right")
    table.add_column("Why", overflow="fold")
    for event in events:
        table.add_row(
            event.kind,
            clock(event.start_s),
            clock(event.raised_s),
            "open" if event.end_s is None else clock(event.end_s),
            str(event.track or ""),
            printable(event.reason),
            style=STYLES.get(event.kind),
        )
    out.print(table)
    out.print()


def report(source: str, events: Iterable[Event], as_json: bool) -> bool:
    """Prints one video's events, and then whatever went wrong. True if nothing did."""
    found, problem = [], None
    try:
        for event in events:
            found.append(event)
            if as_json:
                print_record(event.as_record(source))
    except InputError as error:
        problem = error
    if not as_json and (found or not problem):
        print_events(source, found)
    if problem:
        complain(problem)
    return problem is None
