"""The compact reducer network."""

import torch
from torch import Tensor, nn

from ._pooling import (
    MOST_COVARYING,
    N_BANDS,
    log_covariance,
    mean_and_spread,
    mean_by_band,
)
from ._reducer import ReducerNetwork

N_MEMBERS = 4
_CUBE_GRID, _MAP_GRID = 8, 4


class CompactNetwork(ReducerNetwork):
    """Pooled statistics of the cube and of its convolutions, and a layer on them.

    The convolutions are those of a few small members side by side, each of which learns
    from its own share of the patients. `forward` serves only to train them.
    """

    brightest: Tensor
    centre: Tensor
    spread: Tensor
    n_members = N_MEMBERS

    def __init__(self, n_maps: int, n_components: int, n_classes: int) -> None:
        super().__init__(n_maps, N_MEMBERS, stride=2, padding=1)
        n_covarying = min(n_maps, MOST_COVARYING)
        self.statistic_sizes = [
            *[n_maps * _CUBE_GRID**2] * 2,
            n_covarying * (n_covarying + 1) // 2,
            n_maps * N_BANDS,
        ]
        n_pooled = N_MEMBERS * 2 * 32 * _MAP_GRID**2
        n_values = sum(self.statistic_sizes) + n_pooled
        self.register_buffer("brightest", torch.empty(()))
        self.register_buffer("centre", torch.empty(n_values))
        self.register_buffer("spread", torch.empty(n_values))
        self.classify = nn.Conv1d(n_pooled, N_MEMBERS * n_classes, 1, groups=N_MEMBERS)
        self.reduce = nn.Linear(n_values, n_components).requires_grad_(False)

    def _pool_members(self, standard: Tensor) -> Tensor:
        pooled = mean_and_spread(self.convolutions(standard), _MAP_GRID)
        by_member = [values.unflatten(1, (N_MEMBERS, -1)) for values in pooled]
        return torch.cat(by_member, dim=2).flatten(1)

    def forward(self, blocks: Tensor) -> Tensor:
        """Return the logits, as (n, classes, members)."""
        logits = self.classify(self._pool_members(self.standardise(blocks))[..., None])
        return logits.view(len(blocks), N_MEMBERS, -1).mT

    def describe(self, blocks: Tensor) -> Tensor:
        """Return the cube's statistics, then each member's pooled maps."""
        # The first map of a profile is the image, of which the blocks hold the root.
        brightness = (blocks[:, 0] / self.brightest).square().clamp(max=1)
        standard = self.standardise(blocks)
        statistics = [
            *mean_and_spread(standard, _CUBE_GRID),
            log_covariance(standard),
            mean_by_band(standard, brightness),
        ]
        return torch.cat([*statistics, self._pool_members(standard)], dim=1)

    def to_scores(self, description: Tensor) -> Tensor:
        """Standardise each value in place, and rein in the outliers."""
        return description.sub_(self.centre).div_(self.spread).clamp_(-4, 4)

    def features(self, blocks: Tensor) -> Tensor:
        """Return the last layer's output."""
        return self.reduce(self.to_scores(self.describe(blocks)))
