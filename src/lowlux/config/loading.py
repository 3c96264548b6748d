"""Reads a config file, and words what is wrong with it."""

import difflib
import os
import re
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from lowlux.config.document import Document, Place
from lowlux.config.schema import Section, Site
from lowlux.core.errors import ConfigError
from lowlux.core.files import read_text

MAX_MEGABYTES = 2
MAX_PROBLEMS = 10
WORDING = {
    "missing": "is missing",
    "model_type": "should be a section of `key: value` lines",
    "dict_type": "should be a section of `name:` entries",
    "tuple_type": "should be a list in [brackets]",
    "float_parsing": "should be a plain number, such as 0.5",
}


def load_config(path: str | os.PathLike[str]) -> Site:
    """Reads and checks a config file. A `ConfigError` names each problem with its line."""
    document = Document(str(path), read_text(Path(path), MAX_MEGABYTES))
    try:
        return Site.model_validate(document.data, context={"folder": Path(path).parent})
    except ValidationError as error:
        problems = [_problem(details, document) for details in error.errors(include_input=False)]
        raise ConfigError("\n".join(problems[:MAX_PROBLEMS])) from None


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
