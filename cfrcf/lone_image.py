"""Notice one image (height, width, bands) that was passed as a stack of grey ones."""

import warnings
from typing import Any

import numpy as np

from .arrays import Array

_MOST_COLOURS, _FAR = 4, 8
_LEAST_SIDE, _LEAST_SIDE_TO_JUDGE = 9, 32


def check_not_lone_image(X: Any) -> None:
    """Refuse what must be one colour image, and warn of what may be a many-band one."""
    if not isinstance(X, np.ndarray) or X.ndim != 3 or min(X.shape[:2]) < _LEAST_SIDE:
        return
    message = (
        f"{X.shape} looks like one image of {X.shape[2]} bands: pass it as [image]. If "
        f"it is {len(X)} grey images, pass images[..., None]."
    )
    if X.shape[2] <= _MOST_COLOURS:
        raise ValueError(message)
    if X.shape[1] == X.shape[2] or min(X.shape[:2]) < _LEAST_SIDE_TO_JUDGE:
        return
    if _is_a_picture(X[:256, :256, X.shape[2] // 2]):
        warnings.warn(message, stacklevel=3)


def _is_a_picture(plane: Array) -> bool:
    """A picture changes gradually down its rows, where a stack of images jumps."""
    values = plane.astype(float)

    def change(rows: Array, lag: int) -> float:
        return np.abs(rows[lag:] - rows[:-lag]).mean()

    return change(values, 1) < min(0.8 * change(values, _FAR), 2 * change(values.T, 1))
