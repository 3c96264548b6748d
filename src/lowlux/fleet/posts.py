"""The service's side of `watch --ray`: groups of cameras, each kept running on some worker."""

import contextlib
import logging
import math
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from lowlux.core.event import Event
from lowlux.fleet.cluster import STARTS_WITHIN_S, Models, last_line
from lowlux.fleet.news import Clip, News, Snapshot, StartedAnew, Stepped
from lowlux.fleet.outpost import Outpost
from lowlux.fleet.placement import Placement
from lowlux.fleet.remote_watcher import RemoteWatcher
from lowlux.service.cameras.crew import Assignment
from lowlux.service.desk.linker import Report
from lowlux.service.loop import Loop

log = logging.getLogger(__name__)

MOST_CAMERAS = 8  # to a process, whose Python runs on one core
ANSWERS_WITHIN_S, ENDS_WITHIN_S = 10.0, 2.0
RETRY_S = 3.0
CALLS_AT_ONCE = 4  # an exchange, and pictures for the console


class RayCrew:
    def __init__(self, models: Models, job: Assignment) -> None:
        names, needs_gpu = list(job.cameras), bool(models.needs)
        nodes = models.check_workers()
        count = max(math.ceil(len(names) / MOST_CAMERAS), min(nodes, len(names)))
        placement, self._stop = Placement(needs_gpu=needs_gpu), job.stop
        self._posts = [_Post(names[n::count], models, job, placement) for n in range(count)]
        remote = {name: each for post in self._posts for name, each in post.watchers.items()}
        self.watchers = {name: remote[name] for name in names}

    def loops(self) -> list[Loop]:
        return [Loop(", ".join(post.watchers), post.step, self._stop) for post in self._posts]

    def finish(self) -> None:
        with ThreadPoolExecutor(len(self._posts)) as pool:
            list(pool.map(_Post.finish, self._posts))


class _Post:
    def __init__(
        self, names: Sequence[str], models: Models, job: Assignment, placement: Placement
    ) -> None:
        self._models, self._job, self._placement = models, job, placement
        self.watchers = {
            name: RemoteWatcher(name, job.cameras[name], job.listener, self._picture)
            for name in names
        }
        self._outpost: Any = None
        self._node, self._has_answered, self._heard_at = "", False, time.monotonic()
        self._trouble: str | None = None
        self._snapshots: dict[str, bytes] = {}
        self._alarm_ids: dict[str, str] = {}

    def step(self) -> None:
        if self._outpost is None and not self._place():
            self._lose("no worker is there to watch it", "the cluster has no node that can")
            self._job.stop.wait(RETRY_S)
            return
        try:
            self._exchange(ANSWERS_WITHIN_S if self._has_answered else STARTS_WITHIN_S)
        except ray.exceptions.RayError as error:
            ray.kill(self._outpost)
            self._outpost, had_worked = None, self._has_answered
            self._placement.note_failure(self._node, len(self.watchers))
            words = "its worker was lost" if had_worked else "its worker cannot start; see the log"
            self._lose(words, last_line(error))
            self._job.stop.wait(0 if had_worked else RETRY_S)

    def finish(self) -> None:
        with contextlib.suppress(ray.exceptions.RayError):
            if self._outpost and self._has_answered:
                self._exchange(ENDS_WITHIN_S, is_last=True)

    def _place(self) -> bool:
        if (node := self._placement.take(len(self.watchers))) is None:
            return False
        actor: Any = ray.remote(Outpost)
        self._outpost = actor.options(
            num_cpus=0,
            max_concurrency=CALLS_AT_ONCE,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False),
            **self._models.needs,
        ).remote(
            self._models,
            {name: self._job.cameras[name] for name in self.watchers},
            {name: self._job.addresses[name] for name in self.watchers},
        )
        self._node, self._has_answered, self._snapshots, self._alarm_ids = node, False, {}, {}
        return True

    def _lose(self, words: str, cause: str) -> None:
        if self._trouble != (trouble := f"{words}: {cause}"):
            log.warning("%s: %s", ", ".join(self.watchers), trouble)
        self._trouble = trouble
        for watcher in self.watchers.values():
            watcher.lose(words, time.monotonic() - self._heard_at)

    def _exchange(self, within_s: float, *, is_last: bool = False) -> None:
        orders = {name: watcher.order() for name, watcher in self.watchers.items()}
        news: News = ray.get(self._outpost.exchange.remote(orders, is_last), timeout=within_s)
        self._has_answered, self._heard_at, self._trouble = True, time.monotonic(), None
        for name, status in news.statuses.items():
            self.watchers[name].note(status)
        behind_s = time.time() - news.sent_at
        for item in news.items:
            match item:
                case Stepped(camera, step, picture, at):
                    capture = partial(self._capture, item)
                    self.watchers[camera].report(
                        Report(camera, step, picture, at + behind_s, capture)
                    )
                    for key in item.captures.values():
                        self._snapshots.pop(key, None)
                case StartedAnew(camera):
                    self._job.listener.start_anew(camera)
                case Snapshot(key, jpeg):
                    self._snapshots[key] = jpeg
                case Clip(key, pictures) if key in self._alarm_ids:
                    self._job.keeper.save_clip(self._alarm_ids.pop(key), pictures)

    def _capture(self, stepped: Stepped, id: str, event: Event) -> None:
        if jpeg := self._snapshots.get(key := stepped.captures[event.id]):
            self._job.keeper.save_snapshot(id, jpeg)
            self._alarm_ids[key] = id

    def _picture(self, camera: str, plain: bool) -> bytes | None:
        with contextlib.suppress(ray.exceptions.RayError):
            if (outpost := self._outpost) and self._has_answered:
                jpeg: bytes | None = ray.get(
                    outpost.picture.remote(camera, plain), timeout=ENDS_WITHIN_S
                )
                return jpeg
        return None
