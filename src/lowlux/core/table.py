"""Label tables, as people and spreadsheets save them."""

import csv
import io
import logging
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from lowlux.core.errors import ConfigError
from lowlux.core.files import read_text

log = logging.getLogger(__name__)

MAX_MEGABYTES = 100
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
YES, NO = {"1", "1.0", "true", "yes", "y"}, {"0", "0.0", "false", "no", "n"}
USE_COLUMNS, USE_SPELLINGS = ("use", "split", "set"), {"training": "train", "testing": "test"}
NO_VALUE = {"", "-", "na", "n/a", "nan", "null", "none", "#n/a"}


class _HasUse(Protocol):
    @property
    def use(self) -> str: ...


Marked = TypeVar("Marked", bound=_HasUse)


@dataclass(frozen=True)
class Row:
    """One line's cells by column name. Each reader names the line if its cell is wrong."""

    place: str
    cells: dict[str, str]

    def error(self, problem: str) -> ConfigError:
        return ConfigError(f"{self.place}: {problem}")

    def text(self, column: str) -> str:
        if not self.cells.get(column):
            raise self.error(f"{column} is empty")
        return self.cells[column]

    def path(self, folder: Path) -> Path:
        """That of the `file` column, which may have been typed on Windows."""
        if "\0" in (name := self.text("file")):
            raise self.error(f"{name!r} is no possible file name")
        return folder / name.replace("\\", "/")

    @property
    def use(self) -> str:
        """Such as `train` or `test`. It is empty if nothing says."""
        use = next((self.cells[name].lower() for name in USE_COLUMNS if name in self.cells), "")
        return USE_SPELLINGS.get(use, use)

    def flag(self, column: str) -> bool:
        cell = self.text(column).lower().replace(",", ".")
        if cell not in YES | NO:
            raise self.error(f"{column} should be 1 or 0, not {self.cells[column]!r}")
        return cell in YES

    def number(self, column: str) -> float:
        cell = self.text(column)
        try:
            value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} should be a plain number, not {cell!r}")
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
            plain, decimal = cell.replace(",", ""), cell.replace(",", ".")
            raise self.error(f"{column} is {cell!r}; write {plain} or {decimal}")
        return value

    def whole_number(self, column: str) -> int:
        if not (value := self.number(column)).is_integer() or value < 0:
            raise self.error(f"{column} should be a whole number, not {self.cells[column]!r}")
        return int(value)

    def optional_number(self, column: str) -> float | None:
        return None if self.cells.get(column, "").lower() in NO_VALUE else self.number(column)


def _column_name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.lower()))


def _lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield reader.line_num, [cell.strip() for cell in cells]


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows under the first line that names all the required columns."""
    text = read_text(path, MAX_MEGABYTES)
    try:
        for separator in SEPARATORS:
            lines = _lines(text, separator)
            for _, (_, cells) in zip(range(HEADER_WITHIN_ROWS), lines, strict=False):
                header = [_column_name(cell) for cell in cells]
                if set(required) <= set(header):
                    return _rows(path, header, lines)
    except csv.Error as error:
        raise ConfigError(f"{path}: not a CSV table: {error}") from error
    raise ConfigError(f"{path}: no header line with the columns {', '.join(required)}")


def marked_for(use: str, items: Sequence[Marked], source: Path) -> list[Marked]:
    """Those marked so, or all if none is marked."""
    wanted, any_marked = USE_SPELLINGS.get(use.lower(), use.lower()), any(i.use for i in items)
    if not (chosen := [item for item in items if not any_marked or item.use == wanted]):
        raise ConfigError(f"{source}: no row has {use!r} in its use column")
    if any_marked and (unused := sum(item.use not in ("train", "test", wanted) for item in items)):
        log.info("%s: left out %d clips that are marked neither train nor test.", source, unused)
    return chosen


def _rows(path: Path, header: list[str], lines: Iterator[tuple[int, list[str]]]) -> list[Row]:
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise ConfigError(f"{path}: there are two columns called {twice}")
    rows = []
    for number, cells in lines:
        row = Row(f"{path}, line {number}", dict(zip(header, cells, strict=False)))
        if any(cells[len(header) :]):
            raise row.error("more cells than the header has; is a separator inside a value?")
        if [_column_name(cell) for cell in cells] != header:  # repeated where tables were joined
            rows.append(row)
    if not rows:
        raise ConfigError(f"{path}: no rows under the header")
    return rows
