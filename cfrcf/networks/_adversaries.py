"""A GAN's two networks, in the layout of DCGAN."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

N_LATENT = 100


def _widths(size: int, width: int) -> list[int]:
    """Return the maps at half of `size`, at a quarter, and so on down to 4 pixels."""
    return [width * 2 ** min(level, 3) for level in range(size.bit_length() - 3)]


class Generator(nn.Module):
    """From noise and a class to an image on the scale -1..1."""

    def __init__(self, size: int, width: int, n_channels: int, n_classes: int) -> None:
        super().__init__()
        self.n_classes = n_classes
        widths = _widths(size, width)[::-1]
        layers: list[nn.Module] = []
        for before, after in pairwise([N_LATENT + n_classes, *widths]):
            stride, padding = (2, 1) if layers else (1, 0)
            layers += [
                nn.ConvTranspose2d(before, after, 4, stride, padding, bias=False),
                nn.BatchNorm2d(after),
                nn.ReLU(inplace=True),
            ]
        last = nn.ConvTranspose2d(width, n_channels, 4, 2, 1, bias=False)
        self.layers = nn.Sequential(*layers, last, nn.Tanh())

    def forward(self, targets: Tensor, randomness: torch.Generator) -> Tensor:
        """Draw one image for each class index in `targets`."""
        noise = torch.randn(len(targets), N_LATENT, generator=randomness)
        # Louder than one noise value, or the class is lost among a hundred.
        classes = one_hot(targets, self.n_classes) * (3 if self.n_classes > 1 else 0)
        code = torch.cat([noise.to(targets.device), classes], dim=1)
        return self.layers(code[..., None, None])


def discriminator(
    size: int, width: int, n_channels: int, n_outputs: int, normalise: bool
) -> nn.Module:
    """Return a network from an image to `n_outputs` logits."""
    widths = _widths(size, width)
    layers: list[nn.Module] = []
    for before, after in pairwise([n_channels, *widths]):
        norm = [nn.BatchNorm2d(after)] if normalise and layers else []
        layers += [nn.Conv2d(before, after, 4, 2, 1, bias=not norm), *norm]
        layers += [nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Conv2d(widths[-1], n_outputs, 4), nn.Flatten())
