"""Works on the next file while the current one is still going, and reports them in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from queue import SimpleQueue
from typing import TypeVar

from lowlux.core.errors import InputError, refuse
from lowlux.core.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# One file cannot keep the cores busy, as each close-up depends on the frame before.
FILES_AT_ONCE = 3


def _in_background(items: Iterable[Item]) -> Iterator[Item]:
    """Starts on `items` now. Whatever it raises is raised in turn to the reader."""
    passed: SimpleQueue[tuple[Item] | Exception | None] = SimpleQueue()

    def produce() -> None:
        try:
            for item in items:
                passed.put((item,))
            passed.put(None)
        except Exception as error:
            passed.put(error)

    def consume() -> Iterator[Item]:
        while (message := passed.get()) is not None:
            if isinstance(message, Exception):
                raise message
            yield message[0]

    threading.Thread(target=produce, name="file").start()
    return consume()


def overlapped(jobs: Iterable[Iterable[Item]]) -> Iterator[Iterator[Item]]:
    """Each job's items. Read one to its end before taking the next."""
    running: deque[Iterator[Item]] = deque()
    for job in jobs:
        running.append(_in_background(job))
        if len(running) == FILES_AT_ONCE:
            yield running.popleft()
    yield from running


def attempts(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> Iterator[tuple[Item, Result | InputError]]:
    """Each item with its result, or with why its file could not be used."""

    def job(item: Item) -> Iterator[tuple[Item, Result | InputError]]:
        try:
            yield item, work(item)
        except InputError as error:
            yield item, error

    for done, outcome in enumerate(overlapped(map(job, items))):
        progress(done, len(items))
        yield from outcome


def all_results(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> list[Result]:
    """For when every file is needed. Those that fail are all named, after the rest are done."""
    outcomes = [outcome for _, outcome in attempts(work, items, progress)]
    refuse([*dict.fromkeys(str(each) for each in outcomes if isinstance(each, InputError))])
    return [each for each in outcomes if not isinstance(each, InputError)]
