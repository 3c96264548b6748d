"""SQLite with numbered migrations, which carries on in memory while the disk will not have it."""

import contextlib
import logging
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lowlux.core.errors import LowluxError

log = logging.getLogger(__name__)

FILE = "lowlux.db"
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
# Each after those that it refers to.
RESCUED = ("users", "tokens", "settings", "silences", "arming", "alarms", "notices", "outbox")
RESERVE_BYTES = 16 * 2**20
LOCKED_S = 0.5  # how long another program's lock may hold up an alarm

Statement = tuple[str, Sequence[object]]


class StoreError(LowluxError):
    """The data folder cannot be used."""


class Database:
    """Safe to call from several threads.

    When a write fails, a copy in memory takes over. `mend` later repeats its writes on the disk.

    Attributes:
        trouble: Why the disk is not being written, if so.
        set_aside: Where a damaged file was moved, to make way for a new one.
    """

    _connection: sqlite3.Connection

    def __init__(self, folder: Path, *, or_in_memory: bool = True) -> None:
        """Without `or_in_memory`, a failed write is a `StoreError`."""
        self._or_in_memory = or_in_memory
        self._path, self._reserve = folder / FILE, folder / "reserve"
        self._lock = threading.RLock()
        self._unsaved: list[Statement] = []
        self.trouble: str | None = None
        self.set_aside: Path | None = None
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._open()
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"{self._path} cannot be opened: {error}") from error

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._lock:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.DatabaseError as error:
                self._start_afresh(error)
                return self._connection.execute(query, values).fetchall()

    def mapping(self, query: str, *values: object) -> dict[Any, Any]:
        """From the first of two columns to the second."""
        return {row[0]: row[1] for row in self.rows(query, *values)}

    def write(self, query: str, *values: object) -> None:
        self.commit([(query, values)])

    def commit(self, statements: Sequence[Statement]) -> None:
        """All or none. On return they are on the disk, unless there is `trouble`."""
        with self._lock:
            if not self.trouble:
                try:
                    _apply(self._connection, statements)
                    return
                except sqlite3.OperationalError as error:
                    self._to_memory(error)
                except sqlite3.DatabaseError as error:
                    self._start_afresh(error)
                    self.commit(statements)
                    return
            _apply(self._connection, statements)
            self._unsaved += statements
            if self._free_reserve():
                self.mend()

    def mend(self) -> None:
        """Goes back to the disk, if that takes everything written since."""
        with self._lock, contextlib.suppress(sqlite3.Error), contextlib.ExitStack() as undo:
            if self.trouble:
                disk = undo.enter_context(contextlib.closing(self._on_disk()))
                _apply(disk, self._unsaved)
                undo.pop_all()
                self._connection.close()
                self._connection, self._unsaved, self.trouble = disk, [], None
                log.info("The database is being written again.")

    def keep_reserve(self) -> None:
        """A file that is deleted to make room when something else has filled the disk."""
        roomy = shutil.disk_usage(self._path.parent).free > 4 * RESERVE_BYTES
        if roomy and not self.trouble and not self._reserve.exists():
            with contextlib.suppress(OSError):
                self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros might be compressed

    def setting(self, name: str) -> str | None:
        return self.mapping("SELECT * FROM settings").get(name)

    def remember(self, name: str, value: str) -> None:
        self.write("REPLACE INTO settings VALUES (?, ?)", name, value)

    def close(self) -> None:
        with self._lock:
            self.mend()
            self._connection.close()

    def _open(self) -> None:
        try:
            self._connection = self._first_connection()
        except sqlite3.DatabaseError as error:
            self._connection = _connect(self._path.absolute().as_uri())
            self._start_afresh(error)
        if self.rows("PRAGMA quick_check(1)")[0][0] != "ok":
            self._start_afresh()

    def _first_connection(self) -> sqlite3.Connection:
        try:
            return self._on_disk()
        except sqlite3.OperationalError as error:
            if self._free_reserve():
                return self._first_connection()
            # Even reading needs a little room, unless the file is taken as never changing.
            self._connection = _connect(f"{self._path.absolute().as_uri()}?immutable=1")
            self._to_memory(error)
            return self._migrated(self._connection)

    def _on_disk(self) -> sqlite3.Connection:
        with contextlib.ExitStack() as undo:
            connection = _connect(self._path.absolute().as_uri())
            undo.callback(connection.close)
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")
            self._migrated(connection)
            undo.pop_all()
            return connection

    def _migrated(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise StoreError(f"{self._path} has format {version}, which needs a newer lowlux")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            connection.executescript(
                f"BEGIN; {script.read_text()}; PRAGMA user_version={number}; COMMIT"
            )
        return connection

    def _to_memory(self, error: sqlite3.Error) -> None:
        if not self._or_in_memory:
            raise StoreError(f"{self._path} cannot be written: {error}")
        log.error("The database cannot be written (%s). Alarms go out from memory.", error)
        memory = _connect(":memory:")
        self._connection.backup(memory)
        self._connection.close()
        self._connection, self.trouble = memory, str(error)

    def _start_afresh(self, error: sqlite3.Error | None = None) -> None:
        """For a damaged file, which would stop every alarm. Any other `error` is passed on."""
        if error and getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_CORRUPT:
            raise error
        if not self._or_in_memory:
            raise StoreError(f"{self._path} is damaged; `lowlux watch` sets it aside")
        rescued: list[Statement] = []
        for table in RESCUED:
            with contextlib.suppress(sqlite3.Error):
                for row in self._connection.execute(f"SELECT * FROM {table}"):
                    places = ", ".join("?" * len(row))
                    rescued.append((f"INSERT INTO {table} VALUES ({places})", tuple(row)))
        self._connection.close()
        self.set_aside = self._path.rename(self._path.with_name(f"damaged-{time.time_ns()}.db"))
        self._connection, self._unsaved, self.trouble = self._on_disk(), [], None
        with self._connection:
            for query, values in rescued:
                with contextlib.suppress(sqlite3.IntegrityError):  # its alarm could not be read
                    self._connection.execute(query, values)

    def _free_reserve(self) -> bool:
        try:
            self._reserve.unlink()
        except OSError:
            return False
        return True


def _connect(place: str) -> sqlite3.Connection:
    connection = sqlite3.connect(place, LOCKED_S, check_same_thread=False, uri=True)
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA foreign_keys=ON")
    return connection


def _apply(connection: sqlite3.Connection, statements: Iterable[Statement]) -> None:
    with connection:
        for query, values in statements:
            connection.execute(query, values)
