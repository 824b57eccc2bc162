"""Path helpers and the location of the data directory."""

import os
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]


def get_data_directory() -> Path:
    """Return `CROWNHEAD_HOME`, or else the platform's user data directory. It may not exist yet."""
    if override := os.environ.get("CROWNHEAD_HOME"):
        return Path(override).expanduser()
    return platformdirs.user_data_path("crownhead", appauthor=False)


def is_device(path: StrPath) -> bool:
    """Return whether `path` exists and is not a regular file. A pipe, for example, cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)
