"""ImageNet networks, fine-tuned or frozen."""

from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted
from torch import nn

from ..arrays import Array
from ..features import LazyCubes
from ..networks import (
    BACKBONES,
    Backbone,
    Weights,
    choose_device,
    initialise,
    load_weights,
    make_rng,
    with_head,
)
from ..parameters import check_choice, check_number
from ._base import NetworkClassifier, NetworkReducer

_SMALLEST = 64  # Below it, AlexNet has nothing left to pool.
_BRIGHTEST = 2  # Where white is 1. A filter's response may overshoot.
_HE_GAIN = 6**0.5  # Without it, a signal dies out in a random VGG.


class _OnBackbone(NetworkReducer):
    backbone: str
    weights: Weights

    def _check_backbone(self) -> None:
        check_choice("backbone", self.backbone, BACKBONES)
        with torch.device("meta"):
            backbone = Backbone(self.backbone, _SMALLEST)
        self._load(backbone.to_empty(device="cpu"))

    def _load(self, backbone: Backbone) -> None:
        if self.weights is not None:
            load_weights(backbone, self.backbone, self.weights)

    def _start(self, rng: np.random.Generator) -> Any:
        if self.n_channels_in_ not in (1, 3):
            raise ValueError(
                f"A backbone takes grey or RGB images, not {self.n_channels_in_} "
                "channels."
            )
        if self.peaks_[1] > _BRIGHTEST:
            raise ValueError(
                "A backbone takes float images on the scale 0..1, but these reach "
                f"{self.peaks_[1]:.4g}: divide by the value of white, or convert to "
                "uint8."
            )
        network = self._empty_network()
        initialise(network, rng, _HE_GAIN)
        self._load(getattr(network, "features", network))
        return network

    def __getstate__(self) -> dict[str, Any]:
        """Hold a path as text, which a model file can store."""
        return super().__getstate__() | {"weights": self.weights and str(self.weights)}


class FineTuned(_OnBackbone, NetworkClassifier):
    """An ImageNet network with a new last layer, all of it trained on the images.

    Needs the extra ``backbones``. Images are grey or RGB, and are taken at their own
    size, for which the networks expect 224. Half of the last layer's input is dropped
    in training.

    Parameters
    ----------
    backbone : str, default="densenet201"
        "alexnet", "googlenet", "vgg16", "vgg19", "shufflenet_v2_x1_0", "densenet121",
        "densenet201", "resnet18" or "resnet50".
    weights : str, path or None, default="imagenet"
        "torchvision" for its own ImageNet weights, a Hugging Face repository such as
        "timm/resnet18.tv_in1k", a ``.safetensors`` or ``.pth`` file, or None for a
        random start. "imagenet" is torchvision's weights, from the hub for ResNets and
        DenseNets. Weights that cannot be had are an error.
    epochs : int, default=45
    batch_size : int, default=32
    learning_rate : float, default=0.001
        Adam's. The last third of the epochs uses a tenth of it.
    class_weight : "balanced", optional
        Count every class the same in the loss, however rare.
    device : str, default="auto"
        Where to train: "cpu", "cuda", or "auto" for CUDA if there is one.
    verbose : bool, default=False
        Show progress on standard error.
    random_state : int or RandomState, optional
    """

    def __init__(
        self,
        backbone: str = "densenet201",
        weights: Weights = "imagenet",
        *,
        epochs: int = 45,
        batch_size: int = 32,
        learning_rate: float = 0.001,
        class_weight: str | None = None,
        device: str = "auto",
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.backbone = backbone
        self.weights = weights
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.class_weight = class_weight
        self.device = device
        self.verbose = verbose
        self.random_state = random_state

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters and weights."""
        super().check_setup()
        self._check_backbone()

    def _build_network(self) -> nn.Module:
        backbone = Backbone(self.backbone, _SMALLEST)
        return with_head(backbone, backbone.n_features, len(self.classes_), 0.5)


class FrozenBackbone(_OnBackbone):
    """The features that an ImageNet network gives its last layer. Nothing is learned.

    Needs the extra ``backbones``. The weights are fetched in `fit`, and are then part
    of the model.

    Parameters
    ----------
    backbone : str, default="resnet18"
    weights : str, path or None, default="imagenet"
        Both as in `FineTuned`.
    min_size : int, default=224
        Smaller images are enlarged to it, and always to at least 64.
    device : str, default="auto"
        Where to run: "cpu", "cuda", or "auto" for CUDA if there is one.
    random_state : int or RandomState, optional
        Draws the weights if there are none.
    """

    def __init__(
        self,
        backbone: str = "resnet18",
        weights: Weights = "imagenet",
        *,
        min_size: int = 224,
        device: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.backbone = backbone
        self.weights = weights
        self.min_size = min_size
        self.device = device
        self.random_state = random_state

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters and weights."""
        check_number("min_size", self.min_size, whole=True, most=4096)
        choose_device(self.device)
        self._check_backbone()

    def fit(self, X: ArrayLike | LazyCubes, y: ArrayLike | None = None) -> Self:
        """Load the weights, and note the images' size.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, 3)
        y : ignored
        """
        self.check_setup()
        self.__dict__.pop("network_", None)
        self._training_cubes(X)
        network = self._start(make_rng(self.random_state))
        self.network_ = network.to(memory_format=torch.channels_last).eval()
        return self

    def transform(self, X: ArrayLike | LazyCubes) -> Array:
        """Return the features, as float32 (n, features): 512 for ResNet-18."""
        check_is_fitted(self)
        # A model that was fitted on a GPU must still answer where there is none.
        device = self.device if torch.cuda.is_available() else "cpu"
        return self._apply(self.network_.to(choose_device(device)), X).numpy()

    def _build_network(self) -> nn.Module:
        return Backbone(self.backbone, max(self.min_size, _SMALLEST))

    @property
    def _n_features_out(self) -> int:
        return self.network_.n_features
