"""Zones, skeletons, actions and open alarms, drawn on one frame."""

from collections.abc import Mapping

import cv2
import numpy as np

from lowlux.alarm.body import measure
from lowlux.alarm.watch import Step
from lowlux.config.schema import Zone
from lowlux.core.actions import NONE
from lowlux.core.arrays import Colour, Floats, Pixels
from lowlux.core.event import Event
from lowlux.core.frame import Frame
from lowlux.core.skeleton import BONES, SEEN
from lowlux.core.track import Track

MIN_SIDE = 640  # smaller pictures are enlarged, so that the words can be read
WHITE, GREY, GREEN = (240, 240, 240), (150, 150, 150), (90, 220, 140)
RED, AMBER, BLUE = (235, 64, 64), (245, 170, 40), (90, 160, 250)
ZONE_COLOURS = {"restricted": AMBER, "rest": BLUE, "exit": GREEN, "ignore": GREY}
EVENT_COLOURS = {
    "fall": RED,
    "person_down": RED,
    "trespass": AMBER,
    "action": WHITE,
    "camera_blind": BLUE,
}
FONT = cv2.FONT_HERSHEY_SIMPLEX
MAX_BANNERS = 4


class _Canvas:
    """Takes points in the frame's pixels."""

    def __init__(self, frame: Frame) -> None:
        self.zoom = max(MIN_SIDE / max(frame.size), 1)
        enlarged = cv2.resize(frame.pixels, None, fx=self.zoom, fy=self.zoom)
        self.pixels: Pixels = np.asarray(enlarged, np.uint8)
        self.scale = max(self.pixels.shape) / MIN_SIDE

    def lines(self, points: Floats, colour: Colour, width: float, *, closed: bool = False) -> None:
        path = np.round(points * self.zoom).astype(np.int32)
        cv2.polylines(self.pixels, [path], closed, colour, round(width * self.scale), cv2.LINE_AA)

    def tint(self, polygon: Floats, colour: Colour) -> None:
        filled = self.pixels.copy()
        cv2.fillPoly(filled, [np.round(polygon * self.zoom).astype(np.int32)], colour)
        cv2.addWeighted(filled, 0.12, self.pixels, 0.88, 0, self.pixels)

    def label(self, text: str, corner: Floats, colour: Colour) -> None:
        """Text on a dark strip above `corner`, shrunk or moved to fit."""
        size, pad = 0.45 * self.scale, round(3 * self.scale)
        height, width = self.pixels.shape[:2]
        size *= min((width - 4 * pad) / max(cv2.getTextSize(text, FONT, size, 1)[0][0], 1), 1)
        (wide, high), below = cv2.getTextSize(text, FONT, size, 1)
        wide, high = wide + 2 * pad, high + below + pad
        left = int(np.clip(corner[0] * self.zoom, 0, max(width - wide, 0)))
        bottom = int(np.clip(corner[1] * self.zoom, high, max(height, high)))
        self.pixels[bottom - high : bottom, left : left + wide] //= 4
        cv2.putText(
            self.pixels, text, (left + pad, bottom - below), FONT, size, colour, 1, cv2.LINE_AA
        )


def annotate(frame: Frame, step: Step, zones: Mapping[str, Zone]) -> Frame:
    canvas = _Canvas(frame)
    for name, zone in zones.items():
        polygon, colour = np.array(zone.points) * frame.size, ZONE_COLOURS[zone.kind]
        canvas.tint(polygon, colour)
        canvas.lines(polygon, colour, 1, closed=True)
        lower_left = polygon[(polygon[:, 1] - polygon[:, 0]).argmax()]
        canvas.label(f"{name} ({zone.kind})", lower_left, colour)
    # Where someone has two alarms, the graver comes first and gives the colour.
    events = sorted(step.open_events, key=lambda event: list(EVENT_COLOURS).index(event.kind))
    for track in step.tracks:
        alarm = next((event for event in events if event.track == track.id), None)
        if alarm or track.last_seen_s == step.time_s:
            _draw_person(canvas, frame, track, _state(track, step), alarm)
    top = 0.0
    for event in events[:MAX_BANNERS]:
        text = f"{event.kind.upper()}: {event.reason}"
        below = top + 20 * canvas.scale / canvas.zoom
        canvas.label(text, np.array([0, below]), EVENT_COLOURS[event.kind])
        top = below
    canvas.label(f"{frame.time_s:.1f} s", np.array(frame.size, float), WHITE)
    return Frame(frame.time_s, canvas.pixels)


def _state(track: Track, step: Step) -> str:
    posture = step.postures[track.id] if track.last_seen_s == step.time_s else "out of sight"
    action = step.actions.get(track.id, NONE)
    return posture if action == NONE else f"{posture}: {action}"


def _draw_person(
    canvas: _Canvas, frame: Frame, track: Track, state: str, alarm: Event | None
) -> None:
    colour = EVENT_COLOURS[alarm.kind] if alarm else GREEN
    canvas.lines(track.box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2), colour, 1, closed=True)
    canvas.label(f"{track.id} {state}", track.box[:2], colour)
    if track.keypoints is None:
        return
    for bone in track.keypoints[np.array(BONES)]:
        if bone[:, 2].min() >= SEEN:
            canvas.lines(bone[:, :2], colour, 2)
    canvas.lines(np.tile(measure(track, frame.size).ground, (2, 1)), WHITE, 6)
