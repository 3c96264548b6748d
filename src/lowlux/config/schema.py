"""Every setting, with its default and its limits."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    model_validator,
)

from lowlux.core.actions import FALL, NONE, action_name
from lowlux.core.errors import ConfigError
from lowlux.core.light_steps import DEFAULT_STEPS, LightSteps, read_steps

ZoneKind = Literal["restricted", "rest", "exit", "ignore"]
MAX_ZONES = 100
MAX_POINTS = 1000


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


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


def _quarter_turn(degrees: int) -> int:
    if degrees % 90:
        raise ValueError("must be 0, 90, 180 or 270")
    return degrees % 360


def _ratio(value: object) -> object:
    if isinstance(value, str) and (parts := re.fullmatch(r"([\d.]+)\s*[:/xX]\s*([\d.]+)", value)):
        return float(parts[1]) / (float(parts[2]) or float("inf"))
    return value


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    if not path.name or "\0" in str(path):
        raise ValueError("should name a model folder")
    expanded = os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises on ~nobody
    return Path((info.context or {}).get("folder", ""), expanded)


def _listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _action_names(typed: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter(None, map(action_name, typed))))
    if FALL in names:
        raise ValueError("a fall always raises its own event; leave it out")
    if NONE in names:
        raise ValueError("none means that nothing happens; for no events, write []")
    return names


Point = Annotated[tuple[float, float], AfterValidator(_in_picture)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
Port = Annotated[int, Field(ge=1, le=65_535)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: object) -> object:
        """Keys may be in any letter case, and one with nothing after it keeps its default."""
        if given is None:
            return {}
        if not isinstance(given, dict):
            return given
        known = {key: key.lower() for key in given if str(key).lower() in cls.model_fields}
        if len(set(known.values())) < len(known):
            raise ValueError("a key is given twice, in different letter cases")
        return {known.get(k, k): v for k, v in given.items() if v is not None or k not in known}


class Zone(Section):
    kind: Annotated[ZoneKind, BeforeValidator(_lower_case)]
    points: Annotated[tuple[Point, ...], AfterValidator(_encloses_area)]


class Timers(Section):
    """How long each condition must last."""

    fall_s: Seconds = 1.8
    person_down_s: Seconds = 30.0
    trespass_s: Seconds = 0.6
    trespass_clear_s: Seconds = 1.0
    camera_blind_s: Seconds = 20.0
    action_s: Seconds = 0.4


class Camera(Section):
    """One camera's view. `url`, `username` and `password` are not used when files are analysed."""

    url: SecretStr | None = None
    username: str | None = None
    password: SecretStr | None = None
    rotate: Annotated[int, AfterValidator(_quarter_turn)] = 0
    aspect: Annotated[float, Field(ge=0.1, le=10), BeforeValidator(_ratio)] | None = None
    fps: Annotated[float, Field(ge=0.1, le=1000)] | None = None
    zones: dict[str, Zone] = Field(default_factory=dict, max_length=MAX_ZONES)
    timers: Timers = Timers()
    light: Annotated[LightSteps, BeforeValidator(read_steps)] = DEFAULT_STEPS
    second_look: bool = True
    silhouette: bool = True
    sensitivity: Annotated[float, Field(ge=0, le=1)] = 0.5
    recogniser: bool = True
    action_model: Annotated[Path, AfterValidator(_beside_config)] | None = None
    action_events: Annotated[
        tuple[str, ...], BeforeValidator(_listed), AfterValidator(_action_names)
    ] = ()

    @model_validator(mode="after")
    def _can_recognise(self) -> Self:
        if not self.recogniser and (self.action_events or self.action_model):
            raise ValueError("action_events and action_model need the recogniser to be on")
        return self


class Webhook(Section):
    url: SecretStr


class Broker(Section):
    host: str
    port: Port = 1883


class Notify(Section):
    webhooks: tuple[Webhook, ...] = ()
    mqtt: Broker | None = None


class Web(Section):
    host: str = "127.0.0.1"
    port: Port = 8750


class Site(Section):
    """A whole config file. Analysing files uses `cameras` alone, and notifies nobody."""

    cameras: dict[str, Camera] = Field(min_length=1)
    data_dir: Path = Path("data")
    notify: Notify = Notify()
    web: Web = Web()

    def camera(self, name: str | None = None) -> Camera:
        """The named camera, or the only one."""
        names = ", ".join(self.cameras)
        if name is None:
            if len(self.cameras) > 1:
                raise ConfigError(f"the config has several cameras; name one of: {names}")
            return next(iter(self.cameras.values()))
        if name not in self.cameras:
            raise ConfigError(f"the config has no camera called {name!r}; it has: {names}")
        return self.cameras[name]
