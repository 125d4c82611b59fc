"""Set up and check the parts of a model, however they are wrapped."""

from typing import Any

from .base import ImageEstimator
from .parts import inner_estimators


def shows_progress(part: Any) -> bool:
    """Say whether `verbose` is ours. Other libraries print among the results."""
    return isinstance(part, ImageEstimator)


def set_where_known(model: Any, **settings: Any) -> None:
    """Set each parameter on the outermost parts that have it, which pass it on."""
    own = model.get_params(deep=False)
    known = own.keys() & settings.keys()
    if not shows_progress(model):
        known.discard("verbose")
    model.set_params(**{name: settings.pop(name) for name in known})
    for part in inner_estimators(own):
        set_where_known(part, **settings)


def check_setup(model: Any) -> None:
    """Let every part refuse its parameters, before another trains for an hour."""
    for part in inner_estimators(model.get_params(deep=False)):
        if hasattr(part, "check_setup"):
            part.check_setup()
        check_setup(part)
