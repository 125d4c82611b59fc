"""Find the copies of each picture, and keep them together."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ..arrays import Array
from .likeness import direction, distance, outline
from .neighbours import similar_pairs
from .sketches import sketch_all

_MISSES_PER_IMAGE = 3
_MISSES_BETWEEN_SETS = 3
_N_RANDOM_PAIRS = 64


def find_copies(images: Iterable[Any]) -> Array:
    """Find which images show the same picture, from their pixels alone.

    A copy may be compressed, resized, changed in brightness or contrast, slightly
    cropped or slightly turned.

    Parameters
    ----------
    images : array, or list of arrays or paths
        Of any sizes and dtypes.

    Returns
    -------
    ndarray of shape (n_images,)
        For each image, the index of the first that shows its picture.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).random((2, 40, 40))
    >>> find_copies([a, b, a**2]).tolist()
    [0, 1, 0]
    """
    thumbnails = sketch_all(images)["thumbnail"]
    seen: dict[bytes, int] = {}
    twins = [seen.setdefault(t.tobytes(), index) for index, t in enumerate(thumbnails)]
    sets = DisjointSet(seen.values())
    if len(seen) > 1:
        _merge_near_copies(sets, thumbnails)
    return _first_of_each([sets[twin] for twin in twins])


def join_groups(groups: Array | None, copies: Array) -> Array:
    """Merge the patients who share a picture, under the ID that is listed first."""
    if groups is None:
        return copies
    sets = DisjointSet(groups)
    for patient, other in zip(groups, groups[_first_of_each(copies)], strict=True):
        sets.merge(patient, other)
    return groups[_first_of_each([sets[patient] for patient in groups])]


def _merge_near_copies(sets: DisjointSet, thumbnails: Array) -> None:
    rng, members = np.random.default_rng(0), np.array(list(sets))
    limit = _limit(thumbnails, members, rng)
    shapes = np.array(
        [direction(outline(thumbnail)[2::4, 2::4]) for thumbnail in thumbnails], "f4"
    )
    # A copy is among an image's nearest, so a few misses end its search.
    misses = np.zeros(len(thumbnails), int)
    # Two pictures with many copies each would otherwise be compared over and over.
    misses_between: Counter[frozenset[int]] = Counter()
    while True:
        for pair in members[similar_pairs(shapes[members], rng)]:
            if misses[pair].min() >= _MISSES_PER_IMAGE or sets.connected(*pair):
                continue
            roots = frozenset(sets[member] for member in pair)
            is_open = misses_between[roots] < _MISSES_BETWEEN_SETS
            if is_open and distance(*thumbnails[pair]) < limit:
                sets.merge(*pair)
            else:
                misses[pair] += 1
                misses_between[roots] += 1
        if sets.n_subsets == len(members):
            return
        # Many close copies hide the farther ones, so search again with one of each.
        members = np.unique([sets[member] for member in members])


def _limit(thumbnails: Array, members: Array, rng: np.random.Generator) -> float:
    """Return the distance under which two pictures are copies.

    It is a quarter of the usual distance, since tiny or synthetic pictures all look
    alike. The floor is for a set that is nothing but copies.
    """
    pairs = (rng.choice(members, 2, replace=False) for _ in range(_N_RANDOM_PAIRS))
    return max(0.06, np.median([distance(*thumbnails[pair]) for pair in pairs]) / 4)


def _first_of_each(values: Any) -> Array:
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return firsts[codes]
