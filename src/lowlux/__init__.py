"""Fall, person-down and trespass alarms from ordinary cameras."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lowlux.analysis import Analyzer, analyze
    from lowlux.config.loading import load_config
    from lowlux.config.schema import Camera, Timers, Zone
    from lowlux.core.depth_frame import DepthFrame
    from lowlux.core.errors import ConfigError, InputError, LowluxError, ModelError
    from lowlux.core.event import Event
    from lowlux.core.frame import Frame
    from lowlux.core.poses import Poses

__all__ = [
    "Analyzer",
    "Camera",
    "ConfigError",
    "DepthFrame",
    "Event",
    "Frame",
    "InputError",
    "LowluxError",
    "ModelError",
    "Poses",
    "Timers",
    "Zone",
    "analyze",
    "load_config",
]

# Imported on first use, so that `lowlux --help` does not wait for OpenVINO.
_HOMES = {
    "analysis": ("Analyzer", "analyze"),
    "config.loading": ("load_config",),
    "config.schema": ("Camera", "Timers", "Zone"),
    "core.depth_frame": ("DepthFrame",),
    "core.errors": ("ConfigError", "InputError", "LowluxError", "ModelError"),
    "core.event": ("Event",),
    "core.frame": ("Frame",),
    "core.poses": ("Poses",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"lowlux.{home}"), name)
    raise AttributeError(f"module 'lowlux' has no attribute {name!r}")
