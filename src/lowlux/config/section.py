"""What all parts of the config share: the base class, and kinds of value."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from lowlux.core.stock import StockModel

MAX_NAME = 200


def lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def beside_config(path: Path, info: ValidationInfo) -> Path:
    if "\0" in str(path):
        raise ValueError("is no possible file name")
    expanded = os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises on ~nobody
    return Path((info.context or {}).get("folder", ""), expanded)


def _names_a_folder(path: Path) -> Path:
    if not path.name:
        raise ValueError("should name a model folder")
    return path


def _model_or_folder(typed: str, info: ValidationInfo) -> str:
    if (name := typed.strip().lower()) in list(StockModel):
        return name
    return str(beside_config(_names_a_folder(Path(typed)), info).resolve())


PoseModel = Annotated[str, AfterValidator(_model_or_folder)]
ModelFolder = Annotated[Path, AfterValidator(_names_a_folder), AfterValidator(beside_config)]
LocalPath = Annotated[Path, AfterValidator(beside_config)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]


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
