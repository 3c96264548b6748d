"""Keeps unsent messages with their destination when the config is reordered or renamed."""

import hashlib
import json
import secrets
from collections.abc import Mapping

from lowlux.config.site import Broker, Messenger, Route, Webhook
from lowlux.service.store.database import Database, Statement

SETTING = "destinations"
TABLES = ("notices", "outbox")
PARKED = "\n"  # before a name, so that two destinations can swap


def _fingerprint(route: Route, salt: str) -> str:
    """Slow to compute, since an address may hold a password."""
    assert isinstance(route, Broker | Messenger | Webhook)
    address = route.host if isinstance(route, Broker) else route.url.get_secret_value()
    typed = address.strip().encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()


def follow_destinations(routes: Mapping[str, Route], database: Database) -> None:
    """A destination is known by its address, or else by its name, as when a typo was mended."""
    salt, before = json.loads(database.setting(SETTING) or json.dumps([secrets.token_hex(), {}]))
    now = {name: _fingerprint(route, salt) for name, route in routes.items()}
    free = {name: mark for name, mark in now.items() if before.get(name) != mark}
    new_names = {name: name for name in now if name not in free}
    for old, mark in before.items():
        if old not in new_names and (new := next((n for n in free if free[n] == mark), None)):
            new_names[old] = new
            del free[new]
    new_names = {name: name for name in free} | new_names

    statements: list[Statement] = []
    for table in TABLES:
        renaming = f"UPDATE {table} SET destination=? WHERE destination=?"
        moved = {old: new for old, new in new_names.items() if old != new}
        known = ", ".join("?" * len(new_names))
        # Those of a destination that has left the config would wait for ever.
        statements.append((f"DELETE FROM {table} WHERE destination NOT IN ({known})", [*new_names]))
        statements += [(renaming, (PARKED + new, old)) for old, new in moved.items()]
        statements += [(renaming, (new, PARKED + new)) for new in moved.values()]
    remembering = "REPLACE INTO settings VALUES (?, ?)", (SETTING, json.dumps([salt, now]))
    database.commit([*statements, remembering])
