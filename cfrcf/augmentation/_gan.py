"""What both GANs share: their training, sampling and place among the patients."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.validation import check_is_fitted
from torch import Tensor, nn

from ..arrays import Array, convert, peak, to_unit
from ..base import ImageEstimator
from ..labels import encode_labels
from ..networks import (
    Batches,
    Generator,
    HoldsNetwork,
    Objective,
    choose_device,
    initialise,
    make_rng,
    shuffled,
    torch_generator,
    train,
)
from ..parallel import within_share
from ..parameters import check_choice, check_number
from ..preprocessing import Resize

_SCARCE = 0.8  # Of the largest class. Closer to it, a class is not worth a GAN.
_SAMPLING_BATCH = 128


class GAN(HoldsNetwork, ImageEstimator):
    """Generators that learn from images of each class, and then draw new ones."""

    n_copies: int | str
    size: int
    width: int
    epochs: int
    batch_size: int
    learning_rate: float
    device: str
    verbose: bool
    random_state: Any

    _is_conditional: bool  # One generator for all classes, or one for each.
    _betas: tuple[float, float]
    critic_steps = 1

    @abstractmethod
    def _build_critic(self) -> nn.Module: ...

    @abstractmethod
    def _critic_loss(
        self, critic: nn.Module, real: Tensor, fake: Tensor, targets: Tensor, rng: Any
    ) -> Tensor: ...

    @abstractmethod
    def _generator_loss(self, verdicts: Tensor, targets: Tensor) -> Tensor: ...

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters."""
        if isinstance(self.n_copies, str):
            check_choice("n_copies", self.n_copies, ["balance"])
        else:
            check_number("n_copies", self.n_copies, whole=True)
        for name in "size", "width", "epochs", "batch_size", "critic_steps":
            check_number(name, getattr(self, name), whole=True)
        if self.size not in (8, 16, 32, 64, 128, 256):
            raise ValueError(
                f"size must be a power of two from 8 to 256, not {self.size}."
            )
        check_number("learning_rate", self.learning_rate)
        choose_device(self.device)

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn to draw every class.

        Parameters
        ----------
        X : array of shape (n, height, width[, channels]), or list of images or paths
        y : array of shape (n,), optional
            Leave it out if there is only one class, which is then called 0.
        """
        self.check_setup()
        self.__dict__.pop("network_", None)  # A failed refit must not look fitted.
        images = self._learn_channels(Resize(self.size).fit_transform(X))
        one_class = np.array([0]), np.zeros(len(images), int)
        self.classes_, targets = (
            one_class if y is None else encode_labels(y, len(images))
        )
        self.dtype_, self.white_ = images.dtype, peak(images) or 1.0
        signed = to_unit(images[..., : self._n_drawn]) * np.float32(2 / self.white_) - 1
        rng = make_rng(self.random_state)
        generators = self._empty_network()
        initialise(generators, rng)
        with within_share():
            for number, generator in enumerate(generators):
                own = (targets == number) | self._is_conditional
                self._train(generator, signed[own], targets[own] - number, rng)
        self.network_ = generators
        return self

    def _train(
        self, generator: Generator, images: Array, targets: Array, rng: Any
    ) -> None:
        with torch.device("meta"):
            critic = self._build_critic()
        initialise(critic, rng)
        device, randomness = choose_device(self.device), torch_generator(rng)
        players = nn.ModuleList([critic, generator])
        players.to(device).to(memory_format=torch.channels_last)

        def critic_loss(real: Tensor, targets: Tensor) -> Tensor:
            with torch.no_grad():
                fake = generator(targets, randomness)
            return self._critic_loss(critic, real, fake, targets, randomness)

        def generator_loss(real: Tensor, targets: Tensor) -> Tensor:
            return self._generator_loss(critic(generator(targets, randomness)), targets)

        critics, generators = (
            torch.optim.Adam(
                p.parameters(), self.learning_rate, self._betas, fused=True
            )
            for p in players
        )
        train(
            players,
            Batches(images, targets, device),
            [
                Objective(critic_loss, critics),
                Objective(generator_loss, generators, every=self.critic_steps),
            ],
            orders=shuffled(len(images), self.epochs, self.batch_size, rng),
            batch_size=self.batch_size,
            cpu_bfloat16=True,
            verbose=self.verbose,
        )
        generator.cpu()

    def sample(self, labels: ArrayLike, random_state: Any = None) -> Array:
        """Draw an image of each of `labels`, at `size` and in the fitted dtype."""
        check_is_fitted(self)
        index = {label: number for number, label in enumerate(self.classes_.tolist())}
        wanted = np.asarray(labels, object).ravel().tolist()
        if unknown := [label for label in wanted if label not in index]:
            raise ValueError(f"There is no class {unknown[0]!r}, only {list(index)}.")
        targets = np.array([index[label] for label in wanted], np.int64)
        randomness = torch_generator(make_rng(random_state))
        shape = len(targets), self.size, self.size, self.n_channels_in_
        images = np.empty(shape, self.dtype_)
        for number, generator in enumerate(self.network_):
            own = np.flatnonzero((targets == number) | self._is_conditional)
            for start in range(0, len(own), _SAMPLING_BATCH):
                rows = own[start : start + _SAMPLING_BATCH]
                with torch.no_grad():
                    signed = generator(torch.tensor(targets[rows] - number), randomness)
                unit = (signed.permute(0, 2, 3, 1).numpy() + 1) * (self.white_ / 2)
                images[rows] = convert(unit, self.dtype_)
        return images[..., 0] if self.n_channels_in_ == 1 else images

    def augment(
        self, images: Sequence[Array], labels: ArrayLike
    ) -> tuple[list[Array], Array]:
        """Fit, and return new images, each with the index of the nearest real one.

        That one is of the same class, and gives the new image its shape and its
        patient, so an image that the generator has learned by heart stays with its
        owner.
        """
        self.check_setup()
        targets = encode_labels(labels, len(images))[1]
        wanted = self._n_wanted(np.bincount(targets))
        if not wanted.any():
            return [], np.empty(0, int)
        used = np.flatnonzero((wanted[targets] > 0) | self._is_conditional)
        real = Resize(self.size).fit_transform([images[i] for i in used.tolist()])
        learned = np.unique(targets[used])
        self.fit(
            real, learned.searchsorted(targets[used]) if len(learned) > 1 else None
        )
        copies, sources = [], []
        for target in np.flatnonzero(wanted):
            names = learned.searchsorted([target] * wanted[target])
            drawn = self.sample(names, self.random_state)
            own = targets[used] == target
            nearest = pairwise_distances_argmin(_rows(drawn), _rows(real[own]))
            for image, source in zip(drawn, used[own][nearest].tolist(), strict=True):
                like_source = Resize(images[source].shape[:2]).fit([images[source]])
                copies.append(like_source.transform([image])[0])
                sources.append(source)
        return copies, np.array(sources)

    def _n_wanted(self, counts: Array) -> Array:
        if self.n_copies == "balance":
            return (counts.max() - counts) * (counts < _SCARCE * counts.max())
        return counts * int(self.n_copies)

    def _build_network(self) -> nn.Module:
        n_classes = len(self.classes_)
        sizes = [n_classes] if self._is_conditional else [1] * n_classes
        shape = self.size, self.width, self._n_drawn
        return nn.ModuleList(Generator(*shape, n) for n in sizes)

    @property
    def _n_drawn(self) -> int:
        """Return the networks' channels. A tint would give a drawn grey image away."""
        return 1 if self.grey_in_ else self.n_channels_in_


def _rows(images: Array) -> Array:
    return to_unit(images).reshape(len(images), -1)
