"""Solve the compact reducer's last layer in closed form.

Its first units are ridge regressions that tell classes apart: one set on the cube's
statistics, and one on the convolutions' maps. The other units are the statistics'
principal components.

A last rotation gives every feature a share of every unit. Otherwise a StandardScaler
behind the reducer would raise the faintest component to the size of the regressions.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy.fft
import torch
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.extmath import randomized_svd

from ..arrays import Array
from ..networks import CompactNetwork
from ._ridge import solve_ridges

_PENALTY = 0.15  # For rows of about unit length.
# Of each set of units as a whole. The classifier leans on them in this order.
_STATISTICS_SPREAD, _MAPS_SPREAD, _COMPONENTS_SPREAD = 1.0, 0.4, 0.4


@dataclass
class _Units:
    weights: Array  # (values, units)
    biases: Array
    outputs: Array  # (n, units)

    def scale_to(self, spread: float) -> None:
        factor = spread / (float(np.sqrt(self.outputs.var(axis=0).sum())) + 1e-3)
        for part in self.weights, self.biases, self.outputs:
            part *= factor


def solve_layer(
    network: CompactNetwork, scores: Array, targets: Array, folds: Array, seed: int
) -> tuple[Array, Array]:
    """Set the last layer, and return the images' features.

    Parameters
    ----------
    scores : ndarray of shape (n, values)
        The standardised statistics, then each member's pooled maps. Overwritten.
    folds : ndarray of shape (n,)
        Member m's convolutions have not learned from the folds m, m + n_members...

    Returns
    -------
    plain, held_out : ndarray of shape (n, units)
        The layer's output, and what it would be if the image's label were unseen.
    """
    sizes, n_members = network.statistic_sizes, network.n_members
    n_statistics, n_units = sum(sizes), network.reduce.out_features
    member_size = (scores.shape[1] - n_statistics) // n_members
    # Each kind of statistic counts the same, however many values it has.
    importance = np.full(scores.shape[1], member_size**-0.5, np.float32)
    importance[:n_statistics] = (np.repeat(sizes, sizes) * len(sizes)) ** -0.5
    scores *= importance
    statistics = scores[:, :n_statistics]
    sides = _contrasts(targets, n_units)
    n_sides = len(sides)

    n_spare = max(n_units - 2 * n_sides, 0)
    axes = np.zeros((n_statistics, n_spare), np.float32)
    if n_spare:
        found = randomized_svd(statistics, n_spare, n_iter=3, random_state=seed)[2]
        axes[:, : len(found)] = found.T
    components = _Units(axes, np.zeros(n_spare), statistics @ axes)
    components.scale_to(_COMPONENTS_SPREAD)

    left_out = np.unique(folds[folds >= 0])
    subsets = np.c_[np.ones(len(folds), bool), folds[:, None] != left_out]
    by_statistics, *others = _discriminate(statistics, sides, subsets)
    for fold, without in zip(left_out, others, strict=True):
        by_statistics.outputs[folds == fold] = without.outputs[folds == fold]
    by_statistics.scale_to(_STATISTICS_SPREAD)

    members = np.split(scores[:, n_statistics:], n_members, axis=1)
    by_maps = _vote(members, sides, np.where(folds < 0, -1, folds % n_members))
    by_maps.scale_to(_MAPS_SPREAD)

    weights = np.zeros((len(importance), 2 * n_sides + n_spare), np.float32)
    weights[:n_statistics, :n_sides] = by_statistics.weights
    weights[n_statistics:, n_sides : 2 * n_sides] = by_maps.weights
    weights[:n_statistics, 2 * n_sides :] = components.weights
    sets = by_statistics, by_maps, components
    biases = np.hstack([units.biases for units in sets])[:n_units]
    rotation = scipy.fft.idct(np.eye(n_units, dtype=np.float32), norm="ortho")
    weights, biases = weights[:, :n_units] @ rotation, biases @ rotation
    network.reduce.weight.copy_(torch.from_numpy(weights * importance[:, None]).T)
    network.reduce.bias.copy_(torch.from_numpy(biases))
    held_out = np.hstack([units.outputs for units in sets])[:, :n_units] @ rotation
    return scores @ weights + biases, held_out


def _contrasts(targets: Array, n_units: int) -> list[Array]:
    """Give each image the side 1, -1 or neither in each regression."""
    classes = np.eye(targets.max() + 1, dtype=np.float32)[targets].T
    pairs = list(combinations(classes, 2))
    if len(classes) == 2 or 4 * len(pairs) <= n_units:
        return [second - first for first, second in pairs]
    return list(2 * classes - 1)  # Too many pairs: each class against the rest.


def _discriminate(values: Array, sides: list[Array], subsets: Array) -> list[_Units]:
    """Fit all regressions to each subset of the rows, which is a column of a mask."""
    ridges = []
    for side in sides:
        rows = slice(None) if side.all() else side != 0  # A slice makes no copy.
        targets = side[rows]
        balance = np.zeros(subsets[rows].shape)
        for column, chosen in zip(balance.T, subsets[rows].T, strict=True):
            column[chosen] = compute_sample_weight("balanced", targets[chosen])
        ridges.append(solve_ridges(values[rows], targets, balance, _PENALTY))
    weights, biases = (np.stack(part, axis=-1) for part in zip(*ridges, strict=True))
    products = values @ weights.reshape(len(weights), -1)
    outputs = products.reshape(-1, *biases.shape) + biases
    return [_Units(weights[:, k], b, outputs[:, k]) for k, b in enumerate(biases)]


def _vote(members: list[Array], sides: list[Array], left_out_by: Array) -> _Units:
    """Average the members' regressions; an image's output is from one it is new to."""
    votes = [
        _discriminate(maps, sides, left_out_by[:, None] != m)[0]
        for m, maps in enumerate(members)
    ]
    return _Units(
        np.vstack([vote.weights for vote in votes]) / len(votes),
        np.mean([vote.biases for vote in votes], axis=0),
        np.array([votes[m].outputs[i] for i, m in enumerate(left_out_by)]),
    )
