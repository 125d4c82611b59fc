"""Augment inside `fit`, where no split can leak a copy."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array
from ..base import ImageEstimator
from ..fitting import fit_by_patient
from ..labels import encode_groups, encode_labels
from ..model_inputs import Reading, reading_of
from ..preprocessing import as_picture, as_samples
from ..settings import check_setup


def _estimator_has(method: str) -> Any:
    return available_if(lambda self: hasattr(self.estimator, method))


class Augmented(MetaEstimatorMixin, ClassifierMixin, ImageEstimator):
    """A classifier that also trains on altered copies of its training images.

    Each copy joins its source's group, so the estimator's own splits keep them
    together, even without `groups`. Images to predict are never altered.

    Parameters
    ----------
    estimator : classifier
        `CFRCFClassifier`, or a Pipeline that takes images.
    augmenter : augmenter or list of them
        Such as `RandomAffine` or `EqualizedCopy`: an estimator whose
        ``augment(images, labels)`` returns new images and their sources' indices.

    Attributes
    ----------
    estimator_ : classifier
    n_added_ : int
        How many images were added.

    Examples
    --------
    >>> from cfrcf import CFRCFClassifier, RandomAffine
    >>> model = Augmented(CFRCFClassifier(), RandomAffine(n_copies=2))
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, estimator: Any, augmenter: Any) -> None:
        self.estimator = estimator
        self.augmenter = augmenter

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit a copy of the estimator on the images and their altered copies."""
        several = isinstance(self.augmenter, list | tuple)
        augmenters = self.augmenter if several else [self.augmenter]
        if not all(hasattr(augmenter, "augment") for augmenter in augmenters):
            raise ValueError(
                "augmenter must have an augment method, as RandomAffine does, but it "
                f"is {self.augmenter!r}."
            )
        check_setup(self)
        reading = reading_of(self.estimator)
        pictures = [_picture(sample, reading) for sample in as_samples(X)]
        classes, targets = encode_labels(y, len(pictures))
        labels, patients = classes[targets], encode_groups(groups, len(pictures))
        images, sources = list(pictures), list(range(len(pictures)))
        for augmenter in clone(augmenters):
            copies, their_sources = augmenter.augment(pictures, labels)
            images.extend(copies)
            sources.extend(their_sources)
        alike = len({(image.shape, image.dtype) for image in images}) == 1
        self.estimator_ = fit_by_patient(
            self.estimator,
            np.stack(images) if alike else images,
            labels[sources],
            patients[sources],
        )
        self.classes_ = classes
        self.n_added_ = len(images) - len(pictures)
        return self

    def _ask(self, method: str, X: Any) -> Array:
        check_is_fitted(self)
        return getattr(self.estimator_, method)(X)

    def predict(self, X: Any) -> Array:
        """Return the estimator's labels."""
        return self._ask("predict", X)

    @_estimator_has("predict_proba")
    def predict_proba(self, X: Any) -> Array:
        """Return the estimator's probabilities."""
        return self._ask("predict_proba", X)

    @_estimator_has("decision_function")
    def decision_function(self, X: Any) -> Array:
        """Return the estimator's scores."""
        return self._ask("decision_function", X)


def _picture(sample: Any, reading: Reading) -> Array:
    """Read and resize as the estimator will: full-size copies would fill the memory."""
    picture = reading.shrink(as_picture(sample, reading.window))
    return picture[..., 0] if picture.shape[-1] == 1 else picture
