"""The paper's Tables 3 and 4: every method's scores, under both protocols."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from cfrcf import ConvReducer, recipe, save_model
from cfrcf.evaluation import Evaluation, compare

from ..tables import Row, figure
from .protocols import Experiment, Protocol

CUBES = "mp", "gabor", "emap"
# The recipes of one line share a reducer.
FAMILIES = [
    *([f"cfrcf-{cube}-svm", f"cfrcf-{cube}-rf"] for cube in CUBES),
    *([f"conventional-{c}-svm", f"conventional-{c}-rf"] for c in (*CUBES, "lbp")),
    ["cnn"],
    ["cfrcf"],
]
NAMES = [name for family in FAMILIES for name in family]
PATIENCE, MOST_EPOCHS = 3, 6
# What the paper's text says of its preferred methods.
PUBLISHED = {
    "covid-ct": {"COVID": "75.23", "overall": "over 76", "testing, s": "0.43"},
    "covid-xray": {"COVID": "97.50", "overall": "94.23", "testing, s": "0.02"},
}


def make_model(name: str, experiment: Experiment, in_full: bool) -> Any:
    model = recipe(name, size=experiment.size, device="cpu", random_state=0)
    if isinstance(model.reducer, ConvReducer):
        if not in_full:
            model.set_params(reducer__patience=PATIENCE, reducer__epochs=MOST_EPOCHS)
        model.set_params(
            **{"reducer__epochs": 2} if experiment.is_quick else {"verbose": True}
        )
    if experiment.is_quick and model.classifier == "rf":
        model.set_params(classifier=RandomForestClassifier(3))
    return model


def run_family(
    family: list[str], experiment: Experiment, protocol: Protocol
) -> dict[str, Evaluation]:
    """Score recipes that share a reducer, or load their scores from an earlier run."""
    in_full = protocol.leaks and experiment.design.winner in family
    models = {name: make_model(name, experiment, in_full) for name in family}

    def keep(name: str, _: int, fitted: Any) -> None:
        """Save the model for the study's other parts."""
        print(experiment.name, name, file=sys.stderr)
        if protocol.leaks:
            save_model(fitted, experiment.model_file(name))

    return compare(
        models,
        experiment.images,
        experiment.labels,
        protocol.groups,
        [protocol.split],
        copies=None,  # They are in the groups, or else meant to leak.
        folder=experiment.folder / "cells",
        cube_bytes=0,  # Each training time includes its cubes.
        on_model=keep,
    ).evaluations


def scores(experiment: Experiment) -> Iterator[Row]:
    """Each cell holds the paper's leaky protocol, then the one by patient."""
    rows = []
    for family in FAMILIES:
        both = [
            run_family(family, experiment, protocol)
            for protocol in (experiment.leaky, experiment.by_patient)
        ]
        for name in family:
            leaky, safe = (
                _measures(found[name], experiment.positive, name == family[0])
                for found in both
            )
            pairs = {key: leaky[key] and f"{leaky[key]} / {safe[key]}" for key in leaky}
            rows.append({"recipe": f"`{name}`"} | pairs)
    published = {"recipe": f"published for `{experiment.design.winner}`"}
    yield dict.fromkeys(rows[0], "") | published | PUBLISHED[experiment.name]
    yield from rows


def _percent(share: float | None) -> str:
    return "none" if share is None else f"{100 * share:.1f}"


def _measures(result: Evaluation, positive: str, trains_reducer: bool) -> Row:
    (fold,), found = result.folds, result.scores
    (other,) = set(found.per_class) - {positive}
    shares = {
        "COVID": found.per_class[positive].recall,
        "other": found.per_class[other].recall,
        "average": found.balanced_accuracy,
        "overall": found.accuracy,
    }
    interval = found.intervals["accuracy"]
    epochs = str(len(fold.history.get("loss", [])) or "")
    losses = fold.history.get("validation_loss", [])
    if 0 < len(losses) <= MOST_EPOCHS:
        epochs = f"{np.argmin(losses) + 1} of {epochs}"
    return {name: _percent(share) for name, share in shares.items()} | {
        "its interval": "-".join(f"{100 * end:.0f}" for end in interval or ()),
        "F": _percent(found.per_class[positive].f1),
        "training, s": ("" if trains_reducer else "+") + figure(fold.fit_seconds),
        "testing, s": figure(fold.predict_seconds),
        "epochs": epochs,
    }
