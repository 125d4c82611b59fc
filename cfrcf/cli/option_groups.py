"""From a dataclass of options to the command line, and back."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Any


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a command's dataclass parameters as an option."""
    own = dict(inspect.signature(command).parameters)
    groups = {
        name: own.pop(name).annotation
        for name in list(own)
        if is_dataclass(own[name].annotation)
    }
    inner = {name: inspect.signature(cls).parameters for name, cls in groups.items()}

    @wraps(command)
    def gathered(**options: Any) -> None:
        for name, cls in groups.items():
            options[name] = cls(**{field: options.pop(field) for field in inner[name]})
        command(**options)

    parameters = [p for group in (own, *inner.values()) for p in group.values()]
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    vars(gathered)["__signature__"] = signature
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    return gathered


def as_typed(*groups: Any) -> list[str]:
    """Spell the options that are not at their defaults, with no folder in a path."""
    words = []
    for group in groups:
        for field in fields(group):
            value = getattr(group, field.name)
            if isinstance(value, list):
                words += [f"--{field.name}={_last_name(item)}" for item in value]
            elif field.name != "path" and value != field.default:
                text = value.name if isinstance(value, Path) else str(value)
                text = ",".join(map(str, value)) if isinstance(value, tuple) else text
                flag = f"--{field.name.replace('_', '-')}"
                words.append(flag if value is True else f"{flag}={text}")
    return words


def _last_name(parameter: str) -> str:
    from ..io.paths import local_path

    name, _, value = parameter.partition("=")
    path = local_path(value.strip("'\""))
    return f"{name}={path.name if path else value}"
