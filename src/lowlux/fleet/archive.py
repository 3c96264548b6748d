"""`analyze --ray`: each file is a task. What is done is kept, so that a run can be resumed."""

import contextlib
import hashlib
import itertools
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import ray
from pydantic import TypeAdapter, ValidationError

from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.event import Event
from lowlux.core.progress import Progress
from lowlux.fleet.cluster import ClusterError, Models, last_line
from lowlux.models.cache import cache_folder
from lowlux.models.trained import fingerprint

MOST_UNDER_WAY = 5000
RETRIES = 3  # after a worker has died

_EVENTS = TypeAdapter(list[Event])
_loaded = lru_cache(1)(Models.load)  # on a worker, from one task to the next


@dataclass(frozen=True)
class _Outcome:
    events: list[Event]
    problem: str | None = None

    def __iter__(self) -> Iterator[Event]:
        yield from self.events
        if self.problem:
            raise InputError(self.problem)


def _analyse(models: Models, camera: Camera, file: Path, target: Path | None) -> _Outcome:
    events = []
    try:
        for event in _loaded(models).events(file, camera, render=target):
            events.append(event)  # those before a break are kept
    except InputError as error:
        return _Outcome(events, str(error))
    return _Outcome(events)


class Archive:
    """The workers must see the files, and any model folders, at the same paths."""

    def __init__(
        self, camera: Camera, pose: str | None, light_model: Path | None, device: str | None
    ) -> None:
        with Analyzer(pose, light_model) as analyzer:
            analyzer.driver(camera)  # what is wrong with the settings is said once, and here
        own = camera.action_model and camera.action_model.absolute()
        light_model = light_model or camera.light_model
        self._camera = camera.model_copy(update={"action_model": own})
        self._models = Models(analyzer.pose, light_model and light_model.absolute(), device)
        folders = [fingerprint(folder) for folder in (own, light_model) if folder]
        settings = camera.model_dump(exclude={"light"}), sorted(camera.light), analyzer.identity
        self._settings = repr((settings, folders, replace(self._models, light_model=None)))

    def events(
        self,
        files: Sequence[Path],
        targets: Mapping[Path, Path],
        progress: Progress,
    ) -> Iterator[Iterator[Event]]:
        """Each file's, in the order given, as `Analyzer.events` yields and raises them."""
        self._models.check_workers()
        records = {file: self._record(file, targets.get(file)) for file in files}
        done = {file: kept for file in files if (kept := _read(records[file], targets.get(file)))}
        task = ray.remote(_analyse).options(max_retries=RETRIES, **self._models.needs)
        to_do, under_way = iter([file for file in records if file not in done]), dict[Any, Path]()
        for wanted in files:
            while wanted not in done:
                progress(len(done), len(records))
                for file in itertools.islice(to_do, MOST_UNDER_WAY - len(under_way)):
                    paths = file.absolute(), targets[file].absolute() if file in targets else None
                    under_way[task.remote(self._models, self._camera, *paths)] = file
                with contextlib.redirect_stdout(sys.stderr):  # where Ray tells of a lost node
                    (finished,), _ = ray.wait(list(under_way))
                file = under_way.pop(finished)
                done[file] = _outcome(finished, file)
                _keep(records[file], done[file])
            yield iter(done[wanted])

    def _record(self, file: Path, target: Path | None) -> Path:
        """By size and time, since hashing an archive would take as long as reading it."""
        state = None
        with contextlib.suppress(OSError):
            state = (stat := file.stat()).st_size, stat.st_mtime_ns
        key = repr((self._settings, file.absolute(), state, target and target.absolute()))
        return cache_folder() / "events" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


def _outcome(finished: Any, file: Path) -> _Outcome:
    try:
        outcome: _Outcome = ray.get(finished)
    except ray.exceptions.RayTaskError as error:
        raise ClusterError(f"a worker cannot analyse: {last_line(error)}") from None
    except ray.exceptions.RayError:
        return _Outcome([], f"{file}: its worker died each time that it was tried")
    return outcome


def _read(record: Path, target: Path | None) -> _Outcome | None:
    try:
        events = _EVENTS.validate_json(record.read_bytes())
    except (OSError, ValidationError):
        return None
    return _Outcome(events) if target is None or target.exists() else None


def _keep(record: Path, outcome: _Outcome) -> None:
    if outcome.problem is None:
        with contextlib.suppress(OSError):  # it is then only done again
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_bytes(_EVENTS.dump_json(outcome.events))
