"""Read a data set once, keeping only what the models and the audit will look at."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from .data_options import Data

if TYPE_CHECKING:
    from ..datasets import Dataset


def shrinker(size: Any) -> Callable[[Any], Any]:
    """Return the resizing that a model of this size begins with."""
    from ..preprocessing import shrink

    return (lambda image: image) if size is None else partial(shrink, size=size)


class Reader:
    """Makes a sketch of each image, and a copy at each size that a model takes.

    Resizing one copy again would not give what a model makes of the file itself.
    """

    def __init__(self, models: Mapping[str, Any]) -> None:
        from ..parts import size_and_window

        sizes, windows = zip(*map(size_and_window, models.values()), strict=True)
        # The models', not the option's, since --set can give one too.
        self._window = windows[0]
        self._sizes = [size for n, size in enumerate(sizes) if size not in sizes[:n]]
        self._columns = dict(zip(models, map(self._sizes.index, sizes), strict=True))

    def load(self, data: Data) -> "Dataset":
        """Return a data set that holds all versions of each image, for `unpack`."""
        import numpy as np

        from ..evaluation import sketch

        makers = [*map(shrinker, self._sizes), sketch]
        return replace(data, window=self._window).load(
            lambda image: np.fromiter((make(image) for make in makers), object)
        )

    def unpack(self, dataset: "Dataset") -> tuple["Dataset", dict[str, Any], Any]:
        """Return the first model's data set, each model's images, and the sketches."""
        from ..datasets.dataset import stack_images

        *stacks, sketches = map(stack_images, zip(*dataset.images, strict=True))
        by_model = {name: stacks[column] for name, column in self._columns.items()}
        return replace(dataset, images=stacks[0]), by_model, sketches
