"""How each of the reducer's architectures is fed, built and trained."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..arrays import Array, peak
from ..features import LazyCubes
from ..labels import assign_folds
from ..networks import (
    CompactNetwork,
    Objective,
    PaperNetwork,
    ReducerNetwork,
    one_thread,
    to_tensor,
)
from ._blocks import SIDE, condense
from ._projection import solve_layer

CPU = torch.device("cpu")
Schedule = tuple[Array, Objective, list[Array]]


def in_batches(
    function: Callable[[Tensor], Tensor], inputs: Array, size: int
) -> Tensor:
    """Apply a network's `function` on the CPU, without gradients."""
    starts = range(0, len(inputs), size)
    with torch.no_grad():
        return torch.cat(
            [function(to_tensor(inputs[i : i + size], CPU)) for i in starts]
        )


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
        return nullcontext()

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
    def finish(self, network: Any, inputs: Array) -> tuple[Array, Array]:
        """Complete the network, and return as `ConvReducer.fit_held_out` does."""


class Paper(Architecture):
    """Imani's network and training."""

    epochs, batch_size, learning_rate, validation_fraction = 100, 128, 0.001, 0.1
    prediction_batch = 16
    network = staticmethod(PaperNetwork)

    @staticmethod
    def inputs(cubes: LazyCubes) -> Array:
        return cubes.whole()

    def schedule(
        self, network: Any, epochs: int, batch_size: int, learning_rate: float
    ) -> Schedule:
        optimizer = torch.optim.Adam(
            network.parameters(), learning_rate, weight_decay=0.0001, fused=True
        )
        orders = [self.rng.permutation(self.training)] * epochs  # Shuffled only once.
        objective = Objective(lambda x, y: cross_entropy(network(x), y), optimizer)
        return self.targets, objective, orders

    def finish(self, network: Any, inputs: Array) -> tuple[Array, Array]:
        features = in_batches(network.features, inputs, self.prediction_batch)
        return features.numpy(), self.held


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
        self.folds = assign_folds(self.targets, self.groups, 2 * n_members, self.rng)
        skipped = self.folds[:, None] % n_members == np.arange(n_members)
        skipped &= (self.folds >= 0)[:, None] & ~self.held[:, None]
        targets = np.where(skipped, -1, self.targets[:, None])
        device = network.mean.device
        weight = torch.tensor(
            1 / np.bincount(self.targets), dtype=torch.float, device=device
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

    def finish(self, network: Any, inputs: Array) -> tuple[Array, Array]:
        network.brightest.fill_(peak(inputs[..., 0]) or 1)
        description = in_batches(network.describe, inputs, self.prediction_batch)
        spread, centre = torch.std_mean(description, dim=0)
        network.centre.copy_(centre)
        network.spread.copy_(spread + 1e-3)  # What never varies must stay quiet.
        scores = network.to_scores(description).numpy()
        seed = int(self.rng.integers(2**31))
        features = solve_layer(network, scores, self.targets, self.folds, seed)
        return features, np.ones(len(inputs), bool)


ARCHITECTURES: dict[str, type[Architecture]] = {"compact": Compact, "paper": Paper}
