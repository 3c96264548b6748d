"""Prometheus metrics, read off the service when they are asked for."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import get_args

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from lowlux.core.event import AlarmKind
from lowlux.service.cameras.watcher import Health, Tally
from lowlux.service.service import Service

HEALTH: dict[str, tuple[str, Callable[[Health], float | None]]] = {
    "camera_ok": ("It can see", lambda health: health.state == "ok"),
    "camera_fps": ("Frames analysed a second", lambda health: health.fps),
    "camera_lag_seconds": ("From a frame's arrival to its analysis", lambda health: health.lag_s),
    "camera_light": ("The median grey level, of 255", lambda health: health.light),
    "camera_people": ("People in view", lambda health: health.people),
}
TALLIES: dict[str, tuple[str, Callable[[Tally], int]]] = {
    "frames_analysed_total": ("Frames analysed", lambda tally: tally.analysed),
    "frames_dropped_total": ("Frames that there was no time for", lambda tally: tally.dropped),
    "connections_total": ("Attempts to connect", lambda tally: tally.connections),
}


def registry_of(service: Service) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Site(service))
    return registry


def _by(label: str, name: str, words: str, values: Mapping[str, float | None]) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"lowlux_{name}", words, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key], value)
    return family


class _Site(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service = self._service
        health = {name: watcher.health() for name, watcher in service.watchers.items()}
        for name, (words, value_of) in HEALTH.items():
            yield _by("camera", name, words, {camera: value_of(h) for camera, h in health.items()})
        tallies = {name: watcher.tally() for name, watcher in service.watchers.items()}
        for name, (words, count_of) in TALLIES.items():
            yield _by("camera", name, words, {camera: count_of(t) for camera, t in tallies.items()})

        couriers = service.couriers.items()
        waiting = dict.fromkeys(service.couriers, 0) | service.outbox.waiting()
        yield _by("destination", "outbox_messages", "Messages not yet confirmed", waiting)
        delivered = {name: courier.delivered for name, courier in couriers}
        yield _by("destination", "messages_delivered_total", "Messages confirmed", delivered)
        failures = {name: courier.failures for name, courier in couriers}
        yield _by("destination", "delivery_failures_total", "Tries that failed", failures)

        counts = Counter(alarm.kind for alarm in service.desk.alarms.open())
        yield _by("kind", "open_events", "Open events", {k: counts[k] for k in get_args(AlarmKind)})
        unanswered = service.desk.alarms.count_unacknowledged()
        yield GaugeMetricFamily("lowlux_unacknowledged_events", "Not acknowledged", unanswered)
        yield GaugeMetricFamily("lowlux_disk_free_bytes", "For data", service.media.free_bytes)
