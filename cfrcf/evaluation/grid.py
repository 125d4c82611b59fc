"""Fit models on splits, here or on joblib's workers."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import joblib
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from ..model_inputs import read_files, reading_of
from ..parallel import Tasks
from ..scale import scale_is_settled
from ..settings import set_where_known
from .cells import Cell, run_cell
from .cube_store import CubeStore
from .plans import Plan

Place = tuple[str, int]  # A model's name, and a split's number from 1.
Result = tuple[Place, Cell, Any]


@dataclass(frozen=True)
class Grid:
    """Everything that cells have in common, and so what a worker is sent once.

    Attributes
    ----------
    models, images : dict
        By the model's name.
    plan : Plan
    store : CubeStore or None
        Without one, the models share nothing.
    keeps_models : bool
        Whether a result holds the fitted model, or None.
    is_from_files : bool
        Whether paths were read for the models, which then cannot tell.
    """

    models: dict[str, Any]
    images: dict[str, Any]
    plan: Plan
    store: CubeStore | None = None
    keeps_models: bool = True
    is_from_files: bool = False

    def run(
        self,
        places: list[Place],
        n_jobs: int | None,
        announce: Callable[[str, int], object],
    ) -> Iterator[Result]:
        """Yield each place's result as it arrives. `places` are sorted by split."""
        if not places:
            return
        tasks = Tasks(n_jobs)
        if tasks.n_jobs == 1:
            yield from self._fit(places, announce)
            return
        models = {name: clone(model) for name, model in self.models.items()}
        for model in models.values():
            set_where_known(model, verbose=False)  # A worker has no viewer.
        grid = replace(
            self._without_files() if tasks.is_remote else self, models=models
        )
        for results in tasks.as_finished(_fit_all, grid, self._families(places)):
            for result in results:
                yield result
                announce(*result[0])

    def _fit(
        self, places: list[Place], announce: Callable[[str, int], object]
    ) -> Iterator[Result]:
        for number, of_split in groupby(places, key=lambda place: place[1]):
            split = self.plan.splits[number - 1]
            shared = {"cubes": self.store} if self.store else None
            for name, _ in of_split:
                announce(name, number)
                model, images = self.models[name], self.images[name]
                cell, fitted = run_cell(model, images, self.plan, split, shared)
                fitted = fitted if self.keeps_models else None
                yield (name, number), cell, fitted

    def _families(self, places: list[Place]) -> list[list[Place]]:
        """Put the cells that can share a reducer together, and no others."""
        keys = {name: name for name in self.models}
        for name, model in self.models.items():
            if has_fit_parameter(model, "shared"):
                params = clone(model).get_params(deep=False) | {"classifier": None}
                keys[name] = joblib.hash(params)
        families = defaultdict(list)
        for name, number in places:
            families[number, keys[name]].append((name, number))
        return list(families.values())

    def _without_files(self) -> Self:
        """Read any paths here, once for all models that would read them alike."""
        by_way, images = {}, {}
        for name, model in self.models.items():
            way = id(self.images[name]), repr(reading_of(model))
            if way not in by_way:
                by_way[way] = read_files(model, self.images[name])
            images[name] = by_way[way]
        was_read = any(images[name] is not self.images[name] for name in images)
        return replace(self, images=images, is_from_files=was_read)


def _fit_all(grid: Grid, places: list[Place]) -> list[Result]:
    with scale_is_settled(grid.is_from_files):
        return list(grid._fit(places, lambda *place: None))
