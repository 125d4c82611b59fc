"""The two parts that make the whole method a plain convolutional network."""

from typing import Any, Self

from scipy.special import softmax
from sklearn.base import BaseEstimator

from ..arrays import Array
from ..planewise import Cube, PlaneFilter


class ImageAlone(Cube):
    """The cube whose only maps are the image's channels."""

    n_jobs = None

    def _prepare(self) -> list[str]:
        return ["image"]

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        def copy(plane: Array, maps: Array) -> None:
            maps[0] = plane

        return copy


class Softmax(BaseEstimator):
    """A network's own last layer, as the classifier of its features."""

    def adopt(self, layer: Any) -> Self:
        """Take the weights of a trained `torch.nn.Linear`."""
        self.weights_ = layer.weight.detach().numpy().astype(float)
        self.biases_ = layer.bias.detach().numpy().astype(float)
        return self

    def predict_proba(self, X: Array) -> Array:
        """Return each class's probability."""
        return softmax(X @ self.weights_.T + self.biases_, axis=1)
