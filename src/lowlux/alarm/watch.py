"""All of one camera's alarms: tracks in, events out."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from lowlux.action.reading import ActionReader, Reading, Recognise
from lowlux.alarm.actions import ActionWatch
from lowlux.alarm.blind import BlindWatch
from lowlux.alarm.body import measure
from lowlux.alarm.cast import Cast
from lowlux.alarm.floor import MAX_STEP_S, FloorWatch
from lowlux.alarm.height_watch import HeightWatch
from lowlux.alarm.ignored import Ignored
from lowlux.alarm.ledger import Ledger
from lowlux.alarm.trespass import TrespassWatch
from lowlux.alarm.verdict import needed_odds
from lowlux.alarm.zones import ZoneMap
from lowlux.config.schema import Camera, Zone
from lowlux.core.event import Cause, Event
from lowlux.core.track import Track
from lowlux.health.fault import NO_FRAMES, Fault


@dataclass(frozen=True, eq=False)
class Step:
    """What one frame, or the lack of one, has led to.

    Attributes:
        tracks: The people who count, whether seen in this frame or not.
        others: Tracks that do not count, being unconfirmed or in an `ignore` zone.
        postures: Each one's posture in words, by track id.
        actions: What the recogniser takes each one to be doing, by track id.
        changes: The events that were raised (`end_s` is None) or ended just now.
        open_events: All that are raised and not over.
        fault: Why nothing can be seen just now, though it may not have lasted long enough to raise.
    """

    time_s: float
    tracks: tuple[Track, ...]
    others: tuple[Track, ...]
    postures: dict[int, str]
    actions: dict[int, str]
    changes: tuple[Event, ...]
    open_events: tuple[Event, ...]
    fault: Fault | None


class Watch:
    def __init__(self, camera: Camera, recognise: Recognise | None = None) -> None:
        self._camera = camera
        every_action = bool(camera.action_events)
        self._reader = ActionReader(recognise, every_action=every_action) if recognise else None
        self._readings: dict[int, Reading] = {}
        self._actions = ActionWatch(camera.action_events, camera.timers.action_s)
        self._in_force: Mapping[str, Zone] = camera.zones
        self._zones: ZoneMap | None = None
        self._ledger = Ledger()
        self._ignored = Ignored()
        self._trespass = TrespassWatch(camera.timers)
        self._blind = BlindWatch(camera.timers.camera_blind_s)
        self._cast = Cast()
        self._floor = (HeightWatch if camera.is_depth else FloorWatch)(self._cast, camera)
        self._frame_s = self._spared_s = 0.0

    @property
    def held(self) -> set[int]:
        """The tracks that the tracker must keep although they are unseen."""
        return self._floor.held | self._ignored.held

    @property
    def down(self) -> set[int]:
        """The tracks that are on the floor or in a rest zone."""
        return self._floor.held

    @property
    def suspects(self) -> set[int]:
        """The tracks that may be down, or on their way there."""
        return self._floor.suspects

    @property
    def needs_every_frame(self) -> bool:
        return self._trespass.is_timing(self._frame_s)

    def update(
        self,
        time_s: float,
        picture: tuple[int, int],
        tracks: Sequence[Track],
        fault: Fault | None = None,
        readings: dict[int, Reading] | None = None,
    ) -> Step:
        """`readings` are a depth camera's, whose model reads pictures and not tracks."""
        if self._zones is None or self._zones.picture != picture:
            self._zones = ZoneMap(self._in_force, picture)
        zones, ledger = self._zones, self._ledger
        step_s, self._frame_s = min(time_s - self._frame_s, MAX_STEP_S), time_s
        bodies = {t.id: measure(t, picture) for t in tracks if t.last_seen_s == time_s}

        renumbered = self._cast.observe(time_s, tracks, bodies, zones)
        for old, new in renumbered:
            self._ignored.pass_on(old, new)
        counted = self._ignored.counted(time_s, tracks, zones)
        if self._reader:
            self._readings = self._reader.update(time_s, picture, tracks, renumbered)
            self._cast.hear(self._readings, needed_odds(self._camera.sensitivity), zones)
        elif readings is not None:
            self._readings = readings
            self._cast.hear(readings, math.inf, zones)  # they never overrule a measured height
        self._floor.update(step_s, counted, zones, ledger)
        # A silhouette's feet may be the far end of its shadow.
        placed = {id: body for id, body in bodies.items() if not body.silhouette}
        self._trespass.update(time_s, tracks, placed, counted, zones, ledger)
        acting = {id: body for id, body in bodies.items() if id in counted}
        self._actions.update(time_s, self._readings, acting, zones, ledger)
        self._blind.update(time_s, fault, ledger)
        return self._step(time_s, tracks, counted, fault)

    def spare(self, time_s: float) -> None:
        """A frame has come that needed no analysis."""
        self._spared_s = time_s

    def tick(self, time_s: float, cause: Cause = "offline", words: str = NO_FRAMES) -> Step:
        """No frame has come. Other events stay as they are."""
        fault, latest_s = None, max(self._frame_s, self._spared_s)
        if time_s - latest_s > MAX_STEP_S:
            fault = Fault(cause, f"{cause}: {words}", latest_s)
            self._blind.update(time_s, fault, self._ledger)
        return self._step(time_s, (), set(), fault)

    def rezone(self, zones: Mapping[str, Zone]) -> None:
        self._in_force, self._zones = zones, None
        restricted = {name for name, zone in zones.items() if zone.kind == "restricted"}
        self._trespass.keep_only(restricted, self._ledger)

    def dismiss(self, event: int) -> None:
        self._floor.dismiss(event)

    def _step(
        self, time_s: float, everyone: Sequence[Track], counted: Set[int], fault: Fault | None
    ) -> Step:
        tracks = tuple(track for track in everyone if track.id in counted)
        others = tuple(track for track in everyone if track.id not in counted)
        moments = {track.id: self._cast.histories[track.id].latest for track in tracks}
        postures = {id: "down" if m.overruled else str(m.posture) for id, m in moments.items()}
        actions = {id: self._readings[id].action for id in postures if id in self._readings}
        changes, open_events = self._ledger.take_changes(), self._ledger.open_events
        return Step(time_s, tracks, others, postures, actions, changes, open_events, fault)
