"""A Pipeline that takes patients as the other classifiers do."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from .settings import check_setup


class GroupedPipeline(Pipeline):
    """A Pipeline whose `fit` hands `groups` to every step that takes them.

    It also checks every network's parameters and weights before any step trains.

    Examples
    --------
    >>> from cfrcf import ConvReducer, GaborCube, make_phantoms
    >>> data = make_phantoms(n_patients=8, size=32)
    >>> steps = [("cube", GaborCube()), ("reducer", ConvReducer())]
    >>> GroupedPipeline(steps).fit(data.images, data.labels, data.groups)[-1].grouped_
    True
    """

    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Fit every step. `params` are named ``step__parameter``."""
        return self._by_patient(super().fit, X, y, groups, params)

    @available_if(lambda self: hasattr(super(), "fit_transform"))
    def fit_transform(
        self,
        X: Any,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **params: Any,
    ) -> Any:
        """Fit every step, and return the last one's output."""
        return self._by_patient(super().fit_transform, X, y, groups, params)

    def _by_patient(
        self, method: Any, X: Any, y: Any, groups: Any, params: dict[str, Any]
    ) -> Any:
        check_setup(self)
        for name, step in self.steps:
            if has_fit_parameter(step, "groups"):
                params.setdefault(f"{name}__groups", groups)
        with config_context(enable_metadata_routing=False):
            return method(X, y, **params)
