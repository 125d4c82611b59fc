"""Turned, shifted, scaled, cropped and mirrored copies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from ..arrays import Array
from ..compiled import kernel, read_only
from ..parameters import check_number

_LIMITS = {"rotation": 180, "shift": 1, "scale": 10, "crop": 0.9}


class RandomAffine(BaseEstimator):
    """Make randomly moved copies of images, for `Augmented`.

    A copy has its source's size and dtype. Pixels are interpolated bilinearly, and
    what comes in from beyond the border repeats the border.

    Parameters
    ----------
    n_copies : int, default=3
        Per image.
    rotation : float, default=10
        The most degrees either way.
    shift : float, default=0.05
        The most along each axis, as a share of that side.
    scale : float, default=0.1
        The image grows or shrinks by a factor of up to ``1 + scale``.
    crop : float, default=0
        The most that is cut off each side's length, as a share, before it is stretched.
    flip : bool or "both", default=False
        Mirror half of the copies left to right, and with "both" also half of them top
        to bottom. Off by default, as organs have sides.
    random_state : int or RandomState, optional
    """

    def __init__(
        self,
        n_copies: int = 3,
        *,
        rotation: float = 10,
        shift: float = 0.05,
        scale: float = 0.1,
        crop: float = 0,
        flip: bool | str = False,
        random_state: Any = None,
    ) -> None:
        self.n_copies = n_copies
        self.rotation = rotation
        self.shift = shift
        self.scale = scale
        self.crop = crop
        self.flip = flip
        self.random_state = random_state

    def check_setup(self) -> None:
        """Raise now whatever `augment` would raise about the parameters."""
        check_number("n_copies", self.n_copies, whole=True)
        for name, most in _LIMITS.items():
            check_number(name, getattr(self, name), zero=True, most=most)
        if self.flip not in (False, True, "both"):
            raise ValueError(f"flip must be False, True or 'both', not {self.flip!r}.")

    def augment(
        self, images: Sequence[Array], labels: ArrayLike | None = None
    ) -> tuple[list[Array], Array]:
        """Return the copies, and the index of each one's source."""
        self.check_setup()
        rng = check_random_state(self.random_state)
        sources = np.repeat(np.arange(len(images)), self.n_copies)
        copies = [self._move(images[source], rng) for source in sources.tolist()]
        return copies, sources

    def _move(self, image: Array, rng: np.random.RandomState) -> Array:
        sides = np.array(image.shape[:2])
        angle = np.radians(rng.uniform(-self.rotation, self.rotation))
        kept = 1 - rng.uniform(0, self.crop, 2)
        steps = kept * (1 + self.scale) ** rng.uniform(-1, 1)
        if self.flip and rng.rand() < 0.5:
            steps[1] *= -1
        if self.flip == "both" and rng.rand() < 0.5:
            steps[0] *= -1
        turn = np.array(
            [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        )
        matrix = turn * steps  # From a place in the copy to one in the source.
        centre = (sides - 1) / 2
        shift = sides * (self.shift + (1 - kept) / 2) * rng.uniform(-1, 1, 2)
        offset = centre + shift - matrix @ centre
        planes = read_only(np.atleast_3d(image))
        rounding = 0.0 if image.dtype.kind == "f" else 0.5
        return _warp(planes, matrix, offset, rounding).reshape(image.shape)


@kernel
def _warp(image: Array, matrix: Array, offset: Array, rounding: float) -> Array:
    """Sample `image` bilinearly at ``matrix @ place + offset``, clamped to its edge."""
    height, width, n_channels = image.shape
    moved = np.empty(image.shape, image.dtype)
    for row in range(height):
        for column in range(width):
            y = offset[0] + matrix[0, 0] * row + matrix[0, 1] * column
            x = offset[1] + matrix[1, 0] * row + matrix[1, 1] * column
            y, x = min(max(y, 0.0), height - 1), min(max(x, 0.0), width - 1)
            top, left = int(y), int(x)
            bottom, right = min(top + 1, height - 1), min(left + 1, width - 1)
            down, across = y - top, x - left
            for c in range(n_channels):
                above = (1 - across) * image[top, left, c]
                above += across * image[top, right, c]
                below = (1 - across) * image[bottom, left, c]
                below += across * image[bottom, right, c]
                moved[row, column, c] = (1 - down) * above + down * below + rounding
    return moved
