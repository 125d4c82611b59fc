"""How far two thumbnails are from showing the same picture.

All chests have one outline, so the outline only lines the two up. Their fine detail
decides: vessels, rib edges and grain.
"""

from functools import cache

import numpy as np
from scipy import ndimage

from ..arrays import Array
from .sketches import SIDE

_INNER = range(4, SIDE - 4)  # A crop or a turn changes the margin.
_SPARSE = _INNER[::2]
_ALIGNMENT_STEPS = 6


def outline(thumbnail: Array) -> Array:
    """Return the large shapes, much the same under any brightness and contrast."""
    # Ranks ignore the tone curve, but alone they would magnify a background's noise.
    thumbnail = thumbnail.astype(float)
    tones = _standard(thumbnail) + _standard(_ranks(thumbnail)[0])
    return _band(tones, 1.5, 5, reach=8, floor=0.1)


def direction(image: Array) -> Array:
    """Return the unit vector whose dot product with another is their correlation."""
    return _standard(image).ravel() / np.sqrt(image.size)


def distance(first: Array, second: Array) -> float:
    """Return 1 minus the correlation of fine detail, once pose and tones agree."""
    first, second = first.astype(float), second.astype(float)
    warp = _align(outline(first), outline(second))
    first, second = _crop(first, _INNER), _sample(second, _INNER, warp, order=3)
    (a, a_sorted), (b, b_sorted) = _ranks(first), _ranks(second)
    # Each with the other's histogram, since tones that one has clipped can only be
    # taken from the other.
    pairs = (first, a_sorted[b.astype(int)]), (second, b_sorted[a.astype(int)])
    return 1 - max(float(_detail(a) @ _detail(b)) for a, b in pairs)


def _align(fixed: Array, moving: Array) -> Array:
    """Find the affine warp that lays `moving` on `fixed`, by Gauss-Newton steps."""
    slopes = _crop(np.array(np.gradient(fixed)), _SPARSE)[:, None]
    jacobian = (slopes * _grid(_SPARSE)[1]).reshape(6, -1)
    step = np.linalg.solve(jacobian @ jacobian.T + 1e-3 * np.eye(6), jacobian)
    warp = np.zeros((2, 3))
    for _ in range(_ALIGNMENT_STEPS):
        error = _crop(fixed, _SPARSE) - _sample(moving, _SPARSE, warp, order=1)
        warp += (step @ error.ravel()).reshape(2, 3)
    return warp


def _crop(image: Array, span: range) -> Array:
    both = slice(span.start, span.stop, span.step)
    return image[..., both, both]


@cache
def _grid(span: range) -> tuple[Array, Array]:
    """Return the points of a square, and the three maps that span its affine warps."""
    points = np.array(np.meshgrid(span, span, indexing="ij"), float)
    return points, np.array([np.ones_like(points[0]), *(points * 2 / SIDE - 1)])


def _sample(image: Array, span: range, warp: Array, order: int) -> Array:
    points, basis = _grid(span)
    points = points + (warp @ basis.reshape(3, -1)).reshape(points.shape)
    return ndimage.map_coordinates(image, points, order=order, mode="nearest")


def _ranks(image: Array) -> tuple[Array, Array]:
    """Return each pixel's rank from 0, averaged among ties, and the sorted pixels."""
    order = np.argsort(image, axis=None)
    levels = image.ravel()[order]
    edges = np.flatnonzero(np.concatenate([[True], levels[1:] != levels[:-1], [True]]))
    ranks = np.empty(image.size)
    ranks[order] = np.repeat((edges[:-1] + edges[1:] - 1) / 2, np.diff(edges))
    return ranks.reshape(image.shape), levels


def _detail(image: Array) -> Array:
    return direction(_band(_standard(image), 0.5, 1, reach=2, floor=0.003))


def _band(
    image: Array, fine: float, coarse: float, reach: float, floor: float
) -> Array:
    """Keep one band of scales, equally strong everywhere, so no bold edge dominates."""
    band = _blur(image, fine) - _blur(image, coarse)
    return band / np.sqrt(_blur(band**2, reach) + floor**2)


def _blur(image: Array, sigma: float) -> Array:
    matrix = _blur_matrix(len(image), sigma)
    return matrix @ image @ matrix.T


@cache
def _blur_matrix(side: int, sigma: float) -> Array:
    """On a thumbnail, two matrix products are far quicker than the filter itself."""
    return ndimage.gaussian_filter1d(np.eye(side), sigma, axis=0)


def _standard(image: Array) -> Array:
    centred = image - image.mean()
    return centred / (np.sqrt(np.vdot(centred, centred) / image.size) + 1e-9)
