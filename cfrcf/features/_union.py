"""Several cubes as one."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, empty_cube, to_unit
from ..base import ImageTransformer
from ..lone_image import check_not_lone_image
from ..memory import check_cubes_fit

_BATCH_PIXELS = 2**18


class CubeUnion(ImageTransformer):
    """Stack several extractors' cubes along the channels.

    Cubes of one dtype keep it. Mixed ones all become float32, with integers scaled to
    0..1. As in `sklearn.pipeline.make_union`, a part is named by its class in lower
    case, so a search can set ``gaborcube__n_scales``.

    Parameters
    ----------
    extractors : sequence of transformers, or of (name, transformer) pairs
        Each turns images into cubes of one and the same height and width.

    Examples
    --------
    >>> from cfrcf import GaborCube, MorphologicalProfile
    >>> union = CubeUnion([MorphologicalProfile(), GaborCube()])
    >>> union.fit_transform(np.zeros((1, 20, 20), np.uint8)).shape
    (1, 20, 20, 23)
    """

    def __init__(self, extractors: Sequence[Any]) -> None:
        self.extractors = extractors

    def _named(self) -> dict[str, Any]:
        parts = self.extractors if isinstance(self.extractors, list | tuple) else []
        kinds = [type(part).__name__.lower() for part in parts]
        named = {}
        for index, (kind, part) in enumerate(zip(kinds, parts, strict=True)):
            if isinstance(part, tuple):
                named[part[0]] = part[1]
            elif kinds.count(kind) > 1:
                named[f"{kind}-{kinds[: index + 1].count(kind)}"] = part
            else:
                named[kind] = part
        return named

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters and, if `deep`, those of each part."""
        params = super().get_params(deep=False)
        for name, part in self._named().items() if deep else ():
            params[name] = part
            params |= {f"{name}__{k}": v for k, v in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, those of the parts too, or replace a part by its name."""
        self.extractors = params.pop("extractors", self.extractors)
        named = self._named()
        if unknown := {key.partition("__")[0] for key in params} - named.keys():
            raise ValueError(f"There is no part {unknown.pop()!r}, only {list(named)}.")
        if named.keys() & params:
            self.extractors = [(k, params.pop(k, part)) for k, part in named.items()]
        return super().set_params(**params)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit a copy of each extractor."""
        named = self._named()
        if (
            not named
            or len(named) < len(self.extractors)
            or not all(hasattr(part, "transform") for part in named.values())
        ):
            raise ValueError(
                "extractors must be a list of transformers with different names, "
                f"not {self.extractors!r}."
            )
        images = self._learn_channels(X)
        check_not_lone_image(X)
        self.extractors_ = {k: clone(part).fit(images, y) for k, part in named.items()}
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the stacked cubes, of shape (n, height, width, maps)."""
        images = self._match_channels(X)
        # In batches, so that the parts never exist in full beside the whole.
        step = max(2, _BATCH_PIXELS // images[0].size)
        for start in range(0, len(images), step):
            cubes = self._cubes(images[start : start + step])
            if start == 0:
                mixed = len({cube.dtype for cube in cubes}) > 1
                dtype = np.dtype(np.float32) if mixed else cubes[0].dtype
                sides, n_maps = cubes[0].shape[1:3], sum(c.shape[-1] for c in cubes)
                check_cubes_fit(len(images), math.prod(sides) * n_maps * dtype.itemsize)
                union = empty_cube((len(images), *sides), n_maps, dtype)
            rest = union[start : start + step]
            for cube in cubes:
                place, rest = rest[..., : cube.shape[-1]], rest[..., cube.shape[-1] :]
                if mixed:
                    to_unit(cube, out=place)
                else:
                    place[...] = cube
        return union

    def _cubes(self, images: Array) -> list[Array]:
        cubes = [part.transform(images) for part in self.extractors_.values()]
        cubes = [cube[..., None] if cube.ndim == 3 else cube for cube in cubes]
        shapes = [cube.shape for cube in cubes]
        if any(len(shape) != 4 or shape[:3] != shapes[0][:3] for shape in shapes):
            raise ValueError(
                "The extractors must give cubes (n, height, width, maps) of one height "
                f"and width, but their shapes are {shapes}."
            )
        return cubes

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Name every map. A name that two parts share gets the part's in front."""
        check_is_fitted(self)
        maps = [
            (part_name, name)
            for part_name, part in self.extractors_.items()
            for name in part.get_feature_names_out(input_features)
        ]
        names = [name for _, name in maps]
        unique = [
            name if names.count(name) == 1 else f"{k}__{name}" for k, name in maps
        ]
        return np.array(unique, dtype=object)
