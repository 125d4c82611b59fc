"""The steps that the classifier's parameters stand for."""

from typing import Any

from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import LinearSVC

from ..cnn import Softmax
from ..features import AttributeProfile, CubeUnion, GaborCube, LocalBinaryPattern
from ..parameters import check_choice
from ..reduction import ConvReducer
from ..settings import shows_progress


def default_features() -> CubeUnion:
    """Return the cube that `CFRCFClassifier` builds unless it is given another."""
    attributes = {"area": (10, 100, 1000, 10000), "inertia": (0.2, 0.3, 0.5)}
    return CubeUnion(
        [
            ("profile", AttributeProfile(attributes, differential=True)),
            ("gabor", GaborCube()),
            ("lbp1", LocalBinaryPattern(8, 1, output="indicators")),
            ("lbp2", LocalBinaryPattern(8, 2, output="indicators")),
        ]
    )


_DEFAULT_STEPS = {"features": default_features, "reducer": ConvReducer}
_CLASSIFIERS = {
    "svm": LinearSVC(C=0.02, dual=False, class_weight="balanced"),
    "rf": RandomForestClassifier(class_weight="balanced"),
    "softmax": Softmax(),
}
# The value at which a step leaves each setting to the classifier.
_UNSET = {"random_state": None, "device": "auto", "verbose": False}


def spelled_out(name: str, value: Any) -> Any:
    """Return the step that a parameter's None or "svm" stands for, or else `value`."""
    if value is None and name in _DEFAULT_STEPS:
        return _DEFAULT_STEPS[name]()
    if name == "classifier" and not hasattr(value, "fit"):
        check_choice("classifier", value, _CLASSIFIERS)
        return clone(_CLASSIFIERS[value])
    return value


def make_steps(model: Any, seed: int) -> list[Any]:
    """Return unfitted copies of `features`, `reducer`, `classifier` and `join`."""
    names = "features", "reducer", "classifier", "join"
    steps = {name: spelled_out(name, getattr(model, name)) for name in names}
    _, reducer, classifier, join = steps.values()
    for name, step in steps.items():
        if name != "classifier" and step is not None and not hasattr(step, "transform"):
            raise ValueError(f"{name} must be a transformer, not {step!r}.")
    is_papers = getattr(reducer, "architecture", None) == "paper"
    if isinstance(classifier, Softmax) and not (is_papers and join is None):
        raise ValueError(
            "classifier='softmax' needs reducer=ConvReducer(architecture='paper'), "
            "and no join."
        )
    settings = {"random_state": seed, "device": model.device, "verbose": model.verbose}
    return [
        None if step is None else _fill_in(clone(step), settings)
        for step in steps.values()
    ]


def _fill_in(step: Any, settings: dict[str, Any]) -> Any:
    params = step.get_params()
    for key, value in params.items():
        owner, _, name = key.rpartition("__")
        if name == "verbose" and not shows_progress(params.get(owner, step)):
            continue
        if name in _UNSET and repr(value) == repr(_UNSET[name]):
            step.set_params(**{key: settings[name]})
    return step
