"""Checks of estimators' parameters, with messages that name the parameter."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any


def check_number(
    name: str,
    value: Any,
    *,
    whole: bool = False,
    zero: bool = False,
    most: float = math.inf,
) -> None:
    """Require a positive number; `whole`, `zero` and `most` adjust what is allowed."""
    if not (
        isinstance(value, Integral if whole else Real)
        and not isinstance(value, bool)
        and math.isfinite(value)
        and (float(value) > 0 or (zero and value == 0))
        and value <= most
    ):
        sign = "non-negative" if zero else "positive"
        kind = "integer" if whole else "number"
        limit = f" of at most {most}" if most < math.inf else ""
        raise ValueError(f"{name} must be a {sign} {kind}{limit}, not {value!r}.")


def check_numbers(name: str, values: Any, **limits: Any) -> None:
    """Require a sequence of different numbers that each pass `check_number`."""
    if not isinstance(values, Collection) or isinstance(values, str) or not len(values):
        raise ValueError(f"{name} must be a sequence of numbers, not {values!r}.")
    for value in values:
        check_number(f"Each of {name}", value, **limits)
    if len(set(values)) < len(values):
        raise ValueError(f"{name} must not repeat a value, as {values!r} does.")


def check_flag(name: str, value: Any) -> bool:
    """Require and return True or False, since the text "no" would count as true."""
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def check_choice(name: str, value: Any, choices: Iterable[str]) -> None:
    """Require one of the named `choices`."""
    if not (isinstance(value, str) and value in choices):
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, not {value!r}.")
