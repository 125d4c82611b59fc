"""How each of the reducer's architectures is fed, built and trained."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..arrays import Array, Stack, peak
from ..features import LazyCubes
from ..labels import assign_folds
from ..networks import (
    CompactNetwork,
    Objective,
    PaperNetwork,
    ReducerNetwork,
    in_batches,
    one_thread,
)
from ..parallel import within_share
from ._blocks import SIDE, condense
from ._projection import solve_layer

Schedule = tuple[Array, Objective, list[Array]]


class Features(NamedTuple):
    """The training images' features."""

    plain: Array  # As `transform` gives them.
    held_out: Array  # These two as `ConvReducer.fit_held_out` returns them.
    unseen: Array


def batches_of(inputs: Stack, rows: Array, size: int) -> Iterator[Array]:
    """Yield these rows of `inputs`, `size` at a time."""
    return (inputs[rows[start : start + size]] for start in range(0, len(rows), size))


class Architecture(ABC):
    """One fit's plan: `held` marks the validation share."""

    epochs: int
    batch_size: int
    learning_rate: float
    validation_fraction: float
    prediction_batch: int

    def __init__(
        self, targets: Array, groups: Array, held: Array, rng: np.random.Generator
    ) -> None:
        self.targets, self.groups, self.held, self.rng = targets, groups, held, rng
        self.training = np.flatnonzero(~held)

    @staticmethod
    def threads() -> AbstractContextManager[Any]:
        """Return the context that the network runs in."""
        return within_share()

    @staticmethod
    @abstractmethod
    def inputs(cubes: LazyCubes) -> Array:
        """Return what the network takes."""

    @staticmethod
    @abstractmethod
    def network(
        shape: tuple[int, ...], n_components: int, n_classes: int
    ) -> ReducerNetwork:
        """Build the network for cubes of this shape."""

    @abstractmethod
    def schedule(
        self, network: Any, epochs: int, batch_size: int, learning_rate: float
    ) -> Schedule:
        """Return the loss's targets, the objective, and each epoch's samples."""

    @abstractmethod
    def finish(self, network: Any, inputs: Stack) -> Features:
        """Complete the network."""

    def _apply(
        self, function: Callable[[Tensor], Tensor], inputs: Stack, rows: Array
    ) -> Tensor:
        batches = batches_of(inputs, rows, self.prediction_batch)
        return in_batches(function, batches, len(rows))


class Paper(Architecture):
    """Imani's network and training."""

    epochs, batch_size, learning_rate, validation_fraction = 100, 128, 0.001, 0.1
    prediction_batch = 16
    network = staticmethod(PaperNetwork)
    # The very function, by which `keep` knows that an array needs no copy.
    inputs = staticmethod(LazyCubes.whole)  # type: ignore[assignment]

    def schedule(
        self, network: Any, epochs: int, batch_size: int, learning_rate: float
    ) -> Schedule:
        optimizer = torch.optim.Adam(
            network.parameters(), learning_rate, weight_decay=0.0001, fused=True
        )
        orders = [self.rng.permutation(self.training)] * epochs  # Shuffled only once.
        objective = Objective(lambda x, y: cross_entropy(network(x), y), optimizer)
        return self.targets, objective, orders

    def finish(self, network: Any, inputs: Stack) -> Features:
        features = self._apply(network.features, inputs, np.arange(len(inputs))).numpy()
        return Features(features, features, self.held)


class Compact(Architecture):
    """Small members trained on crops of the condensed cube, and a closed-form layer."""

    epochs, batch_size, learning_rate, validation_fraction = 5, 32, 0.005, 0.0
    prediction_batch = 64
    crop, jitter = 24, 0.6
    inputs = staticmethod(condense)
    threads = staticmethod(one_thread)

    @staticmethod
    def network(
        shape: tuple[int, ...], n_components: int, n_classes: int
    ) -> ReducerNetwork:
        return CompactNetwork(shape[-1], n_components, n_classes)

    def schedule(
        self, network: Any, epochs: int, batch_size: int, learning_rate: float
    ) -> Schedule:
        # Two folds to a member: the last layer can afford to leave out less at a time.
        n_members = network.n_members
        learned = self.targets[self.training]
        patients = self.groups[self.training]
        self.folds = assign_folds(learned, patients, 2 * n_members, self.rng)
        targets = self.targets[:, None].repeat(n_members, axis=1)
        left_out = self.folds >= 0
        targets[self.training[left_out], self.folds[left_out] % n_members] = -1
        device = network.mean.device
        weight = torch.tensor(
            1 / np.bincount(learned), dtype=torch.float, device=device
        )

        def augment(blocks: Tensor) -> Tensor:
            top, left = self.rng.integers(SIDE - self.crop + 1, size=2)
            noise = self.rng.normal(0, self.jitter, (*blocks.shape[:2], 1, 1))
            offsets = (
                torch.tensor(noise, dtype=torch.float, device=device) * network.scale
            )
            return blocks[..., top : top + self.crop, left : left + self.crop] + offsets

        def loss(blocks: Tensor, y: Tensor) -> Tensor:
            logits = network(augment(blocks) if network.training else blocks)
            return cross_entropy(logits, y, weight, ignore_index=-1)

        optimizer = torch.optim.AdamW(
            network.parameters(), learning_rate, weight_decay=0.05, fused=True
        )
        n_steps = epochs * -(-len(self.training) // batch_size)
        cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, n_steps)
        orders = [self.rng.permutation(self.training) for _ in range(epochs)]
        return targets, Objective(loss, optimizer, cosine), orders

    def finish(self, network: Any, inputs: Stack) -> Features:
        rows, held = self.training, np.flatnonzero(self.held)
        batches = batches_of(inputs, rows, self.prediction_batch)
        network.brightest.fill_(max(peak(batch[..., 0]) for batch in batches) or 1)
        description = self._apply(network.describe, inputs, rows)
        spread, centre = torch.std_mean(description, dim=0)
        network.centre.copy_(centre)
        network.spread.copy_(spread + 1e-3)  # What never varies must stay quiet.
        scores = network.to_scores(description).numpy()
        seed = int(self.rng.integers(2**31))
        solved = solve_layer(network, scores, self.targets[rows], self.folds, seed)
        features = np.empty((2, len(inputs), network.reduce.out_features), np.float32)
        features[:, rows] = solved
        if len(held):
            features[:, held] = self._apply(network.features, inputs, held).numpy()
        return Features(features[0], features[1], np.ones(len(inputs), bool))


ARCHITECTURES: dict[str, type[Architecture]] = {"compact": Compact, "paper": Paper}
