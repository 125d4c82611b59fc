"""The little that the audit needs to know of each image."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image

from ..arrays import Array, check_images, to_unit
from ..io import read_image
from ..io.paths import is_path

SIDE = 64
_SKETCH = np.dtype(
    [
        ("thumbnail", np.float16, (SIDE, SIDE)),
        ("height", np.int64),
        ("width", np.int64),
        ("bits", np.int64),
        ("channels", np.int64),
    ]
)


def sketch(image: Any) -> Array:
    """Reduce a picture to what `find_copies` and `audit` look at.

    Both take an array of sketches in place of the images, so with
    ``load_dataset(path, prepare=sketch)`` they need 8 kB an image.

    Parameters
    ----------
    image : array or path

    Returns
    -------
    ndarray of shape ()
        A record of a grey ``thumbnail``, and the picture's ``height``, ``width``,
        ``bits`` and ``channels``.
    """
    if is_path(image):
        image = read_image(image)
    image = check_images(np.asarray(image)[None])[0]
    height, width, channels = image.shape
    grey = Image.fromarray(sum(map(to_unit, np.moveaxis(image, -1, 0))) / channels)
    thumbnail = np.asarray(grey.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    return np.array((thumbnail, height, width, 8 * image.itemsize, channels), _SKETCH)


def sketch_all(images: Iterable[Any]) -> Array:
    """Return one sketch per image, unless the images are sketches already."""
    if isinstance(images, np.ndarray) and images.dtype == _SKETCH:
        return images
    return np.fromiter(map(sketch, images), _SKETCH)
