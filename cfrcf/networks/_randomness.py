"""Starting weights and dropout that leave torch's global generator alone."""

from typing import Any

import numpy as np
import torch
from sklearn.utils import check_random_state
from torch import Tensor, nn


def make_rng(random_state: Any) -> np.random.Generator:
    """Return the generator for one fit."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def torch_generator(rng: np.random.Generator) -> torch.Generator:
    """Return a generator on the CPU, so that every device gets the same draws."""
    return torch.Generator().manual_seed(int(rng.integers(2**63)))


class Dropout(nn.Module):
    """Dropout by the generator that `initialise` gives it."""

    generator: torch.Generator | None = None

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, values: Tensor) -> Tensor:
        """Silence a share of the values in training, and keep their expected sum."""
        if not self.training:
            return values
        kept = torch.rand(values.shape, generator=self.generator) >= self.share
        return values * kept.to(values.device) / (1 - self.share)


def initialise(network: nn.Module, rng: np.random.Generator, gain: float = 1) -> None:
    """Give a network made on the meta device torch's usual start, drawn from `rng`.

    `gain` widens the weights of the convolutions.
    """
    generator = torch_generator(rng)
    network.to_empty(device="cpu")
    for layer in network.modules():
        if isinstance(layer, nn.Conv1d | nn.Conv2d | nn.Linear):
            bound = layer.weight[0].numel() ** -0.5
            wide = bound * (gain if isinstance(layer, nn.Conv2d) else 1)
            nn.init.uniform_(layer.weight, -wide, wide, generator)
            if layer.bias is not None:
                nn.init.uniform_(layer.bias, -bound, bound, generator)
        elif isinstance(layer, nn.ConvTranspose2d):
            nn.init.normal_(layer.weight, 0, 0.02, generator)  # As in DCGAN.
        elif isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()
        elif isinstance(layer, Dropout):
            layer.generator = generator
