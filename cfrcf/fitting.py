"""Fit any classifier so that its inner splits keep patients whole too."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from .parts import inner_estimators


def fit_by_patient(
    model: Any,
    images: Any,
    labels: ArrayLike,
    groups: ArrayLike,
    shared: dict[Any, Any] | None = None,
) -> Any:
    """Return a fitted clone of `model`, having given `groups` to all who can use them.

    A search or calibration that would split by image gets as many folds by patient.

    Parameters
    ----------
    model : estimator
        Such as a Pipeline, or a ``GridSearchCV`` around one.
    images, labels : as `model` takes them
    groups : array-like of shape (n_images,)
        Each image's patient.
    shared : dict, optional
        For a model whose ``fit`` takes it, as `CFRCFClassifier`'s does.
    """
    model = clone(model)
    options: dict[str, Any] = {}
    if shared is not None and has_fit_parameter(model, "shared"):
        options["shared"] = shared
    if has_fit_parameter(model, "groups"):
        return model.fit(images, labels, groups=groups, **options)
    with config_context(enable_metadata_routing=True):
        for part in _parts(model):
            if has_fit_parameter(part, "groups"):
                part.set_fit_request(groups=True)
            elif "cv" in part.get_params(deep=False):
                part.cv = _by_patient(part.cv)
        if _takes_groups(model):
            return model.fit(images, labels, groups=groups, **options)
    return model.fit(images, labels, **options)


def _parts(model: Any) -> Iterator[Any]:
    """Yield a model and its parts, but not those inside one that takes groups."""
    yield model
    if not has_fit_parameter(model, "groups"):
        for part in inner_estimators(model.get_params(deep=False)):
            yield from _parts(part)


def _by_patient(cv: Any) -> Any:
    if cv is None or isinstance(cv, int):
        return StratifiedGroupKFold(cv or 5)
    if hasattr(cv, "split") and not _takes_groups(cv, "split"):
        return StratifiedGroupKFold(max(2, getattr(cv, "n_splits", 5)))
    return cv


def _takes_groups(thing: Any, method: str = "fit") -> bool:
    return bool(get_routing_for_object(thing).consumes(method, ["groups"]))
