"""Each image's cube, kept for the other splits and models of a comparison."""

import copy
import hashlib
import threading
from functools import partial
from types import SimpleNamespace
from typing import Any

import joblib
import numpy as np

from ..arrays import Array
from ..features import CubeUnion
from ..parallel import memory_share


class CubeStore:
    """Cubes by extractor and pixels, up to `capacity` bytes; the rest are rebuilt.

    The first cubes stay. Every split reads the images in one order, so evicting the
    oldest would drop each cube just before its next use.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity, self._n_bytes = capacity, 0
        self._cubes: dict[tuple[str, bytes], Array] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel empty: each worker keeps the cubes that it has built."""
        return CubeStore, (self._capacity,)

    def stand_in(self, extractor: Any) -> Any:
        """Return a fitted extractor's double, whose ``transform`` remembers."""
        if isinstance(extractor, CubeUnion):
            union = copy.copy(extractor)
            parts = extractor.extractors_.items()
            union.extractors_ = {name: self.stand_in(part) for name, part in parts}
            return union
        # The fitted state is in the key, so nothing learned crosses to another split.
        transform = partial(self._transform, extractor, joblib.hash(extractor, "sha1"))
        return SimpleNamespace(transform=transform)

    def _transform(self, extractor: Any, settings: str, images: Array) -> Array:
        keys = [(settings, _digest(image)) for image in images]
        cubes = {key: self._cubes[key] for key in keys if key in self._cubes}
        missing = [index for index, key in enumerate(keys) if key not in cubes]
        if missing:
            built = extractor.transform(images[missing])
            if not isinstance(built, np.ndarray):  # Such as a sparse matrix.
                return built
            for index, cube in zip(missing, built, strict=True):
                cubes[keys[index]] = cube
                self._keep(keys[index], cube)
            if len(missing) == len(keys):
                return built
        return np.stack([cubes[key] for key in keys])

    def _keep(self, key: tuple[str, bytes], cube: Array) -> None:
        capacity = min(self._capacity, memory_share() / 4)
        with self._lock:
            if key not in self._cubes and self._n_bytes + cube.nbytes <= capacity:
                self._n_bytes += cube.nbytes
                self._cubes[key] = cube.copy(order="K")


def _digest(image: Array) -> bytes:
    layout = repr((image.shape[:2], image.dtype.str)).encode()
    return hashlib.sha256(layout + image.tobytes()).digest()
