"""Hide patches of an image, and measure how a classifier's answer changes."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array

_PIXELS_PER_BATCH = 2**21


class Patch(NamedTuple):
    """A round patch that fades into the tone around it.

    A grey or black square would itself look like an opacity, or like air.
    """

    inside: Array  # Indices into the flattened image, as is `rim`.
    cover: Array
    rim: Array

    def hide(self, image: Array) -> Array:
        """Return a copy of `image` without this patch."""
        hidden = image.copy()
        pixels = hidden.reshape(image.shape[0] * image.shape[1], -1)
        shown, tone = pixels[self.inside], np.median(pixels[self.rim], axis=0)
        faded = shown + self.cover * (tone - shown)
        pixels[self.inside] = faded if image.dtype.kind == "f" else np.rint(faded)
        return hidden


def round_patches(
    shape: tuple[int, ...], centres: Array, radius: float
) -> Iterator[Patch]:
    """Yield a grid of patches by rows; `centres` and `radius` are shares of a side."""
    y, x = (np.linspace(0, 1, side) for side in shape[:2])
    for centre_y, centre_x in product(centres, repeat=2):
        distance = np.hypot(y[:, None] - centre_y, x - centre_x).ravel() / radius
        inside, off_rim = np.flatnonzero(distance < 1), np.abs(distance - 0.85)
        cover = np.minimum(2.5 * (1 - distance[inside, None]), 1)
        yield Patch(inside, cover, np.flatnonzero(off_rim <= off_rim.min() + 0.15))


def occluded(image: Array, patches: Iterable[Patch]) -> Iterator[list[Array]]:
    """Yield in batches the image itself, and then the image without each patch."""
    versions = chain([image], (patch.hide(image) for patch in patches))
    while batch := list(islice(versions, 1 + _PIXELS_PER_BATCH // image.size)):
        yield batch


def falls(model: Any, batches: Iterable[Any], column: int) -> Array:
    """Return how far a class's log-odds fall from the first image to each other one."""
    evidence = _log_odds(model, batches, column)
    return evidence[0] - evidence[1:]


def _log_odds(model: Any, batches: Iterable[Any], column: int) -> Array:
    """Return log-odds, since a probability near 1 hardly moves when one sign goes."""
    if not hasattr(model, "predict_proba"):
        margins = np.concatenate([model.decision_function(b) for b in batches])
        return margins[:, column] if margins.ndim == 2 else margins * (2 * column - 1)
    votes = np.concatenate([model.predict_proba(b) for b in batches], dtype=float)
    odds = np.array([votes[:, column], np.delete(votes, column, axis=1).sum(axis=1)])
    # A forest's 0 means "under one vote", so it counts as just under the least seen.
    return np.subtract(*np.log(np.maximum(odds, odds[odds > 0].min() / 2)))
