"""The small networks that learn from scratch."""

import math
from collections import OrderedDict
from collections.abc import Sequence

from torch import nn

from ._randomness import Dropout


def with_head(
    features: nn.Module, n_features: int, n_classes: int, dropout: float = 0
) -> nn.Sequential:
    """Put a dense layer of classes behind a network, which becomes its `features`."""
    last = nn.Linear(n_features, n_classes)
    layers = {"features": features, "dropout": Dropout(dropout), "classify": last}
    return nn.Sequential(OrderedDict(layers))


def small_network(shape: tuple[int, ...], n_classes: int) -> nn.Module:
    """Three convolutions, each pooled by two, and a dense layer of 64."""
    blocks, n_values = _blocks(shape, [(16, 2, 2), (32, 2, 2), (64, 2, 2)])
    features = nn.Sequential(*blocks, nn.Linear(n_values, 64), nn.LeakyReLU(0.1))
    return with_head(features, 64, n_classes, dropout=0.25)


def cxrvn_network(shape: tuple[int, ...], n_classes: int) -> nn.Module:
    """Four convolutions and three overlapping poolings: 128 x 128 gives 1,024."""
    blocks, n_values = _blocks(shape, [(16, 5, 4), (32, 5, 4), (64, 1, 1), (64, 3, 2)])
    return with_head(nn.Sequential(*blocks), n_values, n_classes)


def _blocks(
    shape: tuple[int, ...], plan: Sequence[tuple[int, int, int]]
) -> tuple[list[nn.Module], int]:
    """Return the layers for (maps, pooling window, stride), and their output's size."""
    *sides, n_maps = shape
    layers: list[nn.Module] = []
    for width, window, stride in plan:
        layers += [
            nn.Conv2d(n_maps, width, 3, padding=1, bias=False),
            nn.BatchNorm2d(width),
        ]
        if stride > 1:
            margin = (window - 1) // 2
            layers += [nn.MaxPool2d(window, stride, margin, ceil_mode=not margin)]
        layers += [nn.ReLU()]  # After the pooling: the same values, and less work.
        sides, n_maps = [-(-side // stride) for side in sides], width
    return [*layers, nn.Flatten()], n_maps * math.prod(sides)
