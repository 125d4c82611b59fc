"""The small network of Sharifrazi and others."""

from typing import Any

from torch import Tensor, nn
from torch.nn.functional import logsigmoid, one_hot

from ..networks import small_network
from ..parameters import check_choice
from ._base import NetworkClassifier


class SmallCNN(NetworkClassifier):
    """Three pooled convolutions and a dense layer, with an SVM or a sigmoid on top.

    Each class has one output, against the rest. `transform` gives the dense layer's
    64 features, so the network can also be a reducer.

    Parameters
    ----------
    head : {"svm", "sigmoid"}, default="svm"
        Learn by the hinge loss, or by binary cross-entropy.
    epochs : int, default=15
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

    References
    ----------
    Sharifrazi et al., "Fusion of convolution neural network, support vector machine
    and Sobel filter for accurate detection of COVID-19 patients using X-ray images",
    2021.
    """

    def __init__(
        self,
        head: str = "svm",
        *,
        epochs: int = 15,
        batch_size: int = 32,
        learning_rate: float = 0.001,
        class_weight: str | None = None,
        device: str = "auto",
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.head = head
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
        check_choice("head", self.head, ("svm", "sigmoid"))

    def _build_network(self) -> nn.Module:
        return small_network(self.cube_shape_, len(self.classes_))

    def _losses(self, logits: Tensor, targets: Tensor) -> Tensor:
        margins = logits * (2 * one_hot(targets, logits.shape[1]) - 1)
        losses = (1 - margins).relu() if self.head == "svm" else -logsigmoid(margins)
        return losses.mean(dim=1)

    def _scores(self, logits: Tensor) -> Tensor:
        return logsigmoid(logits)
