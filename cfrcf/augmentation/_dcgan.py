"""The deep convolutional GAN."""

from typing import Any

from torch import Tensor, nn
from torch.nn.functional import softplus

from ..networks import discriminator
from ._gan import GAN


class DCGAN(GAN):
    """Draw new images with one deep convolutional GAN for each class, for `Augmented`.

    The defaults are those of Barshooi and Amirkhani.

    Parameters
    ----------
    n_copies : "balance" or int, default="balance"
        "balance" brings each class with under 80% of the largest one's images up to
        that many. A number adds so many for every real image, in every class.
    size : int, default=64
        The side that the GAN works at, a power of two. Its images are then resized.
    width : int, default=64
        The maps next to the image. Each deeper layer has twice as many.
    epochs : int, default=400
    batch_size : int, default=128
    learning_rate : float, default=0.0002
    device : str, default="auto"
        Where to train: "cpu", "cuda", or "auto" for CUDA if there is one.
    verbose : bool, default=False
        Show progress on standard error.
    random_state : int or RandomState, optional

    References
    ----------
    Barshooi and Amirkhani, "A novel data augmentation based on Gabor filter and
    convolutional deep learning for improving the classification of COVID-19 chest
    X-Ray images", 2022.
    """

    _is_conditional = False
    _betas = 0.5, 0.999

    def __init__(
        self,
        n_copies: int | str = "balance",
        *,
        size: int = 64,
        width: int = 64,
        epochs: int = 400,
        batch_size: int = 128,
        learning_rate: float = 0.0002,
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

    def _build_critic(self) -> nn.Module:
        return discriminator(self.size, self.width, self._n_drawn, 1, normalise=True)

    def _critic_loss(
        self, critic: nn.Module, real: Tensor, fake: Tensor, targets: Tensor, rng: Any
    ) -> Tensor:
        # Binary cross-entropy of the sigmoid, against 1 and against 0.
        return (softplus(-critic(real).float()) + softplus(critic(fake).float())).mean()

    def _generator_loss(self, verdicts: Tensor, targets: Tensor) -> Tensor:
        return softplus(-verdicts.float()).mean()
