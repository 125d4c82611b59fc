"""Import what an optional extra installs."""

from importlib import import_module
from typing import Any


class MissingExtraError(ImportError):
    """A library of an optional extra is not installed."""


def import_extra(module: str, extra: str) -> Any:
    """Return `module`, or give the command that installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {module.partition('.')[0]}, which is optional. Install it "
            f'with: pip install "cfrcf[{extra}]"'
        ) from error
