"""The conventions for image arrays, and their checks."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

_DTYPES = (np.uint8, np.uint16, np.float32, np.float64)


class Stack(Protocol):
    """Images (n, height, width, channels), in an array or fetched on demand.

    A slice, or an array of indices from 0 up, gives an array.
    """

    def __len__(self) -> int: ...

    def __getitem__(self, chosen: Any, /) -> Array: ...

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the whole."""

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""

    @property
    def nbytes(self) -> int:
        """The size of the whole."""


def check_images(X: ArrayLike) -> Array:
    """Return `X` as an array of shape (n, height, width, channels), or say why not."""
    if np.ma.is_masked(X):
        raise ValueError("The images have masked values: choose some with filled().")
    try:
        images = np.asarray(X)
        if images.dtype == object:
            images = np.array(images.tolist())
    except ValueError as error:
        raise ValueError(
            "The images differ in size or channels: pass them through Resize first."
        ) from error
    if images.size == 0:
        raise ValueError(f"The input is empty: its shape is {images.shape}.")
    if images.ndim not in (3, 4):
        raise ValueError(
            "Images must have 3 or 4 dimensions, (n, height, width) or (n, height, "
            f"width, channels), but the shape is {images.shape}. Pass one image as "
            "[image], and file paths through Resize."
        )
    if images.dtype.type not in _DTYPES:
        raise ValueError(
            f"Images of dtype {images.dtype} have no agreed scale: convert them to "
            "uint8 (0..255), uint16 (0..65535), or float32 or float64 (0..1). For "
            "cubes alone, astype('float32') will do, whatever the range."
        )
    # The extremes show any NaN or infinity, without a mask as large as the input.
    if images.dtype.kind == "f" and not np.isfinite([images.min(), images.max()]).all():
        raise ValueError("The images contain NaN or infinity.")
    images = images.astype(images.dtype.type, copy=False)  # Native byte order.
    return images if images.ndim == 4 else images[..., None]


def white(dtype: DTypeLike) -> int:
    """Return the value of white: 255, 65535 or, for floats, 1."""
    return 1 if np.dtype(dtype).kind == "f" else 256 ** np.dtype(dtype).itemsize - 1


def to_unit(images: Array, out: Array | None = None) -> Array:
    """Return `images` as float32 on the scale 0..1."""
    return np.divide(images, white(images.dtype), out=out, dtype=np.float32)


def equal_channel(image: Array, channel: int) -> int:
    """Return the first channel of `image` that equals `channel`, perhaps itself."""
    plane = image[..., channel]
    middle = len(plane) // 2
    # One row rules out nearly all of the candidates.
    alike = (image[middle, :, :channel] == plane[middle, :, None]).all(axis=0)
    for earlier in np.flatnonzero(alike):
        if np.array_equal(image[..., earlier], plane):
            return int(earlier)
    return channel


def is_grey(image: Array) -> bool:
    """Return whether an image (height, width, channels) has one or three equal ones."""
    channels = image.shape[-1]
    return channels == 1 or (
        channels == 3 and equal_channel(image, 2) == equal_channel(image, 1) == 0
    )


def empty_cube(shape: tuple[int, ...], n_maps: int, dtype: DTypeLike) -> Array:
    """Allocate (n, height, width, n_maps) with each map contiguous in memory."""
    n, height, width = shape[:3]
    return np.empty((n, n_maps, height, width), dtype).transpose(0, 2, 3, 1)


def memory_order(image: Array) -> tuple[int, ...]:
    """Return the axes of a stack of such images, from the widest stride down."""
    return 0, *(1 + np.argsort(-np.abs(image.strides), kind="stable"))


def empty_stack(n: int, image: Array) -> Array:
    """Allocate `n` images with the shape, dtype and layout in memory of `image`."""
    axes = memory_order(image)
    shape = image[None].transpose(axes).shape[1:]
    return np.empty((n, *shape), image.dtype).transpose(np.argsort(axes))


def convert(image: Array, dtype: DTypeLike) -> Array:
    """Return the same picture in another dtype, rounded to its levels."""
    if image.dtype == dtype:
        return image
    scaled = np.multiply(image, white(dtype), dtype=float) / white(image.dtype)
    return (scaled if white(dtype) == 1 else np.rint(scaled)).astype(dtype)


def peak(images: Array) -> float:
    """Return the largest magnitude in `images`, where white is 1."""
    lowest = float(images.min()) if images.dtype.kind == "f" else 0
    return max(float(images.max()), -lowest) / white(images.dtype)
