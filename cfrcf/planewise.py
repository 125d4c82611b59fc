"""The frame that turns a filter of one grey plane into a cube transformer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .arrays import Array, equal_channel
from .base import ImageTransformer
from .compiled import for_each
from .lone_image import check_not_lone_image
from .memory import check_cubes_fit

# Called with a contiguous plane (height, width) and the array to write its maps into.
PlaneFilter = Callable[[Array, Array], None]


class Cube(ImageTransformer, ABC):
    """A transformer that filters each channel alone and stacks the maps."""

    n_jobs: int | None

    @abstractmethod
    def _prepare(self) -> list[str]:
        """Check the parameters, derive what they fix, and name one channel's maps."""

    @abstractmethod
    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        """Return the filter for planes of this shape and dtype."""

    def _map_layout(
        self, shape: tuple[int, ...], dtype: Any
    ) -> tuple[tuple[int, ...], DTypeLike]:
        """Return the shape and dtype of one map of such a plane."""
        return shape, dtype

    def _settings(self) -> str:
        return repr([value for key, value in vars(self).items() if key[-1] != "_"])

    def _derive(self) -> None:
        """Bring what the kernels index by, unchecked, in line with the parameters."""
        self.map_names_ = self._prepare()
        self.derived_from_ = self._settings()

    def __getstate__(self) -> dict[str, Any]:
        """Keep the parameters and the input's channels; the rest follows from them."""
        state = super().__getstate__().items()
        return {k: v for k, v in state if k[-1] != "_" or k.endswith("_in_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "n_channels_in_" in state:
            self._derive()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_channels_in_")

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check the parameters and note the number of channels.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, channels)
        y : ignored
        """
        self._derive()
        self._learn_channels(X)
        check_not_lone_image(X)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Build each image's cube.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, channels)
            uint8, uint16 or float images of any size.

        Returns
        -------
        ndarray of shape (n, height, width, maps)
            The first channel's maps, then the second's, and so on. Each map is
            contiguous in memory.
        """
        images = self._match_channels(X)
        if self.derived_from_ != self._settings():
            self._derive()
        n, height, width, channels = images.shape
        map_shape, dtype = self._map_layout((height, width), images.dtype)
        shape = channels, len(self.map_names_), *map_shape
        check_cubes_fit(n, math.prod(shape) * np.dtype(dtype).itemsize)
        maps = np.empty((n, *shape), dtype)
        filter_plane = self._plane_filter((height, width), images.dtype)
        twins = {}

        def fill(index: int) -> None:
            i, channel = divmod(index, channels)
            if channel and (twin := equal_channel(images[i], channel)) < channel:
                twins[i, channel] = twin
            else:
                # Always a copy, since a read-only array would compile a second kernel.
                filter_plane(images[i, :, :, channel].copy(), maps[i, channel])

        for_each(fill, n * channels, self.n_jobs)
        for (i, channel), twin in twins.items():
            maps[i, channel] = maps[i, twin]
        stacked = maps.reshape(n, -1, *map_shape)
        return stacked.transpose(0, *range(2, stacked.ndim), 1)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Name every map, such as ``ch0_opening_r2``.

        `input_features`, if given, names the channels in place of ``ch0``, ``ch1``...
        """
        channels = self._channel_names(input_features)
        names = [
            f"{channel}_{name}" for channel in channels for name in self.map_names_
        ]
        return np.array(names, dtype=object)
