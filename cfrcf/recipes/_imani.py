"""The fifteen methods of Imani's paper."""

from collections.abc import Callable
from typing import Any

from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from ..classifier import CFRCFClassifier
from ..cnn import ImageAlone
from ..features import (
    AttributeProfile,
    GaborCube,
    LocalBinaryPattern,
    MorphologicalProfile,
)
from ..reduction import ConvReducer, FirstComponent

Maker = Callable[..., Any]
Step = tuple[str, Maker]  # What it is in words, and how to make it.

_CUBES: dict[str, Step] = {
    "mp": ("Morphological profile", MorphologicalProfile),
    "gabor": ("Gabor bank", GaborCube),
    "emap": ("Attribute profile", AttributeProfile),
}
_NETWORK: Step = "Imani's network", lambda: ConvReducer(architecture="paper")
_REDUCERS: dict[str, Step] = {
    "cfrcf": _NETWORK,
    "conventional": ("first principal component", FirstComponent),
}
_CLASSIFIERS: dict[str, Step] = {
    # SVC would keep the training images in the model.
    "svm": (
        "linear SVM",
        lambda: LinearSVC(loss="hinge", class_weight="balanced", max_iter=100_000),
    ),
    "rf": ("random forest", lambda: "rf"),
}
_LBP: tuple[Step, Step] = (
    ("Local binary patterns", lambda: LocalBinaryPattern(output="histogram")),
    ("their histogram", lambda: FunctionTransformer(feature_names_out="one-to-one")),
)


def _chain(*steps: Step) -> Maker:
    """Return the maker of a model with this cube, reducer and classifier."""

    def make() -> CFRCFClassifier:
        return CFRCFClassifier(*(make_step() for _, make_step in steps))

    make.__doc__ = f"{', '.join(words for words, _ in steps)}."
    return make


IMANI: dict[str, Maker] = {
    **{
        f"{family}-{kind}-{head}": _chain(cube, reducer, classifier)
        for family, reducer in _REDUCERS.items()
        for kind, cube in _CUBES.items()
        for head, classifier in _CLASSIFIERS.items()
    },
    **{
        f"conventional-lbp-{head}": _chain(*_LBP, classifier)
        for head, classifier in _CLASSIFIERS.items()
    },
    "cnn": _chain(
        ("The image alone", ImageAlone), _NETWORK, ("its softmax", lambda: "softmax")
    ),
}
