"""A camera's settings, with their defaults and limits."""

import re
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    model_validator,
)

from lowlux.config.schedule import Schedule
from lowlux.config.section import ModelFolder, Name, PoseModel, Seconds, Section, listed, lower_case
from lowlux.core.actions import FALL, NONE, action_name
from lowlux.core.light_steps import DEFAULT_STEPS, LightSteps, read_steps

ZoneKind = Literal["restricted", "rest", "exit", "ignore"]
CameraKind = Literal["colour", "depth"]
MAX_ZONES = 100
MAX_POINTS = 1000


def _in_picture(point: tuple[float, float]) -> tuple[float, float]:
    if not all(0 <= part <= 1 for part in point):
        raise ValueError(
            f"[{point[0]:g}, {point[1]:g}] lies outside the picture; "
            "points are fractions of its width and height, from 0 to 1"
        )
    return point


def _encloses_area(points: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    if not 3 <= len(points) <= MAX_POINTS:
        raise ValueError(f"a zone needs 3 to {MAX_POINTS} points, not {len(points)}")
    corners = np.array(points)
    if np.linalg.matrix_rank(corners - corners[0], tol=1e-9) < 2:
        raise ValueError("the points lie on one line, so nobody could be inside")
    edges = np.roll(corners, -1, axis=0) - corners
    offsets = corners[None] - corners[:, None]
    side = edges[:, None, 0] * offsets[..., 1] - edges[:, None, 1] * offsets[..., 0]
    straddles = side * np.roll(side, -1, axis=1) < -1e-15
    if (straddles & straddles.T).any():
        raise ValueError("the outline crosses itself; list the points in order around the zone")
    return points


def _camera_kind(typed: object) -> object:
    return "colour" if lower_case(typed) in ("color", "rgb") else lower_case(typed)


def _quarter_turn(degrees: int) -> int:
    if degrees % 90:
        raise ValueError("must be 0, 90, 180 or 270")
    return degrees % 360


def _ratio(value: object) -> object:
    if isinstance(value, str) and (parts := re.fullmatch(r"([\d.]+)\s*[:/xX]\s*([\d.]+)", value)):
        return float(parts[1]) / (float(parts[2]) or float("inf"))
    return value


def _action_names(typed: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter(None, map(action_name, typed))))
    if FALL in names:
        raise ValueError("a fall always raises its own event; leave it out")
    if NONE in names:
        raise ValueError("none means that nothing happens; for no events, write []")
    return names


Point = Annotated[tuple[float, float], AfterValidator(_in_picture)]


class Zone(Section):
    """`armed` is for the live service, and None means always."""

    kind: Annotated[ZoneKind, BeforeValidator(lower_case)]
    points: Annotated[tuple[Point, ...], AfterValidator(_encloses_area)]
    armed: Schedule | None = None

    @model_validator(mode="after")
    def _can_be_armed(self) -> Self:
        if self.armed is not None and self.kind != "restricted":
            raise ValueError("only a restricted zone is armed")
        return self


class Timers(Section):
    """How long each condition must last."""

    fall_s: Seconds = 1.8
    person_down_s: Seconds = 30.0
    trespass_s: Seconds = 0.6
    trespass_clear_s: Seconds = 1.0
    camera_blind_s: Seconds = 20.0
    action_s: Seconds = 0.4


class Camera(Section):
    """One camera's view. The settings down to `privacy` are for the live service alone."""

    url: SecretStr | None = None
    username: str | None = None
    password: SecretStr | None = None
    transport: Annotated[Literal["tcp", "udp"], BeforeValidator(lower_case)] = "tcp"
    loop: bool = False
    room: Name | None = None
    privacy: bool = False
    kind: Annotated[CameraKind, BeforeValidator(_camera_kind)] = "colour"
    unit_mm: Annotated[float, Field(ge=0.001, le=1000)] | None = None
    field_of_view: Annotated[float, Field(ge=20, le=150)] | None = None
    rotate: Annotated[int, AfterValidator(_quarter_turn)] = 0
    aspect: Annotated[float, Field(ge=0.1, le=10), BeforeValidator(_ratio)] | None = None
    fps: Annotated[float, Field(ge=0.1, le=1000)] | None = None
    zones: dict[str, Zone] = Field(default_factory=dict, max_length=MAX_ZONES)
    timers: Timers = Timers()
    pose: PoseModel | None = None
    light: Annotated[LightSteps, BeforeValidator(read_steps)] = DEFAULT_STEPS
    light_model: ModelFolder | None = None
    second_look: bool = True
    silhouette: bool = True
    economy: bool = True
    sensitivity: Annotated[float, Field(ge=0, le=1)] = 0.5
    recogniser: bool = True
    action_model: ModelFolder | None = None
    action_events: Annotated[
        tuple[str, ...], BeforeValidator(listed), AfterValidator(_action_names)
    ] = ()

    @property
    def is_depth(self) -> bool:
        return self.kind == "depth"

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if not self.is_depth and (self.unit_mm or self.field_of_view):
            raise ValueError("unit_mm and field_of_view are for a camera with `kind: depth`")
        if self.is_depth and self.pose:
            raise ValueError("a depth camera has no pose model")
        return self

    @model_validator(mode="after")
    def _can_recognise(self) -> Self:
        if not self.recogniser and (self.action_events or self.action_model):
            raise ValueError("action_events and action_model need the recogniser to be on")
        return self
