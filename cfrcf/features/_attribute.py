"""Attribute profiles."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Array, white
from ..parameters import check_choice, check_numbers
from ..planewise import Cube, PlaneFilter
from ._attribute_kernels import area, diagonal, inertia, prune, variance
from ._differential import differentiate
from ._trees import float_trees, flooded_trees, higra_trees, tree_of_shapes

PAPER_ATTRIBUTES = {
    "area": (100, 500, 1000, 5000, 10000),
    "diagonal": (10, 25, 50, 75, 100),
}


def _std(parents: Array, image: Array) -> Array:
    return np.sqrt(variance(parents, image)) / white(image.dtype)


_MEASURES = {"area": area, "diagonal": diagonal, "std": _std, "inertia": inertia}


class AttributeProfile(Cube):
    """Per attribute: the image, and its thinning and thickening per threshold (EMAP).

    Regions are the 4-connected components of the image's max-tree (thinning) and
    min-tree (thickening). One stays when its attribute is at least the threshold. The
    cube keeps the input's dtype.

    ``std`` and ``inertia`` can be larger for a region than for one that contains it.
    They are filtered by the *direct* rule: each region is judged alone, and each pixel
    takes the level of the smallest region around it that stays.

    Parameters
    ----------
    attributes : dict of str to sequence of float, optional
        Thresholds for any of

        - ``"area"``: the number of pixels;
        - ``"diagonal"``: ``hypot(rows, columns)`` of the bounding box;
        - ``"std"``: the standard deviation of the grey levels, where white is 1;
        - ``"inertia"``: Hu's first moment, 0.16 for a disk and more for long shapes.

        By default area 100, 500, 1000, 5000, 10000 and diagonal 10, 25, 50, 75, 100.
    self_dual : bool, default=False
        Filter bright and dark regions together on the tree of shapes, which gives one
        map per threshold instead of two.
    differential : bool, default=False
        Give each filtered map as its absolute difference from that of the threshold
        before it, or from the image for the first threshold.
    builder : {"auto", "higra"}, default="auto"
        What builds the max- and min-trees. "auto" uses a faster builder of the same
        trees for images of at most 65,536 distinct values.
    n_jobs : int, optional
        Threads; -1 is one per core.

    References
    ----------
    Dalla Mura et al., IEEE Trans. Geosci. Remote Sens. 48(10), 2010.

    Examples
    --------
    >>> row = np.array([[[0, 7, 0, 5, 5, 0]]], dtype=np.uint8)
    >>> AttributeProfile({"area": [2]}).fit_transform(row)[0, 0].T.tolist()
    [[0, 7, 0, 5, 5, 0], [0, 0, 0, 5, 5, 0], [7, 7, 5, 5, 5, 5]]
    """

    def __init__(
        self,
        attributes: Mapping[str, Sequence[float]] | None = None,
        *,
        self_dual: bool = False,
        differential: bool = False,
        builder: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.attributes = attributes
        self.self_dual = self_dual
        self.differential = differential
        self.builder = builder
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        check_choice("builder", self.builder, ("auto", "higra"))
        attributes = PAPER_ATTRIBUTES if self.attributes is None else self.attributes
        if not isinstance(attributes, Mapping) or not attributes:
            raise ValueError(
                "attributes must map names to thresholds, as {'area': (100, 500)} "
                f"does, not {attributes!r}."
            )
        sides = ["self_dual"] if self.self_dual else ["thinning", "thickening"]
        suffix = "_difference" if self.differential else ""
        self.thresholds_ = {}
        names = []
        for name, thresholds in attributes.items():
            check_choice("Each key of attributes", name, _MEASURES)
            check_numbers(f"the {name} thresholds", thresholds, zero=True)
            self.thresholds_[name] = np.array(thresholds, np.float64)
            names += [f"{name}_image"] + [
                f"{name}_{side}_{threshold:.10g}{suffix}"
                for threshold in thresholds
                for side in sides
            ]
        return names

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        if dtype.kind != "f" and max(self.thresholds_.get("std", [0])) > 0.5:
            warnings.warn(
                "No region reaches a std above 0.5, since white is 1. Divide grey "
                f"levels of {dtype} by {white(dtype)}.",
                stacklevel=2,
            )
        if self.self_dual:
            build = tree_of_shapes
        elif self.builder == "higra":
            build = higra_trees
        elif dtype.kind == "f":
            build = float_trees
        else:
            build = flooded_trees
        bits = np.dtype(f"u{dtype.itemsize}")

        def filter_plane(plane: Array, maps: Array) -> None:
            trees = build(plane)
            rest = maps.reshape(len(maps), -1)
            for name, thresholds in self.thresholds_.items():
                n_maps = 1 + len(trees) * len(thresholds)
                profile, rest = rest[:n_maps], rest[n_maps:]
                profile[0] = plane.ravel()
                for side, (parents, levels) in enumerate(trees, start=1):
                    measures = _MEASURES[name](parents, plane)
                    levels, out = levels.view(bits), profile[side:].view(bits)
                    prune(parents, levels, measures, thresholds, len(trees), out)
                if self.differential:
                    differentiate(profile, len(trees))

        return filter_plane
