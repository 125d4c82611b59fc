"""Similar pairs among many vectors, in time proportional to n log n."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array

_N_TREES = 8
_LEAF_SIZE = 1024
_N_NEIGHBOURS = 16


def similar_pairs(directions: Array, rng: np.random.Generator) -> Array:
    """Pair each unit vector with its nearest, and list the closest pairs first.

    Only vectors in the same leaf of a random projection tree are compared.
    """
    pairs, cosines = [], []
    for _ in range(_N_TREES if len(directions) > _LEAF_SIZE else 1):
        for leaf in _leaves(directions, np.arange(len(directions)), rng):
            table = directions[leaf] @ directions[leaf].T
            last = min(_N_NEIGHBOURS, len(leaf) - 1)
            nearest = np.argpartition(-table, last, axis=1)[:, : last + 1]
            pairs.append(np.c_[leaf.repeat(nearest.shape[1]), leaf[nearest].ravel()])
            cosines.append(np.take_along_axis(table, nearest, axis=1).ravel())
    found = np.sort(np.vstack(pairs))
    where = np.unique(found @ [len(directions), 1], return_index=True)[1]
    ranked = found[where[np.argsort(-np.concatenate(cosines)[where], kind="stable")]]
    return ranked[ranked[:, 0] != ranked[:, 1]]


def _leaves(
    directions: Array, members: Array, rng: np.random.Generator
) -> Iterator[Array]:
    if len(members) <= _LEAF_SIZE:
        yield members
        return
    axis = np.subtract(*directions[rng.choice(members, 2, replace=False)])
    for half in np.array_split(members[np.argsort(directions[members] @ axis)], 2):
        yield from _leaves(directions, half, rng)
