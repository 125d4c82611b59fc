"""The recipes' names, and how parameters reach them."""

import inspect
from functools import partial
from typing import Any

from ..classifier import CFRCFClassifier
from ..parameters import check_choice
from ..parts import first_resizer
from ..settings import set_where_known
from . import _companions
from ._imani import IMANI, Maker


def _sharifrazi(sobel: bool, head: str) -> Maker:
    make = partial(_companions.sharifrazi, sobel, head)
    top = {"svm": "an SVM", "sigmoid": "a sigmoid"}[head]
    make.__doc__ = f"{'Sobel edges, a' if sobel else 'A'} small CNN with {top} on top."
    return make


# The first line of a maker's docstring is what ``cfrcf recipes`` says of it.
RECIPES: dict[str, Maker] = {
    "cfrcf": CFRCFClassifier,
    "cfrcf-resnet18": _companions.cfrcf_resnet18,
    **IMANI,
    **{
        f"{'sobel-' * sobel}cnn-{head}": _sharifrazi(sobel, head)
        for sobel in (True, False)
        for head in ("svm", "sigmoid")
    },
    "cxrvn": _companions.cxrvn,
    "cxrvn-gan": _companions.cxrvn_gan,
    "gabor-gan-densenet201": _companions.gabor_gan_densenet201,
    "hho-cnn": _companions.hho_cnn,
}
# The default, and one baseline of each kind that trains in seconds.
QUICK_RECIPES = (
    "cfrcf",
    "conventional-mp-rf",
    "conventional-gabor-svm",
    "conventional-lbp-rf",
)
_READING, _EVERYWHERE = ("size", "window"), ("device", "random_state", "verbose")


def recipe(name: str, /, **params: Any) -> Any:
    """Return the unfitted estimator called `name`, with any `params` set on it.

    Every recipe takes images of any size or paths, and ``fit(X, y, groups=None)``.

    Parameters
    ----------
    name : str
        "cfrcf" is the default model; ``cfrcf recipes`` lists the others.
    **params
        The recipe's own options, such as ``backbone``; ``size``, ``window``,
        ``device``, ``verbose`` and ``random_state``, which reach every part that has
        them; and anything for ``set_params``, such as ``reducer__epochs=10``.

    Examples
    --------
    >>> recipe("cfrcf", random_state=0)
    CFRCFClassifier(random_state=0)
    >>> recipe("cxrvn", optimizer="adam", random_state=0)[-1]
    CXRVN(optimizer='adam', random_state=0)
    """
    check_choice("recipe", name, RECIPES)
    options = inspect.signature(RECIPES[name]).parameters

    def take(names: Any) -> dict[str, Any]:
        return {key: params.pop(key) for key in names if key in params}

    model = RECIPES[name](**take(options))
    first_resizer(model).set_params(**take(_READING))
    set_where_known(model, **take(_EVERYWHERE))
    steps = model.get_params()
    if unknown := [key for key in params if key.partition("__")[0] not in steps]:
        known = dict.fromkeys([*options, *_READING, *_EVERYWHERE])
        raise ValueError(
            f"The recipe {name} has no parameter {unknown[0]!r}. It has "
            f"{', '.join(known)}, and those of its steps."
        )
    return model.set_params(**params)
