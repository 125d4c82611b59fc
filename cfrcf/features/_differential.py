"""Profiles as the steps between their levels."""

import numpy as np

from ..arrays import Array


def differentiate(profile: Array, n_sides: int = 2) -> None:
    """Replace each level of a profile by its distance from the level before it.

    `profile` holds the image, then `n_sides` maps per level.
    """
    for index in range(len(profile) - 1, 0, -1):
        level, before = profile[index], profile[max(index - n_sides, 0)]
        np.subtract(np.maximum(level, before), np.minimum(level, before), out=level)
