"""Writes a camera's zones back to the config file."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import yaml

from lowlux.config.loading import MAX_MEGABYTES, VARIABLE, parse_config
from lowlux.config.schema import Zone
from lowlux.config.splice import Setting, SharedError, has_entry, with_entry, without_entry
from lowlux.core.errors import ConfigError
from lowlux.core.files import describe, read_text, replacing


def save_zones(path: Path, camera: str, old: Mapping[str, Zone], zones: Mapping[str, Zone]) -> None:
    """The file is read afresh, and is left alone unless only the `old` zones would change."""
    original = read_text(path, MAX_MEGABYTES)
    site = parse_config(path, original)
    if (before := site.cameras.get(camera)) is None:
        raise ConfigError(f"{path.name}: no longer has a camera called {camera!r}")
    if before.zones != old:
        raise ConfigError(f"{path.name}: these zones were edited there; restart lowlux to see them")
    cameras = site.cameras | {camera: before.model_copy(update={"zones": dict(zones)})}
    try:
        text = _with_zones(original.replace("\r\n", "\n"), camera, before.zones, zones)
        if parse_config(path, text) != site.model_copy(update={"cameras": cameras}):
            raise SharedError
    except (SharedError, ConfigError, yaml.YAMLError):  # the last would quote the file
        raise ConfigError(
            f"{path.name}: these zones are shared through an anchor, or written in a way that "
            "cannot be changed safely; change them in the file"
        ) from None
    if Counter(VARIABLE.findall(original)) - Counter(VARIABLE.findall(text)):
        raise ConfigError(
            f"{path.name}: a ${{VARIABLE}} would be lost; change that zone in the file"
        )
    _replace(path.resolve(), text.replace("\n", "\r\n") if "\r\n" in original else text)


def _with_zones(text: str, camera: str, old: Mapping[str, Zone], new: Mapping[str, Zone]) -> str:
    place = [Setting("cameras"), camera, Setting("zones")]
    if old and not has_entry(text, place):  # merged in, so the camera now needs its own
        return with_entry(text, place, {name: _fields(zone) for name, zone in new.items()})
    for name, zone in new.items():
        fields = _fields(zone)
        if name not in old or _fields(old[name]).keys() - fields.keys():
            text = with_entry(text, [*place, name], fields)
            continue
        for key in (key for key in fields if fields[key] != _fields(old[name]).get(key)):
            text = with_entry(text, [*place, name, Setting(key)], fields[key])
    for name in old.keys() - new.keys():
        text = without_entry(text, [*place, name])
    return text


def _fields(zone: Zone) -> dict[str, str]:
    return zone.model_dump(mode="json", exclude_none=True)


def _replace(path: Path, text: str) -> None:
    """Whole or not at all, and no more readable than before: it may hold passwords."""
    try:
        with replacing(path, path.stat().st_mode) as file:
            file.write(text.encode())
    except OSError as error:
        raise ConfigError(f"{path.name} cannot be saved: {describe(error)}") from error
