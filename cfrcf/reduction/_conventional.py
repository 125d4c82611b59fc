"""Reductions that learn nothing from the labels."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, to_unit
from ..features import LazyCubes
from ..memory import check_fits
from ._base import Reducer


class FirstComponent(Reducer):
    """Reduce each cube to the image of its first principal component, flattened.

    Every pixel of every training cube is a sample, and the maps are its variables.
    Integer cubes are put on the scale 0..1 first.

    Attributes
    ----------
    mean_ : ndarray of shape (maps,)
    component_ : ndarray of shape (maps,)
        Of unit length, with its largest weight positive.

    Examples
    --------
    >>> cubes = np.array([[[[0.0, 0.0], [0.6, 0.8]]]])
    >>> FirstComponent().fit_transform(cubes)
    array([[-0.5,  0.5]], dtype=float32)
    """

    def fit(self, X: ArrayLike | LazyCubes, y: ArrayLike | None = None) -> Self:
        """Find the component.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, maps)
        y : ignored
        """
        cubes = self._training_cubes(X)
        n_maps = self.cube_shape_[-1]
        sums, products = np.zeros(n_maps), np.zeros((n_maps, n_maps))
        for maps in _flat_maps(cubes):
            precise = maps.astype(float)  # The covariance is a small difference.
            sums += precise.sum(axis=1)
            products += precise @ precise.T
        n_pixels = len(cubes) * self._n_features_out
        mean = sums / n_pixels
        component = np.linalg.eigh(products / n_pixels - np.outer(mean, mean))[1][:, -1]
        component *= np.sign(component[np.abs(component).argmax()])
        self.mean_, self.component_ = np.array([mean, component], np.float32)
        return self

    def transform(self, X: ArrayLike | LazyCubes) -> Array:
        """Return float32 of shape (n, height * width), row after row."""
        cubes = self._new_cubes(X)
        rows = _empty_rows(len(cubes), self._n_features_out)
        for row, maps in zip(rows, _flat_maps(cubes), strict=True):
            np.matmul(self.component_, maps, out=row)
        rows -= self.component_ @ self.mean_
        return rows

    @property
    def _n_features_out(self) -> int:
        return math.prod(self.cube_shape_[:2])


class WholeCube(Reducer):
    """Flatten each cube, so that every value is a feature.

    Integer cubes are put on the scale 0..1.

    Examples
    --------
    >>> WholeCube().fit_transform(np.array([[[[0, 255], [51, 0]]]], np.uint8))
    array([[0. , 0.2, 1. , 0. ]], dtype=float32)
    """

    def fit(self, X: ArrayLike | LazyCubes, y: ArrayLike | None = None) -> Self:
        """Note the cubes' shape.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, maps)
        y : ignored
        """
        self._training_cubes(X)
        return self

    def transform(self, X: ArrayLike | LazyCubes) -> Array:
        """Return float32 of shape (n, maps * height * width), map after map."""
        cubes = self._new_cubes(X)
        rows = _empty_rows(len(cubes), self._n_features_out)
        for row, maps in zip(rows, _flat_maps(cubes), strict=True):
            row[:] = maps.ravel()
        return rows

    @property
    def _n_features_out(self) -> int:
        return math.prod(self.cube_shape_)


def _empty_rows(n: int, width: int) -> Array:
    check_fits(
        4 * n * width,
        f"{n:,} rows of {width:,} features",
        "Use CFRCFClassifier with its default reducer, which keeps 100 features an "
        "image, or fewer or smaller images",
    )
    return np.empty((n, width), np.float32)


def _flat_maps(cubes: LazyCubes) -> Iterator[Array]:
    """Yield each cube as float32 (maps, pixels), building only a few at a time."""
    for slab in cubes.slabs():
        for cube in slab.whole():
            maps = np.ascontiguousarray(cube.transpose(2, 0, 1))
            yield to_unit(maps).reshape(len(maps), -1)
