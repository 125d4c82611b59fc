"""The convolutional reducer."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, to_unit
from ..features import LazyCubes, keep
from ..labels import encode_groups, encode_labels, hold_out
from ..networks import (
    Batches,
    HoldsNetwork,
    ReducerNetwork,
    choose_device,
    in_batches,
    initialise,
    make_rng,
    train,
)
from ..parameters import check_choice, check_number
from ._architectures import ARCHITECTURES, Architecture, Features, batches_of
from ._base import Reducer


class ConvReducer(HoldsNetwork, Reducer):
    """Reduce cubes to a few features, with two convolutions learned from the labels.

    Parameters
    ----------
    n_components : int, default=100
        The number of features.
    architecture : {"compact", "paper"}, default="compact"
        "paper" is Imani's network: convolutions of 16 and 32 maps, and a dense layer on
        all their pixels. "compact" pools the same convolutions, joins them with
        statistics of the cube, and solves the dense layer in closed form.
    epochs, batch_size, learning_rate : optional
        By default 100, 128 and 0.001 for "paper", and 5, 32 and 0.005 for "compact".
    validation_fraction : float, optional
        The share of images that is scored after each epoch instead of trained on. By
        default 0.1 for "paper" or with `patience`, and otherwise none.
    patience : int, optional
        Stop after so many epochs without a new lowest validation loss, and keep the
        weights that had it.
    device : str, default="auto"
        Where to train: "cpu", "cuda", or "auto" for CUDA if there is one. The fitted
        network always lives on the CPU.
    verbose : bool, default=False
        Show progress on standard error.
    random_state : int or RandomState, optional

    Attributes
    ----------
    network_ : torch.nn.Module
    history_ : dict
        Each epoch's ``"loss"`` and ``"validation_loss"``.
    validation_indices_ : ndarray
        The training images that formed the validation share.
    grouped_ : bool
        Whether `fit` was given `groups`, so that its inner splits kept patients whole.

    References
    ----------
    Imani, Biomedical Signal Processing and Control 68, 102602, 2021.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        n_components: int = 100,
        architecture: str = "compact",
        *,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        validation_fraction: float | None = None,
        patience: int | None = None,
        device: str = "auto",
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.architecture = architecture
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.device = device
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train the network.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, maps)
        y : array of shape (n,)
            Labels of any type.
        groups : array of shape (n,), optional
            Each image's patient.
        """
        self._fit(X, y, groups)
        return self

    def fit_transform(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Array:
        """Fit, and return what `transform` would, without reading the cubes again."""
        return self._fit(X, y, groups).plain

    def fit_held_out(
        self, X: ArrayLike | LazyCubes, y: ArrayLike, groups: ArrayLike | None = None
    ) -> tuple[Array, Array]:
        """Fit, and return the training images' features for a classifier to learn from.

        The features of an image whose label the reducer has seen look too easy.

        Returns
        -------
        features : ndarray of shape (n, n_components)
        unseen : bool ndarray of shape (n,)
            The rows that were computed as a new image's would be: all for "compact",
            whose members each leave out some patients, and the validation share for
            "paper".
        """
        return self._fit(X, y, groups)[1:]

    def _fit(
        self, X: ArrayLike | LazyCubes, y: ArrayLike | None, groups: ArrayLike | None
    ) -> Features:
        architecture, (epochs, batch_size, learning_rate, share) = self._settings()
        device = choose_device(self.device)
        self.__dict__.pop("network_", None)  # A failed refit must not look fitted.
        cubes = self._training_cubes(X)
        self.classes_, targets = encode_labels(y, len(cubes))
        self.grouped_ = groups is not None
        patients = encode_groups(groups, len(cubes))
        rng = make_rng(self.random_state)
        held = hold_out(targets, patients, share, rng)
        if self.patience is not None and not held.any():
            raise ValueError(
                "patience needs a validation share, but validation_fraction is 0 or "
                "there are too few patients to spare one."
            )
        self.validation_indices_ = np.flatnonzero(held)

        network = self._empty_network()
        with architecture.threads(), keep(cubes, architecture.inputs) as inputs:
            initialise(network, rng)
            plan = architecture(targets, patients, held, rng)
            _learn_levels(
                network, chain.from_iterable(batches_of(inputs, plan.training, 8))
            )
            network.to(device).to(memory_format=torch.channels_last)
            loss_targets, objective, orders = plan.schedule(
                network, epochs, batch_size, learning_rate
            )
            self.history_ = train(
                network,
                Batches(inputs, loss_targets, device),
                [objective],
                orders=orders,
                batch_size=batch_size,
                validation=self.validation_indices_,
                patience=self.patience,
                verbose=self.verbose,
            )
            del objective  # The optimiser's state is twice the size of the network.
            result = plan.finish(network.cpu(), inputs)
        self.network_ = network
        return result

    def transform(self, X: ArrayLike | LazyCubes) -> Array:
        """Return the features, as float32 of shape (n, n_components)."""
        check_is_fitted(self)
        return self._apply(self.network_.features, X).numpy()

    def feature_maps(self, X: ArrayLike) -> Array:
        """Return the second convolution's maps, as (n, height, width, maps).

        There are 32 for "paper", and 32 for each of the four members of "compact".
        """
        check_is_fitted(self)
        return self._apply(self.network_.maps, X).permute(0, 2, 3, 1).numpy()

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters."""
        self._settings()
        choose_device(self.device)

    def _settings(self) -> tuple[type[Architecture], list[Any]]:
        check_choice("architecture", self.architecture, ARCHITECTURES)
        check_number("n_components", self.n_components, whole=True)
        architecture = ARCHITECTURES[self.architecture]
        limits: dict[str, dict[str, Any]] = {
            "epochs": {"whole": True},
            "batch_size": {"whole": True},
            "learning_rate": {},
            "validation_fraction": {"zero": True, "most": 0.9},
        }
        defaults = {name: getattr(architecture, name) for name in limits}
        if self.patience is not None:
            check_number("patience", self.patience, whole=True)
            defaults["validation_fraction"] = 0.1
        values = []
        for name, default in defaults.items():
            values.append(
                default if getattr(self, name) is None else getattr(self, name)
            )
            check_number(name, values[-1], **limits[name])
        return architecture, values

    def _build_network(self) -> ReducerNetwork:
        build = ARCHITECTURES[self.architecture].network
        return build(self.cube_shape_, self.n_components, len(self.classes_))

    def _apply(
        self, function: Callable[..., Any], X: ArrayLike | LazyCubes
    ) -> torch.Tensor:
        cubes, architecture = self._new_cubes(X), ARCHITECTURES[self.architecture]
        step = architecture.prediction_batch
        starts = range(0, len(cubes), step)
        batches = (architecture.inputs(cubes[i : i + step]) for i in starts)
        with architecture.threads():
            return in_batches(function, batches, len(cubes))

    @property
    def _n_features_out(self) -> int:
        return self.network_.reduce.out_features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _learn_levels(network: ReducerNetwork, inputs: Iterable[Array]) -> None:
    """Set each map's mean and spread over `inputs`, reading one image at a time."""
    moments = [(unit.mean((0, 1)), unit.var((0, 1))) for unit in map(to_unit, inputs)]
    means, variances = np.array(moments, float).transpose(1, 0, 2)
    spread = np.sqrt(variances.mean(axis=0) + means.var(axis=0))
    network.mean[:, 0, 0] = torch.tensor(means.mean(axis=0))
    # A map that is flat in training must not explode when a new image stirs it.
    network.scale[:, 0, 0] = torch.tensor(np.maximum(spread, 0.01 * spread.max() or 1))
