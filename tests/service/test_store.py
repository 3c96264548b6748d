import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from support.desks import Office

from lowlux.config.site import Retention
from lowlux.service.store import database
from lowlux.service.store.database import Database, StoreError
from lowlux.service.store.media import Media
from lowlux.service.store.retention import DAY_S, tidy


def test_a_later_release_migrates_and_an_earlier_one_refuses(tmp_path, monkeypatch):
    office = Office(tmp_path)
    office.raise_alarm()
    before = office.alarms
    later = tmp_path / "later.sql"
    later.write_text("CREATE TABLE notes (text TEXT)")
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, later])
        office.restart()
    assert (office.alarms, office.database.rows("SELECT * FROM notes")) == (before, [])
    with pytest.raises(StoreError, match="needs a newer lowlux"):
        office.restart()


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "lowlux.db").write_text("precious " * 100)
    with pytest.raises(StoreError, match=r"lowlux\.db cannot be opened"):
        Database(tmp_path)
    assert (tmp_path / "lowlux.db").read_text() == "precious " * 100


@pytest.mark.parametrize(
    ("table", "kinds"), [("silences", ["fall"]), ("alarms", []), ("sqlite_schema", [])]
)
def test_a_damaged_database_is_set_aside_and_alarms_go_on(tmp_path, table, kinds):
    office = Office(tmp_path)
    office.database.remember("pose", "blazepose")
    office.raise_alarm()
    page = office.database.mapping("SELECT name, rootpage FROM sqlite_schema").get(table)
    office.database.close()
    with (tmp_path / "lowlux.db").open("r+b") as file:
        file.seek(4096 * (page - 1) if page else 100)
        file.write(bytes(3996))
    office.restart()
    office.raise_alarm("trespass")
    assert office.sent() == [(kind, "raised") for kind in (*kinds, "trespass")]
    assert office.database.set_aside.exists()
    assert office.database.setting("pose") == ("blazepose" if page else None)


def test_pictures_that_have_lost_their_event_go_in_the_end(tmp_path):
    media = Media(tmp_path)
    media.save_snapshot("stray", b"jpeg")
    for days, left in (300, b"jpeg"), (400, None):
        tidy(Office(tmp_path).database, media, Retention(), time.time() + days * DAY_S)
        assert media.snapshot("stray") == left


def test_what_the_disk_would_not_take_goes_out_and_is_written_later(tmp_path):
    office = Office(tmp_path)
    office.database.keep_reserve()
    assert (tmp_path / "reserve").stat().st_size == database.RESERVE_BYTES
    earlier = office.raise_alarm("trespass")
    with closing(sqlite3.connect(tmp_path / "lowlux.db")) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        office.raise_alarm()
        office.desk.acknowledge([earlier], "ada")
        assert office.database.trouble and not (tmp_path / "reserve").exists()
        assert office.sent()[0] == ("fall", "raised")
    office.database.mend()
    before = office.alarms
    office.restart()
    assert (office.alarms, office.sent()) == (before, [])


@pytest.fixture
def stocked(tmp_path):
    """Events of 1 kB each, the oldest first."""
    office, media, ids = Office(tmp_path, notify={}), Media(tmp_path), {}
    for name in ("fall", "open", "unacknowledged", "trespass", "action"):
        ids[name] = id = office.raise_alarm(name if name in ("fall", "action") else "trespass")
        media.save_snapshot(id, bytes(1000))
        office.desk.acknowledge([id] * (name != "unacknowledged"), "ada")
        if name != "open":
            office.desk.end(id, office.now)

    def left(days, **limits):
        tidy(office.database, media, Retention(**limits), office.now + days * DAY_S)
        rows = [name for name, id in ids.items() if office.desk.alarms.get(id)]
        return rows, [name for name, id in ids.items() if media.snapshot(id)]

    return left


def test_retention_by_age_spares_what_is_not_dealt_with_and_takes_falls_last(stocked):
    assert len(stocked(29)[1]) == 5
    assert stocked(31) == (["fall", "open", "unacknowledged"],) * 2
    assert stocked(366) == (["open", "unacknowledged"],) * 2


def test_retention_by_size_takes_pictures_in_the_same_order(stocked):
    assert stocked(0, gigabytes=4.5e-6)[1] == ["fall", "open", "unacknowledged", "action"]
    assert stocked(0, gigabytes=3.5e-6)[1] == ["fall", "open", "unacknowledged"]
    assert stocked(0, gigabytes=1e-9)[1] == ["fall", "open", "unacknowledged"]
    rows, pictured = stocked(8, gigabytes=1e-9)
    assert (len(rows), pictured) == (5, ["open", "unacknowledged"])


def test_a_snapshot_that_cannot_be_written_is_kept_until_it_can(tmp_path):
    (tmp_path / "media").touch()
    media = Media(tmp_path)
    media.save_snapshot("a", b"jpeg")
    assert media.snapshot("a") == b"jpeg"
    (tmp_path / "media").unlink()
    media.mend()
    assert Media(tmp_path).snapshot("a") == b"jpeg"
    shutil.rmtree(tmp_path / "media")
    assert media.snapshot("a") is None
