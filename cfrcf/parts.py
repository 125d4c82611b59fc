"""Look inside a model, whatever it is wrapped in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .arrays import Array

_IMAGE_TO_IMAGE = ("cfrcf.preprocessing", "cfrcf.features")


def parts(model: Any) -> Iterator[Any]:
    """Yield a model, then the models inside it, in the order that images meet them."""
    yield model
    if hasattr(model, "steps"):
        for _, step in model.steps:
            yield from parts(step)
        return
    for name in ("best_estimator_", "estimator_", "estimator", "reducer_"):
        if (inner := getattr(model, name, None)) is not None:
            yield from parts(inner)
            return


def inner_estimators(value: Any) -> Iterator[Any]:
    """Yield the estimators in a parameter's value, but not those inside them."""
    if isinstance(value, BaseEstimator):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from inner_estimators(item)


def first_resizer(model: Any) -> Any:
    """Return the step that reads and resizes the images, if the model starts so."""
    for part in parts(model):
        # Without a size, a window is something else, such as a Gabor filter's.
        if hasattr(part, "size") and hasattr(part, "window"):
            return part
        if not _is_wrapper(part):
            break
    return None


def loss_history(model: Any) -> dict[str, list[float]]:
    """Return the losses by epoch of a fitted model's network, if it has one."""
    histories = (getattr(part, "history_", None) for part in parts(model))
    history = next((found for found in histories if isinstance(found, dict)), {})
    return {name: list(map(float, losses)) for name, losses in history.items()}


def cube_of(model: Any, image: Any) -> tuple[Array, Array]:
    """Return the cube that a fitted model or extractor makes, and its maps' names."""
    images, names = [image], None
    for step in _extractors(model):
        images = step.transform(images)
        names = step.get_feature_names_out(names)
    if names is None or np.ndim(images) not in (3, 4):
        raise ValueError(f"{type(model).__name__} makes no cube.")
    return np.atleast_3d(images[0]), names


def feature_maps_of(model: Any, image: Any) -> Array:
    """Return the maps of the second convolution in a fitted model's reducer."""
    for part in parts(model):
        if hasattr(part, "feature_maps"):
            cube = cube_of(model, image)[0] if _extractors(model) else image
            return part.feature_maps(np.asarray(cube)[None])[0]
    raise ValueError(f"{type(model).__name__} has no fitted ConvReducer.")


def _extractors(model: Any) -> list[Any]:
    """List the steps that lead from an image to its cube."""
    steps: list[Any] = []
    for part in parts(model):
        if hasattr(part, "features_"):
            return [*steps, part.images_, part.features_]
        if _is_wrapper(part):
            continue
        if not type(part).__module__.startswith(_IMAGE_TO_IMAGE):
            break
        steps.append(part)
    return steps


def _is_wrapper(part: Any) -> bool:
    return len(list(parts(part))) > 1
