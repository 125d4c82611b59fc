"""How a whole network is fitted and asked."""

from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim.swa_utils import update_bn

from ..arrays import Array
from ..features import LazyCubes, keep
from ..labels import encode_labels
from ..networks import (
    Batches,
    HoldsNetwork,
    Objective,
    choose_device,
    in_batches,
    initialise,
    make_rng,
    shuffled,
    train,
)
from ..parallel import within_share
from ..parameters import check_choice, check_number
from ..reduction import Reducer

_BATCH_PIXELS = 2**18
_NORM_BATCHES = 12


class NetworkReducer(HoldsNetwork, Reducer):
    """A reducer whose features come from a network."""

    def _apply(self, network: nn.Module, X: Any) -> Tensor:
        """Run `network` on a few images at a time, and return the result on the CPU."""
        cubes, device = self._new_cubes(X), next(network.parameters()).device
        step = max(1, _BATCH_PIXELS // (self.cube_shape_[0] * self.cube_shape_[1]))
        batches = (cubes[i : i + step].whole() for i in range(0, len(cubes), step))
        with within_share():
            return in_batches(network, batches, len(cubes), device)


class NetworkClassifier(ClassifierMixin, NetworkReducer):
    """A network that learns from images or cubes of one size, and then labels them."""

    epochs: int
    batch_size: int
    learning_rate: float
    class_weight: str | None
    device: str
    verbose: bool
    random_state: Any

    def _optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), self.learning_rate, fused=True)

    def _rate(self, epoch: int) -> float:
        """Return the share of the learning rate that an epoch uses."""
        return 1 if 3 * epoch < 2 * self.epochs else 0.1

    def _orders(self, n_images: int, rng: np.random.Generator) -> list[Array]:
        return shuffled(n_images, self.epochs, self.batch_size, rng)

    def _losses(self, logits: Tensor, targets: Tensor) -> Tensor:
        return cross_entropy(logits, targets, reduction="none")

    def _scores(self, logits: Tensor) -> Tensor:
        """Return the logarithms of the probabilities, but for a constant."""
        return logits

    def _start(self, rng: np.random.Generator) -> nn.Module:
        network = self._empty_network()
        initialise(network, rng)
        return network

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters."""
        check_number("epochs", self.epochs, whole=True)
        check_number("batch_size", self.batch_size, whole=True)
        check_number("learning_rate", self.learning_rate)
        if self.class_weight is not None:
            check_choice("class_weight", self.class_weight, ["balanced"])
        choose_device(self.device)

    def fit(self, X: ArrayLike | LazyCubes, y: ArrayLike) -> Self:
        """Train the network.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, channels)
        y : array of shape (n,)
            Labels of any type.
        """
        self.check_setup()
        self.__dict__.pop("network_", None)  # A failed refit must not look fitted.
        cubes = self._training_cubes(X)
        self.classes_, targets = encode_labels(y, len(cubes))
        device, rng = choose_device(self.device), make_rng(self.random_state)
        network = self._start(rng).to(device).to(memory_format=torch.channels_last)
        orders = self._orders(len(cubes), rng)
        objective = self._objective(network, targets, len(orders[0]), device)
        with within_share(), keep(cubes) as inputs:
            data = Batches(inputs, targets, device)
            self.history_ = train(
                network,
                data,
                [objective],
                orders=orders,
                batch_size=self.batch_size,
                cpu_bfloat16=True,
                verbose=self.verbose,
            )
            # After few steps, the running averages still lag far behind the weights.
            sample = orders[0][: _NORM_BATCHES * self.batch_size]
            update_bn(data.split(sample, self.batch_size), network)
        self.network_ = network.cpu()
        return self

    def _objective(
        self, network: nn.Module, targets: Array, epoch_size: int, device: torch.device
    ) -> Objective:
        by_class = compute_class_weight(
            self.class_weight, classes=np.unique(targets), y=targets
        )
        weights = torch.tensor(by_class, dtype=torch.float, device=device)
        optimizer, n_steps = self._optimizer(network), -(-epoch_size // self.batch_size)
        return Objective(
            lambda x, y: (self._losses(network(x).float(), y) * weights[y]).mean(),
            optimizer,
            torch.optim.lr_scheduler.LambdaLR(
                optimizer, lambda step: self._rate(step // n_steps)
            ),
        )

    def transform(self, X: ArrayLike | LazyCubes) -> Array:
        """Return what the last layer is given, as float32 (n, features)."""
        check_is_fitted(self)
        return self._apply(self.network_.features, X).numpy()

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the network's own probabilities, which are not calibrated."""
        check_is_fitted(self)
        logits = self._apply(self.network_, X).double()
        return self._scores(logits).softmax(dim=1).numpy()

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    @property
    def _n_features_out(self) -> int:
        return self.network_.classify.in_features
