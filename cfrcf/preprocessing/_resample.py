"""Bilinear resampling with anti-aliasing, for any dtype and number of channels."""

from functools import lru_cache

import numpy as np

from ..arrays import Array
from ..compiled import kernel, read_only


def resample(image: Array, height: int, width: int) -> Array:
    """Return `image` (rows, columns, channels) at a new size, in the same dtype."""
    rows, columns, channels = image.shape
    if (rows, columns) == (height, width):
        return image
    lines = read_only(image).reshape(rows, -1)
    # Whole rows are what SIMD blends quickly, so the columns are blended as rows too.
    shorter = blend_rows(lines, *_triangles(rows, height))
    lines = read_only(shorter.T).reshape(columns, -1)
    result = blend_rows(lines, *_triangles(columns, width))
    if image.dtype.kind != "f":
        np.rint(result, out=result)
    return (
        result.reshape(width, channels, height).transpose(2, 0, 1).astype(image.dtype)
    )


@lru_cache(maxsize=512)
def _triangles(old: int, new: int) -> tuple[Array, Array]:
    """Return, for each new row, the first old row that counts and the weights."""
    reach = max(old / new, 1)
    n_taps = min(int(2 * reach) + 1, old)
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    firsts = np.clip(np.ceil(centres - reach), 0, old - n_taps).astype(np.int64)
    distances = np.abs(firsts[:, None] + np.arange(n_taps) - centres[:, None])
    weights = np.maximum(1 - distances / reach, 0)
    return firsts, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def blend_rows(lines: Array, firsts: Array, weights: Array) -> Array:
    """Make each new row from the old ones that start at its `firsts`, by `weights`."""
    blended = np.zeros((len(firsts), lines.shape[1]), np.float32)
    for y in range(len(firsts)):
        for tap in range(weights.shape[1]):
            target, source, weight = blended[y], lines[firsts[y] + tap], weights[y, tap]
            for x in range(len(target)):
                target[x] += weight * np.float32(source[x])
    return blended
