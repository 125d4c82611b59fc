"""Crop to where a model finds its evidence."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Tags

from ..arrays import Array, convert
from ..compiled import for_each
from ..fitting import fit_by_patient
from ..occlusion import falls, occluded, round_patches
from ..parameters import check_number
from ..parts import first_resizer
from ..scale import scale_is_settled
from ._frame import SameShape, as_integers
from ._resample import resample
from ._resize import height_and_width, resize

_LEAST_FALL = 1e-4  # In log-odds. Less than this is a model's rounding.


class OcclusionCrop(SameShape):
    """Zoom in on the region that a classifier's answer depends on.

    The cells of a grid are hidden in turn. A cell's evidence is how far the log-odds of
    the class that the model predicts then fall. The smallest box of cells that holds
    `share` of all evidence is widened to `min_side`, and resampled to the image's size
    and dtype. An image without evidence stays whole.

    Parameters
    ----------
    model : classifier
        Any that takes images and has ``predict_proba`` or ``decision_function``. It
        sees each image ``grid**2 + 2`` times, at the size that it resizes to, so a
        small one is best.
    grid : int, default=6
        Cells along each side.
    share : float, default=0.8
    min_side : float, default=0.5
        The box's least height and width, as a share of the image's.
    n_jobs : int, optional
        Threads that resample; -1 is one per core. The model uses its own.

    Attributes
    ----------
    model_ : classifier
        The fitted copy.

    References
    ----------
    Sanjalawe, Anbar and Al-E'mari, 2021, section 3.1.2.

    Examples
    --------
    >>> from cfrcf import CFRCFClassifier
    >>> crop = OcclusionCrop(CFRCFClassifier(size=32), min_side=0.6)
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        model: Any,
        *,
        grid: int = 6,
        share: float = 0.8,
        min_side: float = 0.5,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.grid = grid
        self.share = share
        self.min_side = min_side
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def fit(self, X: ArrayLike, y: Any, groups: Any = None) -> Self:
        """Fit a copy of the model.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, channels)
        y : array of shape (n,)
        groups : array of shape (n,), optional
            Each image's patient, for the model's inner splits.
        """
        self.check_setup()
        self.__dict__.pop("model_", None)
        images = self._as_fitted(self._learn_channels(X))
        self.dtype_ = images.dtype.name
        if groups is None:
            self.model_ = clone(self.model).fit(images, y)
        else:
            self.model_ = fit_by_patient(self.model, images, y, groups)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return each image's box, resampled to the image's shape and dtype."""
        images = self._match_channels(X)
        boxes, crops = self.boxes(images), np.empty(images.shape, images.dtype)

        def crop(i: int) -> None:
            top, left, bottom, right = boxes[i]
            crops[i] = resample(images[i, top:bottom, left:right], *images.shape[1:3])

        for_each(crop, len(images), self.n_jobs)
        return self._as_fitted(crops)

    def boxes(self, X: ArrayLike) -> Array:
        """Return the part of each image that `transform` keeps.

        Returns
        -------
        int array of shape (n, 4)
            Top, left, bottom and right, as in ``image[top:bottom, left:right]``.
        """
        images = self._match_channels(X)
        self.check_setup()
        shape = np.array(images.shape[1:3])
        boxes = []
        for evidence in self._evidence(self._for_model(images)):
            start, stop = _smallest_box(evidence, self.share) * shape / self.grid
            sides = np.ceil(np.maximum(stop - start, self.min_side * shape) - 1e-9)
            sides = np.maximum(sides, 1)
            corner = np.clip(np.rint((start + stop - sides) / 2), 0, shape - sides)
            boxes.append([*corner, *(corner + sides)])
        return np.array(boxes, int)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Name the channels."""
        return self._channel_names(input_features)

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters."""
        if not any(
            hasattr(self.model, name) for name in ("predict_proba", "decision_function")
        ):
            raise ValueError(
                "model must be a classifier with predict_proba or decision_function, "
                f"not {self.model!r}."
            )
        check_number("grid", self.grid, whole=True, most=32)
        check_number("share", self.share, most=1)
        check_number("min_side", self.min_side, most=1)

    def _for_model(self, images: Array) -> Array:
        """Return the images at the model's size, in the dtype that it was fitted on."""
        size = getattr(first_resizer(self.model_), "size", images.shape[1:3])
        shape = len(images), *height_and_width(size), images.shape[3]
        small = np.empty(shape, self.dtype_)

        def fill(i: int) -> None:
            image = images[i]
            if image.dtype != small.dtype:
                image = convert(as_integers(image), small.dtype)
            small[i] = resize(image, size)

        for_each(fill, len(images), self.n_jobs)
        return self._as_fitted(small)

    def _evidence(self, images: Array) -> Array:
        """Return what each cell adds to the predicted class, as (n, grid, grid)."""
        centres = (np.arange(self.grid) + 0.5) / self.grid
        patches = list(round_patches(images.shape[1:3], centres, 1 / self.grid))
        classes = list(self.model_.classes_)
        columns = [classes.index(label) for label in self.model_.predict(images)]
        # The model has accepted the whole batch, and one dark image proves nothing.
        with scale_is_settled():
            found = [
                falls(self.model_, map(np.stack, occluded(image, patches)), column)
                for image, column in zip(images, columns, strict=True)
            ]
        evidence = np.reshape(found, (-1, self.grid, self.grid))
        return np.where(evidence > _LEAST_FALL, evidence, 0)


def _smallest_box(evidence: Array, share: float) -> Array:
    """Return the corners of the fewest cells that hold `share`, and most if several."""
    if not evidence.any():
        return np.array([(0, 0), evidence.shape])
    starts, stops = np.triu_indices(len(evidence) + 1, 1)
    cells = np.arange(len(evidence))
    spans = (starts[:, None] <= cells) & (cells < stops[:, None])
    held = spans @ evidence @ spans.T / evidence.sum()
    areas = np.outer(stops - starts, stops - starts)
    costs = np.where(held > share - 1e-9, areas - held / 2, np.inf)
    best = list(np.unravel_index(costs.argmin(), costs.shape))
    return np.array([starts[best], stops[best]])
