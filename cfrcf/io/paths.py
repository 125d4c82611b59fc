"""Values that may be paths, such as a sample or a model's parameter."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any


def is_path(value: Any) -> bool:
    """Say whether a value could name a file."""
    return isinstance(value, str | os.PathLike)


def local_path(value: Any) -> Path | None:
    """Return the place on this machine that a parameter names, if it names one."""
    if is_path(value):
        with suppress(OSError, RuntimeError):  # Too long, or no such user's home.
            path = Path(value).expanduser()
            if path.is_absolute() or path.exists():
                return path
    return None


def without_folder(value: Any) -> Any:
    """Cut a local path to its last name, for what is made to be passed on."""
    path = local_path(value)
    return value if path is None else path.name
