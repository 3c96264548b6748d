"""Who may use the console and the API: users with passwords, and tokens."""

import hashlib
import re
import secrets
import threading
import time
from collections.abc import Callable

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from lowlux.core.errors import ConfigError, LowluxError
from lowlux.service.store.database import Database

PASSWORD_LENGTHS = (10, 1000)
SESSION_S = 30 * 86_400  # without a request
SEEN_EVERY_S = 3600
FREE_TRIES, LONGEST_WAIT_S = 5, 60.0


class ThrottledError(LowluxError):
    def __init__(self, wait_s: float) -> None:
        self.wait_s = max(round(wait_s), 1)
        super().__init__(f"Too many attempts. Try again in {self.wait_s} s.")


def _digest(secret: str) -> str:
    """These secrets are random and long, so a quick hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _checked(name: str) -> str:
    if not re.fullmatch(r"\w([\w .@'-]{0,62}\w)?", name):
        raise ConfigError("a name is up to 64 letters and digits, with . @ ' - or spaces inside")
    return name


class Access:
    def __init__(self, database: Database, now: Callable[[], float] = time.time) -> None:
        self._database, self._now = database, now
        self._hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)  # OWASP's
        self._decoy = self._hasher.hash(secrets.token_hex())
        self._failures: dict[str | None, tuple[int, float]] = {}  # None for all unknown names
        self._one_at_a_time = threading.Lock()

    def users(self) -> list[str]:
        return [name for (name,) in self._database.rows("SELECT name FROM users ORDER BY name")]

    def tokens(self) -> list[str]:
        return [name for (name,) in self._database.rows("SELECT name FROM tokens ORDER BY name")]

    def set_password(self, name: str, password: str) -> None:
        """Adds the user if they are new, and signs them out everywhere."""
        least, most = PASSWORD_LENGTHS
        if not least <= len(password) <= most:
            raise ConfigError(f"a password has {least} to {most} characters")
        hashed = self._hasher.hash(password)
        self._database.write("REPLACE INTO users VALUES (?, ?)", _checked(name), hashed)

    def remove_user(self, name: str) -> None:
        self._remove("users", "user", name)

    def new_token(self, name: str) -> str:
        if self._database.rows("SELECT 1 FROM tokens WHERE name=?", name):
            raise ConfigError(f"there is a token called {name!r}; revoke it first")
        token = f"lowlux_{secrets.token_urlsafe(32)}"
        self._database.write("INSERT INTO tokens VALUES (?, ?)", _checked(name), _digest(token))
        return token

    def revoke_token(self, name: str) -> None:
        self._remove("tokens", "token", name)

    def sign_in(self, name: str, password: str) -> str | None:
        """A session's secret, or None. Each failure past a few doubles the wait for that name."""
        with self._one_at_a_time:
            rows = self._database.rows("SELECT * FROM users WHERE name=?", name.strip())
            known, hashed = rows[0] if rows else (None, self._decoy)
            count, last_at = self._failures.get(known, (0, 0.0))
            wait_s = min(2 ** min(count - FREE_TRIES, 10), LONGEST_WAIT_S) * (count >= FREE_TRIES)
            if 0 <= (waited_s := self._now() - last_at) < wait_s:
                raise ThrottledError(wait_s - waited_s)
            try:
                self._hasher.verify(hashed, password)
            except VerificationError:
                self._failures[known] = count + 1, self._now()
                return None
            self._failures.pop(known, None)
        session, now = secrets.token_urlsafe(32), self._now()
        self._database.write("DELETE FROM sessions WHERE used_at<?", now - SESSION_S)
        self._database.write("INSERT INTO sessions VALUES (?, ?, ?)", _digest(session), known, now)
        return session

    def sign_out(self, session: str) -> None:
        self._database.write("DELETE FROM sessions WHERE digest=?", _digest(session))

    def user_of(self, session: str) -> str | None:
        """A session in use lasts, so that a display on the wall stays signed in."""
        now, digest = self._now(), _digest(session)
        query = "SELECT name, used_at FROM sessions WHERE digest=? AND used_at>?"
        for name, used_at in self._database.rows(query, digest, now - SESSION_S):
            if now - used_at > SEEN_EVERY_S:
                self._database.write("UPDATE sessions SET used_at=? WHERE digest=?", now, digest)
            return str(name)
        return None

    def holder_of(self, token: str) -> str | None:
        rows = self._database.rows("SELECT name FROM tokens WHERE digest=?", _digest(token))
        return f"{rows[0]['name']} (token)" if rows else None

    def _remove(self, table: str, noun: str, name: str) -> None:
        if not self._database.rows(f"SELECT 1 FROM {table} WHERE name=?", name):
            raise ConfigError(f"there is no {noun} called {name!r}")
        self._database.write(f"DELETE FROM {table} WHERE name=?", name)
