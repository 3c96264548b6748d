"""The connection to a Ray cluster that the user has started, and the models on its workers."""

import logging
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from lowlux.analysis import Analyzer
from lowlux.core.errors import ConfigError, LowluxError
from lowlux.core.files import describe
from lowlux.fleet.placement import cores_by_node
from lowlux.models.devices import FILE_SHAPES, open_device

ANSWERS_WITHIN_S, STARTS_WITHIN_S = 5.0, 120.0
GPU_SHARE = 0.01  # Ray hides the GPUs from work that asks for none


class ClusterError(LowluxError):
    """The cluster cannot be reached, or cannot do the work."""


@contextmanager
def connected(address: str) -> Iterator[None]:
    if not (parts := re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", address.strip())):
        raise ConfigError("--ray takes the head's HOST:PORT, as `ray start --head` prints it")
    try:
        # Ray itself would go on trying for minutes.
        socket.create_connection((parts[1], int(parts[2])), ANSWERS_WITHIN_S).close()
    except (OSError, OverflowError, UnicodeError) as error:
        cause = describe(error) if isinstance(error, OSError) else "it is no address"
        raise ClusterError(f"no Ray cluster answers at {address}: {cause}") from None
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        ray.init(parts[0], logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise ClusterError(f"the Ray cluster at {address} cannot be joined: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


def last_line(error: Exception) -> str:
    """Ray's errors are tracebacks that end with their cause."""
    return (str(error).strip() or type(error).__name__).splitlines()[-1]


def _try_device(device: str | None) -> str | None:
    try:
        open_device(device)
    except ConfigError as error:
        return str(error)
    return None


@dataclass(frozen=True)
class Models:
    """What every worker is to load. `pose` is named, so that none falls back on another."""

    pose: str
    light_model: Path | None
    device: str | None
    release: str = version("lowlux")

    @property
    def needs(self) -> dict[str, Any]:
        """As Ray's options."""
        return {"num_gpus": GPU_SHARE} if (self.device or "").lower().startswith("cuda") else {}

    def check_workers(self) -> int:
        """How many nodes can take work. One of them tries the device."""
        if self.needs and (self.device or "").lower() != "cuda":
            raise ConfigError("with --ray the device is plain cuda: Ray shares out the GPUs")
        if not (nodes := cores_by_node(needs_gpu=bool(self.needs))):
            raise ClusterError(f"the cluster has no node with {'a GPU' if self.needs else 'cores'}")
        place = NodeAffinitySchedulingStrategy(next(iter(nodes)), soft=True)
        task = ray.remote(_try_device).options(num_cpus=0, scheduling_strategy=place, **self.needs)
        try:
            problem = ray.get(task.remote(self.device), timeout=STARTS_WITHIN_S)
        except ray.exceptions.RayError as error:
            raise ClusterError(f"a worker cannot run lowlux: {last_line(error)}") from None
        if problem:
            raise ConfigError(f"on a worker, {problem}")
        return len(nodes)

    def load(self, most_shapes: int = FILE_SHAPES) -> Analyzer:
        if self.release != version("lowlux"):
            raise ClusterError(f"a worker has lowlux {version('lowlux')}, and not {self.release}")
        return Analyzer(self.pose, self.light_model, self.device, most_shapes=most_shapes)
