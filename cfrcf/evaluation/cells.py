"""One model on one split."""

import time
from dataclasses import dataclass
from typing import Any

from ..fitting import fit_by_patient
from ..parts import loss_history
from .metrics import one_hot
from .plans import Plan, take
from .predictions import classify
from .splits import Split


@dataclass(frozen=True)
class Cell:
    """What a model said of a split's test images, in a form that JSON can hold.

    Attributes
    ----------
    predicted : list of int
        Indices into the classes.
    probabilities : list of list of float
    history : dict of str to list of float
    fit_seconds, predict_seconds : float
    """

    predicted: list[int]
    probabilities: list[list[float]]
    history: dict[str, list[float]]
    fit_seconds: float
    predict_seconds: float


def check_model(model: Any) -> None:
    """Refuse a model that could not be scored."""
    if not hasattr(model, "predict_proba"):
        raise ValueError(
            "The model gives no probabilities. Wrap it in CalibratedClassifierCV."
        )


def run_cell(
    model: Any,
    images: Any,
    plan: Plan,
    split: Split,
    shared: dict[Any, Any] | None = None,
) -> tuple[Cell, Any]:
    """Fit a clone on the training part; return its cell, and the clone."""
    train, test = split
    start = time.perf_counter()
    fitted = fit_by_patient(
        model, take(images, train), plan.labels[train], plan.groups[train], shared
    )
    middle = time.perf_counter()
    predicted, probabilities = classify(fitted, take(images, test))
    cell = Cell(
        predicted=one_hot(predicted, plan.classes).argmax(axis=1).tolist(),
        probabilities=probabilities.tolist(),
        history=loss_history(fitted),
        fit_seconds=middle - start,
        predict_seconds=time.perf_counter() - middle,
    )
    return cell, fitted
