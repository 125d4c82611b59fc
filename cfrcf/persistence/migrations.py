"""Bring state that an earlier cfrcf or scikit-learn saved up to date."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from sklearn.base import BaseEstimator

_State = dict[str, Any]

# Per class, the learned attributes that older files lack, and how to derive them.
_ADDED: dict[str, dict[str, Callable[[_State], Any]]] = {
    "CFRCFClassifier": {"join_": lambda state: None},
    "SimpleImputer": {"_fill_dtype": lambda state: state["_fit_dtype"]},
    "_RidgeClassifierMixin": {
        "classes_": lambda state: state["_label_binarizer"].classes_
    },
}


def migrate(cls: type, state: _State) -> None:
    """Add to ``state`` what today's ``cls`` expects and an older one did not have."""
    if not issubclass(cls, BaseEstimator):
        return
    for name, default in _defaults(cls).items():
        # "deprecated" is scikit-learn's word for unset, which older versions misread.
        value = state.get(name, default)
        is_unset = isinstance(value, str) and value == "deprecated"
        state[name] = default if is_unset else value
    is_fitted = any(name.endswith("_") for name in state)
    if is_fitted:
        for base in cls.__mro__:
            for name, derive in _ADDED.get(base.__name__, {}).items():
                if name not in state:
                    state[name] = derive(state)


@cache
def _defaults(cls: type) -> _State:
    """Return the parameters' defaults: a new one's keeps the earlier behaviour."""
    return {
        name: parameter.default
        for name, parameter in inspect.signature(cls).parameters.items()
        if parameter.default is not parameter.empty
    }
