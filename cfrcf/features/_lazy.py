"""Cubes that are built only when they are needed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..arrays import Array, check_images, empty_stack
from ..compiled import for_each
from ..memory import check_cubes_fit
from ._union import CubeUnion

_CHUNK_PIXELS = 2**16  # So few images at a time that their cubes stay in the cache.
_CHUNKS_PER_SLAB = 16


@dataclass(frozen=True)
class LazyCubes:
    """Images and a fitted extractor, standing in for their far larger cubes.

    Without an extractor, the images are the cubes.
    """

    images: Array
    extractor: Any = None
    n_jobs: int | None = None

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, chosen: slice | Array) -> Self:
        return replace(self, images=self.images[chosen])

    def chunks(self) -> list[slice]:
        """Cut the images into one thread's portions."""
        return self._cut(1)

    def slabs(self) -> Iterator[Self]:
        """Yield so many images at a time that they occupy all threads, and no more."""
        return (self[slab] for slab in self._cut(_CHUNKS_PER_SLAB))

    def _cut(self, n_chunks: int) -> list[slice]:
        step = n_chunks * max(1, _CHUNK_PIXELS // math.prod(self.images.shape[1:3]))
        return [slice(start, start + step) for start in range(0, len(self), step)]

    def whole(self) -> Array:
        """Build the cubes, on `n_jobs` threads."""
        if self.extractor is None:
            return self.images
        if len(self.chunks()) < 2:
            return self._build()
        first, rest = self[:1]._build()[0], self[1:]
        check_cubes_fit(len(self), first.nbytes)
        cubes, chunks = empty_stack(len(self), first), rest.chunks()
        cubes[0] = first

        def fill(index: int) -> None:
            cubes[1:][chunks[index]] = rest[chunks[index]]._build()

        for_each(fill, len(chunks), self.n_jobs)
        return cubes

    def _build(self) -> Array:
        cubes = self.extractor.transform(self.images)
        if np.ndim(cubes) == 2:
            raise ValueError("The features are rows, but this reducer needs cubes.")
        return check_images(cubes)

    def parts(self) -> list[Self]:
        """Split a union into its extractors' cubes, which need not be stacked."""
        if not isinstance(self.extractor, CubeUnion):
            return [self]
        return [replace(self, extractor=e) for e in self.extractor.extractors_.values()]
