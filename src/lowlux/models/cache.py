"""The folder for what takes long to work out, and is safe to delete."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    named = os.environ.get("LOWLUX_CACHE")
    return Path(named).expanduser() if named else platformdirs.user_cache_path("lowlux")
