"""One form for every way of storing a picture."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, convert, peak, to_unit
from ..io.paths import is_path
from ..scale import check_scale, peak_range
from ._grey import to_grey
from ._resize import Resize, Size, as_samples, resize

_FLOAT_SLACK = 0.25  # Cubic interpolation and noise overshoot 0..1 a little.
_TINT = 0.02  # Scanned and compressed grey pictures differ this much between channels.


def shrink(image: Array, size: Size) -> Array:
    """Resize one picture as `CFRCFClassifier` does, whatever dtype it is stored in.

    The result is uint8 if the picture has only those levels, and otherwise uint16.
    """
    if image.dtype.kind == "f":
        low, high = image.min(), image.max()
        if low < -_FLOAT_SLACK or high > 1 + _FLOAT_SLACK:
            raise ValueError(
                f"Float images must be on the scale 0..1, but one spans {low:.4g}.."
                f"{high:.4g}: divide by the value of white, or convert to uint8."
            )
        image = convert(np.clip(image, 0, 1), np.uint16)
    # One row rules out nearly every deep picture.
    if image.dtype == np.uint16 and _has_8_bits(image[len(image) // 2]):
        image = image.astype(np.uint8) if _has_8_bits(image) else image
    return resize(image, size)


def _has_8_bits(values: Array) -> bool:
    """Say whether all uint16 `values` are multiples of 257."""
    return np.array_equal((values >> 8).astype(np.uint8), values.astype(np.uint8))


def _is_deep(pictures: list[Array]) -> bool:
    return any(picture.dtype == np.uint16 for picture in pictures)


def _tint(picture: Array) -> float:
    """Return the mean difference between a picture's channels."""
    channels = np.moveaxis(picture[::4, ::4], -1, 0).copy()
    return float(to_unit(np.ptp(channels, axis=0)).mean())


class StandardImages(Resize):
    """Resize, and give the same uint8 array however a picture was stored.

    If deeper training pictures use only part of their range, as 12 bits in uint16 do,
    that part is spread over 0..255. If most of them are grey, all pictures are made
    grey, so that a few tinted or annotated ones do not triple the cubes.
    """

    def fit_transform(self, X: Any, y: ArrayLike | None = None) -> Array:
        """Learn the range and the colourfulness, and return the standard images."""
        pictures = self._training_pictures(X)
        self.peaks_ = peak_range(map(peak, pictures))
        is_deep = _is_deep(pictures)
        self.white_ = (
            2.0 ** math.ceil(math.log2(self.peaks_[1] or 1)) if is_deep else 1.0
        )
        self.make_grey_ = self.n_channels_in_ == 3 and bool(
            np.median(list(map(_tint, pictures))) < _TINT * self.white_
        )
        return self._standardise(pictures)

    def transform(self, X: Any) -> Array:
        """Return the standard images."""
        check_is_fitted(self)
        samples = as_samples(X)
        pictures = self._new_pictures(samples)
        # A dark 8-bit picture is plausible, and so is any file; 12 bits for 16 are not.
        below: float = 15 if _is_deep(pictures) else 100
        if any(map(is_path, samples)):
            below = math.inf
        # What is much brighter than the learned white would be lost in it.
        above = 30 if self.white_ == 1 else 3
        check_scale(max(map(peak, pictures)), self.peaks_, below=below, above=above)
        return self._standardise(pictures)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Name the channels, of which pictures that are made grey keep one."""
        names = super().get_feature_names_out(input_features)
        return names[:1] if self.make_grey_ else names

    def _resize(self, picture: Array) -> Array:
        return shrink(picture, self.size)

    def _standardise(self, pictures: list[Array]) -> Array:
        n_channels = 1 if self.make_grey_ else self.n_channels_in_
        return self._stack(list(map(self._standard, pictures)), n_channels)

    def _standard(self, picture: Array) -> Array:
        loses_colour = self.make_grey_ and picture.shape[-1] > 1
        if picture.dtype == np.uint8 and self.white_ == 1 and not loses_colour:
            return picture
        unit = to_grey(to_unit(picture)) if loses_colour else to_unit(picture)
        return np.rint(np.minimum(unit / self.white_, 1) * 255).astype(np.uint8)
