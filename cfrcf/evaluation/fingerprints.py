"""One short string that changes whenever the data does."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..io.paths import is_path


def fingerprint(
    images: Iterable[Any], labels: ArrayLike, groups: ArrayLike | None
) -> str:
    """Hash the pixels, the labels and which images share a patient, in their order.

    Parameters
    ----------
    images : array, or list of arrays or paths
        A path counts by its file's content.
    labels : array-like of shape (n_images,)
    groups : array-like of shape (n_images,) or None

    Returns
    -------
    str
        A SHA-256, in hexadecimal.
    """
    codes = [] if groups is None else np.unique(groups, return_inverse=True)[1].tolist()
    digest = hashlib.sha256(repr((np.asarray(labels).tolist(), codes)).encode())
    for image in np.asarray(images) if hasattr(images, "iloc") else images:
        if is_path(image):
            image = np.frombuffer(Path(image).read_bytes(), np.uint8)
        pixels = np.ascontiguousarray(image)
        digest.update(repr((pixels.shape, pixels.dtype.str)).encode())
        digest.update(pixels.tobytes())
    return digest.hexdigest()
