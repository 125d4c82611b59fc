"""Condense cubes of any size to a coarse grid of blocks."""

from functools import lru_cache

import numpy as np

from ..arrays import Array, white
from ..compiled import for_each, kernel, read_only
from ..compiled.simd import MAX_LANES, lanes, load, splat, store
from ..features import LazyCubes

SIDE = 30


def condense(cubes: LazyCubes) -> Array:
    """Return each map's mean square root in each block, as (n, SIDE, SIDE, maps).

    Most maps are faint, with a few strong responses that would drown the rest.
    """
    slabs = [_condense_slab(slab).transpose(0, 2, 3, 1) for slab in cubes.slabs()]
    return np.concatenate(slabs, out=np.empty((len(cubes), *slabs[0].shape[1:]), "f4"))


def _condense_slab(cubes: LazyCubes) -> Array:
    """Give threads each part of each chunk, so that one image occupies several."""
    parts = cubes.parts()
    pieces = [part[chunk] for part in parts for chunk in cubes.chunks()]
    results: list[Array] = [np.empty(0)] * len(pieces)

    def fill(index: int) -> None:
        maps = read_only(pieces[index].whole().transpose(0, 3, 1, 2))
        rows, columns = map(_block_weights, maps.shape[2:])
        results[index] = _mean_roots(maps, *rows, *columns) * white(maps.dtype) ** -0.5

    for_each(fill, len(pieces), cubes.n_jobs)
    n_chunks = len(pieces) // len(parts)
    starts = range(0, len(pieces), n_chunks)
    return np.hstack([np.vstack(results[i : i + n_chunks]) for i in starts])


@lru_cache(maxsize=16)
def _block_weights(size: int) -> tuple[Array, Array]:
    """Return the pixels of each block along one axis, and their weights: (taps, SIDE).

    Blocks share a pixel that they cut through, as in adaptive pooling.
    """
    starts = np.arange(SIDE) * size // SIDE
    stops = -(-np.arange(1, SIDE + 1) * size // SIDE)
    pixels = starts + np.arange((stops - starts).max())[:, None]
    weights = (pixels < stops) / (stops - starts)
    return np.minimum(pixels, size - 1).astype(np.uint32), weights.astype(np.float32)


@kernel
def _mean_roots(
    maps: Array, rows: Array, row_weights: Array, columns: Array, column_weights: Array
) -> Array:
    n, n_maps, height, width = maps.shape
    blocks = np.zeros((n * n_maps, SIDE, SIDE), np.float32)
    planes = maps.reshape(n * n_maps, -1)
    roots = np.zeros(height * width + MAX_LANES, np.float32)
    line = np.empty(width + MAX_LANES, np.float32)
    for k in range(len(planes)):
        for p in range(height * width):
            value = np.float32(planes[k, p])
            roots[p] = np.copysign(np.sqrt(np.abs(value)), value)
        for y in range(SIDE):
            for x in range(0, width, lanes(line)):
                total = splat(np.float32(0))
                for tap in range(len(rows)):
                    pixels = load(roots, rows[tap, y] * width + x)
                    total += splat(row_weights[tap, y]) * pixels
                store(line, x, total)
            for tap in range(len(columns)):
                for x in range(SIDE):
                    blocks[k, y, x] += column_weights[tap, x] * line[columns[tap, x]]
    return blocks.reshape(n, n_maps, SIDE, SIDE)
