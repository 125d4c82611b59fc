"""Which of an estimator's state is stored, and how it is given back."""

from typing import Any

import sklearn
from sklearn.neighbors import BallTree, KDTree

from ..io.paths import without_folder
from .checks import check_arrays
from .migrations import migrate

# Scratch of scikit-learn's training that the next fit makes anew, and search trees,
# which are safer to rebuild than to check.
_LEFT_OUT = {"closs", "_loss_function_", "_optimizer", "_tree", "_sklearn_version"}
_SEARCH_TREES = {"kd_tree": KDTree, "ball_tree": BallTree}


def stored_state(instance: Any) -> dict[str, Any]:
    """Return the attributes of ``instance`` that belong in a model file."""
    state = _without_cache(instance.__getstate__() or {})
    if _is_scikit_learns(instance):
        return {name: value for name, value in state.items() if name not in _LEFT_OUT}
    if "weights" in state:  # The file that a backbone started from.
        state["weights"] = without_folder(state["weights"])
    return state


def restore_state(instance: Any, state: dict[str, Any]) -> None:
    """Give a blank instance its stored attributes, up to date and checked."""
    state = _without_cache(state)
    migrate(type(instance), state)
    if not hasattr(instance, "__setstate__"):
        vars(instance).update(state)
    elif _is_scikit_learns(instance):
        # Once migrated, the state is of this version.
        instance.__setstate__(state | {"_sklearn_version": sklearn.__version__})
    else:
        instance.__setstate__(state)
    check_arrays(instance)
    if search_tree := _SEARCH_TREES.get(state.get("_fit_method", "")):
        instance._tree = search_tree(
            instance._fit_X,
            instance.leaf_size,
            instance.effective_metric_,
            **instance.effective_metric_params_,
        )


def _without_cache(state: dict[str, Any]) -> dict[str, Any]:
    """Drop a pipeline's cache, which is a private path, and a folder of pickles."""
    return {name: None if name == "memory" else value for name, value in state.items()}


def _is_scikit_learns(instance: Any) -> bool:
    return type(instance).__module__.startswith("sklearn.")
