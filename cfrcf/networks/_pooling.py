"""Statistics of maps (n, maps, height, width), each as rows (n, values)."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

MOST_COVARYING = 64
N_BANDS = 5


@lru_cache
def _windows(size: int, grid: int) -> np.ndarray:
    """Weights of overlapping Gaussian windows along one axis, as (grid, size)."""
    distances = (np.arange(size) + 0.5) * grid / size - np.arange(grid)[:, None] - 0.5
    weights = np.exp(-2 * distances**2)
    weights[weights < 1e-8] = 0  # Denormal numbers are slow.
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _pool(maps: Tensor, grid: int) -> Tensor:
    n, _, height, width = maps.shape
    down, across = (
        torch.from_numpy(_windows(size, grid)).to(maps.device)
        for size in (height, width)
    )
    rows = down.expand(n, -1, -1).bmm(maps.permute(0, 2, 3, 1).flatten(2))
    cells = across.expand(n * grid, -1, -1).bmm(rows.view(n * grid, width, -1))
    return cells.view(n, grid * grid, -1).mT.flatten(1)


def _pixels(maps: Tensor) -> Tensor:
    return maps.flatten(2).mT


def mean_and_spread(maps: Tensor, grid: int) -> tuple[Tensor, Tensor]:
    """Return each map's mean and standard deviation in each window, map after map.

    The windows are soft, so that a small shift of the image changes little.
    """
    mean = _pool(maps, grid)
    return mean, (_pool(maps * maps, grid) - mean * mean).clamp(min=1e-4).sqrt()


def log_covariance(maps: Tensor) -> Tensor:
    """Say which maps respond together, by the logarithm of their covariance matrix."""
    pixels, n_maps = _pixels(maps), min(maps.shape[1], MOST_COVARYING)
    if n_maps < maps.shape[1]:
        pixels = pixels[..., np.arange(n_maps) * maps.shape[1] // n_maps]
    centred = pixels - pixels.mean(dim=1, keepdim=True)
    # The floor goes in first: the solver fails on a matrix that is all but zero.
    floor = 0.01 * torch.eye(n_maps, device=maps.device)
    values, vectors = torch.linalg.eigh(centred.mT @ centred / pixels.shape[1] + floor)
    logarithm = vectors * values.clamp(min=0.01).log()[:, None] @ vectors.mT
    return logarithm[:, *torch.triu_indices(n_maps, n_maps)]


def mean_by_band(maps: Tensor, brightness: Tensor) -> Tensor:
    """Return each map's mean in each of a few bands of `brightness`, which spans 0..1.

    In a scan a band is roughly a tissue, wherever in the image that lies.
    """
    places = brightness.flatten(1)[:, None] * (N_BANDS - 1)
    bands = torch.arange(N_BANDS, device=maps.device)[:, None]
    shares = (1 - (places - bands).abs()).clamp(min=0) / places.shape[-1]
    # An empty band gives 0, the training set's mean.
    means = shares @ _pixels(maps) / (shares.sum(dim=2, keepdim=True) + 0.02)
    return means.flatten(1)
