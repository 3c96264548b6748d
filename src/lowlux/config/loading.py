"""Reads a config file, and words what is wrong with it."""

import difflib
import os
import re
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from lowlux.config.document import Document, Place
from lowlux.config.section import Section
from lowlux.config.site import Site
from lowlux.core.errors import refusal, refuse
from lowlux.core.files import read_text

MAX_MEGABYTES = 2
VARIABLE = re.compile(r"(\$?)\$\{([A-Za-z_]\w*)(:?-[^}]*)?\}")
WORDING = {
    "missing": "is missing",
    "model_type": "should be a section of `key: value` lines",
    "dict_type": "should be a section of `name:` entries",
    "tuple_type": "should be a list in [brackets]",
    "float_parsing": "should be a plain number, such as 0.5",
}


def load_config(path: str | os.PathLike[str]) -> Site:
    """Reads and checks a config file. A `ConfigError` names each problem with its line."""
    return parse_config(Path(path), read_text(Path(path), MAX_MEGABYTES))


def parse_config(path: Path, text: str, *, live: bool = False) -> Site:
    """A `live` site needs its variables set and its addresses whole. Files need neither."""
    document, unset = Document(str(path), text), list[tuple[Place, str]]()
    data = _expanded(document.data, (), unset)
    missing = {
        place: f"{document.locate(place)}: {_path(place)}: {problem}" for place, problem in unset
    }
    if live:
        refuse(list(missing.values()))
    try:
        return Site.model_validate(data, context={"folder": path.parent, "live": live})
    except ValidationError as error:
        problems = [
            missing.get(d["loc"]) or _problem(d, document)
            for d in error.errors(include_input=False)
        ]
        raise refusal(problems) from None


def load_live_config(path: Path) -> Site:
    return parse_config(path, read_text(path, MAX_MEGABYTES), live=True)


def _expanded(value: object, place: Place, unset: list[tuple[Place, str]]) -> object:
    """With each `${NAME}` taken from the environment. Those it lacks are added to `unset`."""

    def look_up(match: re.Match[str]) -> str:
        if match[1]:
            return match[0][1:]
        if match[3]:
            unset.append((place, "a variable is written ${NAME}, with no default"))
            return match[0]
        if match[2] not in os.environ:
            unset.append((place, f"the variable {match[2]} is not set"))
        return os.environ.get(match[2], match[0])

    if isinstance(value, dict):
        return {key: _expanded(item, (*place, key), unset) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, (*place, index), unset) for index, item in enumerate(value)]
    return VARIABLE.sub(look_up, value) if isinstance(value, str) else value


def _problem(details: ErrorDetails, document: Document) -> str:
    place = details["loc"]
    if details["type"] == "extra_forbidden":
        # `{password:secret}`, with no space, is all key. Only its first word is safe to show.
        key = re.split(r"[:=\s]", str(place[-1]))[0]
        known = _keys_at(place[:-1])
        guess = difflib.get_close_matches(key.lower(), known, n=1)
        hint = f"did you mean `{guess[0]}:`?" if guess else f"the keys are {', '.join(known)}"
        return f"{document.locate(place)}: {_path((*place[:-1], key))}: unknown key; {hint}"
    if details["type"] == "too_long" and isinstance(place[-1], int):
        return f"{document.locate(place)}: {_path(place)}: should be [x, y], with decimal points"
    said = details["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{document.locate(place)}: {_path(place)}: {WORDING.get(details['type'], said)}"


def _path(place: Place) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    return "".join(parts).removeprefix(".") or "the file"


def _keys_at(place: Place) -> list[str]:
    kind: Any = Site
    for part in place:
        if isinstance(kind, type) and issubclass(kind, Section):
            kind = kind.model_fields[str(part)].annotation
        else:  # an entry of a mapping or a list
            kind = _section_in(kind)
    return list(_section_in(kind).model_fields)


def _section_in(kind: Any) -> type[Section]:
    options = (kind, *get_args(kind))
    return next(o for o in options if isinstance(o, type) and issubclass(o, Section))
