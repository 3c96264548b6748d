"""Events as tables."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lowlux.core.actions import NONE
from lowlux.service.alarm import Alarm

COLUMNS = (
    *("id", "camera", "room", "kind", "zone", "cause", "action", "started_at", "raised_at"),
    *("ended_at", "confidence", "reason", "acknowledged_at", "acknowledged_by", "closed_by"),
    *("false_alarm", "quiet"),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
RECOGNISED = ("fall", "person_down", "action")


def history_table(alarms: Iterable[Alarm]) -> str:
    records = (alarm.record().model_dump(mode="json") for alarm in alarms)
    return _table(COLUMNS, ([record[column] for column in COLUMNS] for record in records))


def false_alarm_table(clips: Mapping[Alarm, Path | None], data_dir: Path) -> str:
    """A private camera's clips show no person to learn from."""
    rows = (
        (clip.relative_to(data_dir).as_posix(), NONE, alarm.camera, "train", alarm.kind)
        for alarm, clip in clips.items()
        if clip and alarm.kind in RECOGNISED and not alarm.private
    )
    return _table(("file", "label", "group", "use", "taken_for"), rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoted, or a spreadsheet that splits at semicolons could find a formula inside a name.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
