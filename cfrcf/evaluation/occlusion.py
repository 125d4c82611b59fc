"""Where in an image a model finds its evidence."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import ndimage

from ..arrays import Array, check_images
from ..io import read_image
from ..io.paths import is_path
from ..model_inputs import reading_of
from ..occlusion import falls, occluded, round_patches
from ..scale import scale_is_settled
from .predictions import classify

_N_STEPS = 21  # Positions along each side.
_RADIUS = 0.09  # Of a patch, as a share of each side.


@dataclass(frozen=True)
class Explanation:
    """An occlusion-sensitivity map.

    Attributes
    ----------
    image : ndarray of shape (height, width) or (height, width, channels)
        At the size that the model works at.
    label : object
        The class that the map is about.
    probability : float or None
        The model's for that class, if it gives any.
    heat : ndarray of shape (height, width)
        How far the log-odds of the class fall when the patch around each pixel is
        hidden. Positive values are evidence for the class.
    """

    image: Array = field(repr=False)
    label: Any
    probability: float | None
    heat: Array = field(repr=False)


def explain(model: Any, image: Any, label: Any = None) -> Explanation:
    """Hide one patch of an image at a time, and see how the model's answer changes.

    Parameters
    ----------
    model : fitted classifier
        Any that takes images and has ``predict_proba`` or ``decision_function``.
    image : array or path
    label : optional
        The class to explain; by default the predicted one.

    Returns
    -------
    Explanation
    """
    reading, is_file = reading_of(model), is_path(image)
    image = read_image(image, reading.window) if is_file else np.asarray(image)
    checked = check_images(image[None]).reshape(image.shape)
    with scale_is_settled(is_file):
        return _explain(model, reading.shrink(checked), label)


def _explain(model: Any, image: Array, label: Any) -> Explanation:
    (predicted,), (probabilities,) = classify(model, [image])
    label, classes = predicted if label is None else label, model.classes_.tolist()
    if label not in classes:
        raise ValueError(f"The model has no class {label!r}, only {classes}.")
    column = classes.index(label)

    patches = round_patches(image.shape, np.linspace(0, 1, _N_STEPS), _RADIUS)
    found = falls(model, occluded(image, patches), column).reshape(_N_STEPS, _N_STEPS)
    # Patches overlap, so each point also answers for its neighbours' falls.
    smooth = ndimage.gaussian_filter(found, 0.7)
    heat = ndimage.zoom(smooth, np.divide(image.shape[:2], _N_STEPS), mode="nearest")
    probability = float(probabilities[column]) if len(probabilities) else None
    return Explanation(image, label, probability, heat)
