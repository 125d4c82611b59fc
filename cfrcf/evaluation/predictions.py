"""Get both labels and probabilities from any classifier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Classes whose ``predict`` is known. By name, since importing them would import torch.
_PIPELINE = "sklearn.Pipeline"
_AUGMENTED = "cfrcf.Augmented"
_LIKELIEST = "cfrcf.CFRCFClassifier", "cfrcf.NetworkClassifier"


def classify(model: Any, images: Any) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """Return what ``predict`` and ``predict_proba`` give, in one pass if that is safe.

    Parameters
    ----------
    model : fitted classifier
    images : array or list

    Returns
    -------
    labels : ndarray of shape (n_images,)
    probabilities : ndarray of shape (n_images, n_classes)
        With no columns if the model gives none, as a plain ``SVC`` does not.
    """
    if not hasattr(model, "predict_proba"):
        return model.predict(images), np.empty((len(images), 0))
    source = _source_of_predictions(model)
    if source == _AUGMENTED:
        return classify(model.estimator_, images)
    if source == _PIPELINE:
        for _, step in model.steps[:-1]:
            if step not in (None, "passthrough"):
                images = step.transform(images)
        return classify(model.steps[-1][1], images)
    probabilities = model.predict_proba(images)
    # Others need not predict the likeliest class: they can have their own threshold.
    if source in _LIKELIEST:
        return model.classes_[probabilities.argmax(axis=1)], probabilities
    return model.predict(images), probabilities


def _source_of_predictions(model: Any) -> str:
    """Name the package and the class that last defined either of the two methods."""
    for cls in type(model).__mro__:
        if vars(cls).keys() & {"predict", "predict_proba"}:
            return f"{cls.__module__.partition('.')[0]}.{cls.__qualname__}"
    return ""
