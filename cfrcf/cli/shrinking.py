"""Read a data set once, keeping only what the models and the audit will look at."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .data_options import Data

if TYPE_CHECKING:
    from ..datasets import Dataset


class Reader:
    """Makes a sketch of each image, and a copy at each size that a model takes.

    Resizing one copy again would not give what a model makes of the file itself.
    """

    def __init__(self, models: Mapping[str, Any]) -> None:
        from ..model_inputs import reading_of

        ways = list(map(reading_of, models.values()))
        # The models', not the option's, since --set can give one too.
        self._window = ways[0].window
        self._ways = [way for n, way in enumerate(ways) if way not in ways[:n]]
        self._columns = dict(zip(models, map(self._ways.index, ways), strict=True))

    def load(self, data: Data) -> "Dataset":
        """Return a data set that holds all versions of each image, for `unpack`."""
        import numpy as np

        from ..evaluation import sketch

        makers = [*(way.shrink for way in self._ways), sketch]
        return replace(data, window=self._window).load(
            lambda image: np.fromiter((make(image) for make in makers), object)
        )

    def unpack(self, dataset: "Dataset") -> tuple["Dataset", dict[str, Any], Any]:
        """Return the first model's data set, each model's images, and the sketches."""
        from ..datasets.dataset import stack_images

        *stacks, sketches = map(stack_images, zip(*dataset.images, strict=True))
        by_model = {name: stacks[column] for name, column in self._columns.items()}
        return replace(dataset, images=stacks[0]), by_model, sketches
