"""From pictures and files of any size to one array."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, check_images, convert, is_grey
from ..base import ImageTransformer
from ..compiled import for_each
from ..io import read_image
from ..io.images import check_window
from ..io.paths import is_path
from ..lone_image import check_not_lone_image
from ..parameters import check_number
from ._grey import to_grey
from ._resample import resample

Size = int | tuple[int, int]
MAX_SIDE = 16384


def height_and_width(size: Size) -> tuple[int, int]:
    """Check `size`, which is one side or two."""
    sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
    for side in sides:
        check_number("size", side, whole=True, most=MAX_SIDE)
    return int(sides[0]), int(sides[1])


def resize(image: Array, size: Size) -> Array:
    """Resize one picture, with or without a channel axis, and keep its dtype."""
    resized = resample(np.atleast_3d(image), *height_and_width(size))
    return resized if image.ndim == 3 else resized[..., 0]


def _is_stack(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.dtype.kind not in "OUS"


def as_samples(X: Any) -> Array | list[Any]:
    """Return `X` as a checked stack of images, or as a list of images and paths."""
    if _is_stack(X):
        check_not_lone_image(X)
        return check_images(X)
    if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:  # A column of paths.
        X = np.asarray(X)[:, 0]
    if is_path(X) or not isinstance(X, Iterable):
        raise ValueError(f"Expected a list of images or paths, not {X!r}: pass [it].")
    samples = list(X)
    if not samples:
        raise ValueError("The input is empty: there are no images.")
    return samples


def as_picture(sample: Any, window: tuple[float, float] | None) -> Array:
    """Return one image or file as a checked array (height, width, channels)."""
    if is_path(sample):
        sample = read_image(sample, window=window)
    elif isinstance(sample, Image) and sample.mode not in ("L", "RGB", "I;16", "F"):
        raise ValueError(
            f"The values of a Pillow image of mode {sample.mode} are not its picture: "
            "pass its path, or image.convert('RGB')."
        )
    return check_images(np.asarray(sample)[None])[0]


class Resize(ImageTransformer):
    """Bring images or image files of any sizes to one size, in one array.

    Resampling is bilinear with anti-aliasing, as in Pillow. The dtype is kept; mixed
    ones become the widest. In a list, grey and RGB pictures may be mixed: all are
    stored as RGB if any training picture was, and otherwise as grey.

    Parameters
    ----------
    size : int or (height, width), default=150
    window : (center, width), optional
        The CT window for DICOM files, in place of their own.
    n_jobs : int, optional
        Threads that read and resize; -1 is one per core.

    Examples
    --------
    >>> Resize(4).fit_transform([np.zeros((9, 7)), np.ones((2, 3))]).shape
    (2, 4, 4)
    """

    def __init__(
        self,
        size: Size = 150,
        *,
        window: tuple[float, float] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.size = size
        self.window = window
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Note the pictures' channels."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: ArrayLike | None = None) -> Array:
        """Fit and resize, reading each file once."""
        return self._stack(self._training_pictures(X), self.n_channels_in_)

    def transform(self, X: Any) -> Array:
        """Return (n, height, width) if grey, otherwise (n, height, width, channels)."""
        check_is_fitted(self)
        return self._stack(self._new_pictures(as_samples(X)), self.n_channels_in_)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Name the channels."""
        return self._channel_names(input_features)

    def _resize(self, picture: Array) -> Array:
        return resize(picture, self.size)

    def _read(self, samples: Array | list[Any]) -> list[Array]:
        check_window(self.window)
        pictures, is_checked = list(samples), _is_stack(samples)

        def read(index: int) -> None:
            sample = pictures[index]
            picture = sample if is_checked else as_picture(sample, self.window)
            pictures[index] = self._resize(picture)

        for_each(read, len(pictures), self.n_jobs)
        return pictures

    def _training_pictures(self, X: Any) -> list[Array]:
        pictures = self._read(as_samples(X))
        n_channels = max(picture.shape[-1] for picture in pictures)
        _check_channels(pictures, n_channels)
        self.n_channels_in_, self.grey_in_ = n_channels, all(map(is_grey, pictures))
        return pictures

    def _new_pictures(self, samples: Array | list[Any]) -> list[Array]:
        pictures = self._read(samples)
        if self.n_channels_in_ == 1:
            # A list may mix grey and colour; an array's channels are its format.
            pictures = [
                to_grey(p)
                if p.shape[-1] == 3 and (not _is_stack(samples) or is_grey(p))
                else p
                for p in pictures
            ]
        _check_channels(pictures, self.n_channels_in_)
        return pictures

    @staticmethod
    def _stack(pictures: list[Array], n_channels: int) -> Array:
        dtype = np.result_type(*{picture.dtype for picture in pictures})
        images = np.empty((len(pictures), *pictures[0].shape[:2], n_channels), dtype)
        for image, picture in zip(images, pictures, strict=True):
            image[...] = convert(picture, dtype)
        return images[..., 0] if n_channels == 1 else images


def _check_channels(pictures: list[Array], n_channels: int) -> None:
    for found in (picture.shape[-1] for picture in pictures):
        if found != n_channels and (found, n_channels) != (1, 3):
            raise ValueError(
                f"An image has {found} channel(s), but the training images have "
                f"{n_channels}."
            )
