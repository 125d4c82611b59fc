"""Ready estimators, by name."""

from ._catalogue import QUICK_RECIPES, RECIPES, recipe

__all__ = ["QUICK_RECIPES", "RECIPES", "recipe"]
