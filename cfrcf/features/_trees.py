"""Component trees of a grey image, in higra's array form."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, white
from ..compiled import kernel
from ..compiled.simd import highest_bit


class Tree(NamedTuple):
    """The pixels in raster order, then the regions, each before its parent."""

    parents: Array  # uint32; the root is last, and is its own parent.
    levels: Array  # Of the image's dtype.


def flooded_trees(image: Array) -> list[Tree]:
    """Return the 4-connected max-tree and min-tree of an integer image."""
    levels, counts = _histogram(image, white(image.dtype) + 1)
    # The flood jumps about, so its arrays are narrow, and are made by NumPy, which asks
    # for huge pages. Each flood leaves `unseen` all zero again.
    padded_size = (len(image) + 2) * (image.shape[1] + 1)
    unseen = np.zeros(padded_size, f"u{2 * image.itemsize}")
    scratch = np.empty((2, padded_size), np.uint32)
    parents = np.empty((2, 2 * image.size), np.uint32)
    altitudes = np.empty((2, 2 * image.size), image.dtype)
    trees = []
    for side, step in enumerate((1, -1)):
        ordered = levels[::step].copy(), counts[::step].copy()
        end = _flood(image, *ordered, unseen, *scratch, parents[side], altitudes[side])
        trees.append(Tree(parents[side, :end], altitudes[side, :end]))
    return trees


def float_trees(image: Array) -> list[Tree]:
    """Flood the ranks of the values if they fit in 16 bits, as a sensor's mostly do."""
    if len(np.unique(image)) > 2**16:  # Far quicker than finding the ranks.
        return higra_trees(image)
    values, ranks = np.unique(image, return_inverse=True)
    trees = flooded_trees(ranks.astype(np.uint16).reshape(image.shape))
    return [Tree(parents, values[levels]) for parents, levels in trees]


def higra_trees(image: Array) -> list[Tree]:
    """Return the 4-connected max-tree and min-tree of any image."""
    import higra  # Slow to import, and integer images do without it.

    graph = higra.get_4_adjacency_implicit_graph(image.shape)
    builders = higra.component_tree_max_tree, higra.component_tree_min_tree
    trees = (build(graph, image) for build in builders)
    return [Tree(tree.parents().astype(np.uint32), levels) for tree, levels in trees]


def tree_of_shapes(image: Array) -> list[Tree]:
    """Return the one tree of bright and dark shapes, rooted at the first pixel."""
    import higra

    tree, levels = higra.component_tree_tree_of_shapes_image2d(image, padding="none")
    return [Tree(tree.parents().astype(np.uint32), levels.astype(image.dtype))]


@kernel
def _histogram(image: Array, n_values: int) -> tuple[Array, Array]:
    """Return the values that occur, in order, and how often each does."""
    counts = np.zeros(n_values, np.uint32)
    for value in image.flat:
        counts[value] += 1
    levels = np.empty(n_values, image.dtype)
    n_levels = 0
    for value in range(n_values):
        levels[n_levels], counts[n_levels] = value, counts[value]
        n_levels += counts[n_levels] > 0
    return levels[:n_levels], counts[:n_levels]


@kernel
def _flood(
    image: Array,
    levels: Array,
    counts: Array,
    unseen: Array,
    stacks: Array,
    region_of: Array,
    parents: Array,
    altitudes: Array,
) -> int:
    """Build the tree whose root is at ``levels[0]``, and return its number of nodes.

    Each rank (a place in `levels`, from 1) has a stack of waiting pixels and one open
    region. The flood climbs while it can. When a rank's stack runs out, its region is
    whole, and belongs to the open region of the next rank at which pixels wait.
    (Salembier, Oliveras and Garrido, IEEE Trans. Image Process. 7(4), 1998.)
    """
    height, width = image.shape
    n_pixels, n_ranks = image.size, len(levels) + 1
    # Unsigned indices spare Numba's test for negative ones.
    zero, one, six = np.uint64(0), np.uint64(1), np.uint64(6)
    stride = np.uint64(width + 1)

    rank_of = np.empty(max(levels[0], levels[-1]) + 1, np.uint32)
    bottom, top = np.zeros(n_ranks + 1, np.uint32), np.zeros(n_ranks, np.uint32)
    open_region = np.empty(n_ranks, np.uint32)
    bottom[1] = 1  # Rank 0 has one slot, which swallows pixels that were seen before.
    for r in range(1, n_ranks):
        rank_of[levels[r - 1]] = open_region[r] = r
        top[r] = bottom[r]
        bottom[r + 1] = bottom[r] + counts[r - 1]
    for y in range(height):
        row, ranks = image[y], unseen[(y + 1) * (width + 1) :]
        for x in range(width):
            ranks[x] = rank_of[row[x]]

    waiting = np.zeros(n_ranks // 64 + 1, np.uint64)  # One bit per rank.
    place = np.empty(n_pixels + n_ranks, np.uint32)  # In the result, by region.
    n_nodes = n_pixels

    p = stride
    rank = np.uint64(unseen[p])
    unseen[p] = 0
    while rank:
        neighbours = p - stride, p + stride, p - one, p + one
        highest, highest_rank = p, rank
        for q in neighbours:
            if unseen[q] > highest_rank:
                highest, highest_rank = q, np.uint64(unseen[q])
        if highest_rank > rank:
            stacks[top[rank]] = p
            top[rank] += 1
            waiting[rank >> six] |= one << (rank & np.uint64(63))
            p, rank = highest, highest_rank
            unseen[p] = 0
            continue

        for q in neighbours:  # No branch here: it could not be predicted.
            q_rank = np.uint64(unseen[q])
            unseen[q] = 0
            stacks[top[q_rank]] = q
            top[q_rank] += q_rank > zero
            waiting[q_rank >> six] |= one << (q_rank & np.uint64(63))
        region_of[p] = open_region[rank]

        if top[rank] == bottom[rank]:
            place[open_region[rank]] = n_nodes
            altitudes[n_nodes] = levels[rank - one]
            open_region[rank] = n_ranks + n_nodes - n_pixels
            word = rank >> six
            waiting[word] &= ~(one << (rank & np.uint64(63)))
            while not waiting[word]:  # The bit of rank 0 ends the search.
                word -= one
            rank = (word << six) + highest_bit(waiting[word])
            parents[n_nodes] = open_region[rank]
            n_nodes += 1
        if rank:
            top[rank] -= 1
            p = np.uint64(stacks[top[rank]])

    for y in range(height):
        row, regions = image[y], region_of[(y + 1) * (width + 1) :]
        leaves, leaf_levels = parents[y * width :], altitudes[y * width :]
        for x in range(width):
            leaves[x], leaf_levels[x] = place[regions[x]], row[x]
    for node in range(n_pixels, n_nodes - 1):
        parents[node] = place[parents[node]]
    parents[n_nodes - 1] = n_nodes - 1
    return n_nodes
