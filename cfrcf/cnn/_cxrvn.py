"""The Chest X-Ray COVID Network."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ..arrays import Array
from ..networks import cxrvn_network
from ..parameters import check_choice, check_number
from ._base import NetworkClassifier


class CXRVN(NetworkClassifier):
    """Four convolutions, three poolings and a single dense layer of classes.

    It is meant for grey images of 128 x 128 pixels, for which `transform` gives 1,024
    features, but takes any size and channels. The weight decay is 0.0003.

    Parameters
    ----------
    optimizer : {"sgd", "adam"}, default="sgd"
        SGD has a momentum of 0.8.
    max_steps : int or None, default=600
        Training ends after this many batches, if the epochs have not ended it.
    epochs : int, default=20
    batch_size : int, default=32
    learning_rate : float, default=0.01
        It falls to a fifth after every five epochs.
    class_weight : "balanced", optional
        Count every class the same in the loss, however rare.
    device : str, default="auto"
        Where to train: "cpu", "cuda", or "auto" for CUDA if there is one.
    verbose : bool, default=False
        Show progress on standard error.
    random_state : int or RandomState, optional

    References
    ----------
    "COVID-19: a new deep learning computer-aided model for classification", 2021.
    """

    def __init__(
        self,
        optimizer: str = "sgd",
        *,
        max_steps: int | None = 600,
        epochs: int = 20,
        batch_size: int = 32,
        learning_rate: float = 0.01,
        class_weight: str | None = None,
        device: str = "auto",
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.optimizer = optimizer
        self.max_steps = max_steps
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.class_weight = class_weight
        self.device = device
        self.verbose = verbose
        self.random_state = random_state

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters."""
        super().check_setup()
        check_choice("optimizer", self.optimizer, ("sgd", "adam"))
        if self.max_steps is not None:
            check_number("max_steps", self.max_steps, whole=True)

    def _build_network(self) -> nn.Module:
        return cxrvn_network(self.cube_shape_, len(self.classes_))

    def _optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        settings: dict[str, Any] = {"lr": self.learning_rate, "weight_decay": 0.0003}
        if self.optimizer == "sgd":
            return torch.optim.SGD(network.parameters(), momentum=0.8, **settings)
        return torch.optim.Adam(network.parameters(), **settings)

    def _rate(self, epoch: int) -> float:
        return 0.2 ** (epoch // 5)

    def _orders(self, n_images: int, rng: np.random.Generator) -> list[Array]:
        orders = super()._orders(n_images, rng)
        if self.max_steps is None:
            return orders
        per_epoch = -(-len(orders[0]) // self.batch_size)
        steps_left = range(self.max_steps, 0, -per_epoch)
        return [
            order[: left * self.batch_size]
            for order, left in zip(orders, steps_left, strict=False)
        ]
