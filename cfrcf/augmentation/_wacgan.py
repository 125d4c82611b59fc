"""The Wasserstein GAN with an auxiliary classifier."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..networks import discriminator
from ._gan import GAN

_PENALTY = 10


class EWACGAN(GAN):
    """Draw new images with one GAN that is told the class, for `Augmented`.

    Its critic has a Wasserstein output with a gradient penalty, and a classifier's
    outputs, which learn from the real images and hold the generator to its class.

    Parameters
    ----------
    n_copies : "balance" or int, default=1
        As in `DCGAN`.
    size : int, default=64
        The side that the GAN works at, a power of two. Its images are then resized.
    width : int, default=32
        The maps next to the image. Each deeper layer has twice as many.
    critic_steps : int, default=2
        How many batches the critic learns from for each of the generator's.
    epochs : int, default=200
    batch_size : int, default=16
    learning_rate : float, default=0.0005
    device : str, default="auto"
        Where to train: "cpu", "cuda", or "auto" for CUDA if there is one.
    verbose : bool, default=False
        Show progress on standard error.
    random_state : int or RandomState, optional
    """

    _is_conditional = True
    _betas = 0.5, 0.9

    def __init__(
        self,
        n_copies: int | str = 1,
        *,
        size: int = 64,
        width: int = 32,
        critic_steps: int = 2,
        epochs: int = 200,
        batch_size: int = 16,
        learning_rate: float = 0.0005,
        device: str = "auto",
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_copies = n_copies
        self.size = size
        self.width = width
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.device = device
        self.verbose = verbose
        self.random_state = random_state
        self.critic_steps = critic_steps

    def _build_critic(self) -> nn.Module:
        # Batch normalisation would make the penalty on one image depend on the others.
        n_outputs = 1 + len(self.classes_)
        shape = self.size, self.width, self._n_drawn
        return discriminator(*shape, n_outputs, normalise=False)

    def _critic_loss(
        self, critic: nn.Module, real: Tensor, fake: Tensor, targets: Tensor, rng: Any
    ) -> Tensor:
        of_real, of_fake = critic(torch.cat([real, fake])).float().chunk(2)
        shares = torch.rand(len(real), 1, 1, 1, generator=rng).to(real.device)
        between = torch.lerp(real, fake.float(), shares).requires_grad_()
        (slopes,) = torch.autograd.grad(
            critic(between)[:, 0].sum(), between, create_graph=True
        )
        penalty = (slopes.flatten(1).norm(dim=1) - 1).square()
        distance = of_real[:, 0] - of_fake[:, 0]
        misnamed = cross_entropy(of_real[:, 1:], targets)
        return (_PENALTY * penalty - distance).mean() + misnamed

    def _generator_loss(self, verdicts: Tensor, targets: Tensor) -> Tensor:
        verdicts = verdicts.float()
        return cross_entropy(verdicts[:, 1:], targets) - verdicts[:, 0].mean()
