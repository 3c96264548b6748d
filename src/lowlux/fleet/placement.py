"""Which node takes a group of cameras."""

import threading
import time

import ray

SHUNNED_S = 120.0  # Ray takes a while to notice that a node is gone


def cores_by_node(*, needs_gpu: bool) -> dict[str, float]:
    """Of the living nodes that take work. A head started with `--num-cpus 0` takes none."""
    resources = {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}
    able = (
        id for id, has in resources.items() if has.get("CPU") and (has.get("GPU") or not needs_gpu)
    )
    return {id: resources[id]["CPU"] for id in able}


class Placement:
    """A full node still takes cameras: overloaded, they see more than they would unplaced."""

    def __init__(self, *, needs_gpu: bool) -> None:
        self._needs_gpu, self._lock = needs_gpu, threading.Lock()
        self._cameras: dict[str, int] = {}
        self._failed_at: dict[str, float] = {}

    def take(self, cameras: int) -> str | None:
        cores = cores_by_node(needs_gpu=self._needs_gpu)
        with self._lock:

            def rank(node: str) -> tuple[float, float]:
                failed_at = self._failed_at.get(node, 0)
                lately = failed_at if time.time() - failed_at < SHUNNED_S else 0
                return lately, (self._cameras.get(node, 0) + cameras) / cores[node]

            if node := min(cores, key=rank, default=None):
                self._cameras[node] = self._cameras.get(node, 0) + cameras
            return node

    def note_failure(self, node: str, cameras: int) -> None:
        with self._lock:
            self._cameras[node] -= cameras
            self._failed_at[node] = time.time()
