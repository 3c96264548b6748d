"""Joins the pictures that wait for a device, whichever cameras they are from."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from lowlux.core.arrays import Floats, Pixels


class Batcher:
    """No picture waits for company: a batch is whatever came while the one before was running."""

    def __init__(self, run_batch: Callable[[Pixels], list[Floats]]) -> None:
        self._run_batch = run_batch
        self._waiting = defaultdict[tuple[int, ...], list[tuple[Pixels, Future[list[Floats]]]]](
            list
        )
        self._joining, self._running = threading.Lock(), threading.Lock()

    def run(self, pixels: Pixels) -> list[Floats]:
        outputs = Future[list[Floats]]()
        with self._joining:
            is_first = not self._waiting[pixels.shape]
            self._waiting[pixels.shape].append((pixels, outputs))
        if is_first:
            with self._running:
                self._run_waiting(pixels.shape)
        return outputs.result()

    def _run_waiting(self, shape: tuple[int, ...]) -> None:
        with self._joining:
            batch = self._waiting.pop(shape)
        try:
            results = self._run_batch(np.stack([pixels for pixels, _ in batch]))
        except Exception as error:
            for _, outputs in batch:
                outputs.set_exception(error)
        else:
            for row, (_, outputs) in enumerate(batch):
                outputs.set_result([result[row : row + 1] for result in results])
