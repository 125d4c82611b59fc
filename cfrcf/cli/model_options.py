"""The options that say which model to train."""

import ast
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

import cfrcf

from .startup import heavy_imports

_model_option = partial(typer.Option, rich_help_panel="The model")
# As text, "no" would count as true.
_WORDS = {
    **dict.fromkeys(["true", "yes", "on"], True),
    **dict.fromkeys(["false", "no", "off"], False),
    "none": None,
}

RECIPE = "cfrcf"
Recipe = Annotated[
    str, _model_option(metavar="NAME", help="The method: see 'cfrcf recipes'.")
]
Recipes = Annotated[
    list[str] | None,
    _model_option(
        "--recipe",
        metavar="NAME",
        help="Once for each method, the baseline first. By default, four quick ones.",
    ),
]


@dataclass(frozen=True)
class Training:
    """How to train a recipe."""

    size: Annotated[
        int | None,
        _model_option(
            metavar="PIXELS",
            help="The side that images are resized to, if not the recipe's.",
        ),
    ] = None
    seed: Annotated[
        int,
        _model_option(
            metavar="N", min=0, max=2**32 - 1, help="One seed gives one result."
        ),
    ] = 0
    device: Annotated[
        str, _model_option(metavar="NAME", help="Where to train: auto, cpu or cuda.")
    ] = "auto"
    set: Annotated[
        list[str] | None,
        _model_option(
            metavar="NAME=VALUE",
            help="A parameter of the recipe, such as epochs=5. Once for each.",
        ),
    ] = None

    @heavy_imports()
    def model(self, recipe: str, window: tuple[float, float] | None = None) -> Any:
        """Return the unfitted model."""
        params = {"device": self.device, "random_state": self.seed, "verbose": True}
        reading = {"size": self.size, "window": window}
        params |= {name: value for name, value in reading.items() if value is not None}
        params |= map(_parse_parameter, self.set or ())
        try:
            model = cfrcf.recipe(recipe, **params)
        except AttributeError as error:
            if error.name != "set_params":
                raise
            raise ValueError(
                f"--set names a parameter inside {error.obj!r}, which has none."
            ) from error
        _check_steps(model)
        return model


def _check_steps(model: Any) -> None:
    """Refuse what a Pipeline would, but only once it is fitted and as a TypeError."""
    for name, step in getattr(model, "steps", ()):
        if not hasattr(step, "fit") and step not in (None, "passthrough"):
            raise ValueError(
                f"{name} is a step, and cannot be {step!r}. Set {name}=none to leave "
                f"it out, or {name}__PARAMETER to change it."
            )


def _parse_parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"--set takes NAME=VALUE, such as epochs=5, not {text!r}.")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError):
        return name, _WORDS.get(value.lower(), value)
