"""How well the label follows from things that cannot show a disease."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from ..arrays import Array
from ..io.formats import IMAGE_SUFFIXES
from ..labels import encode_labels
from .bootstrap import Interval
from .metrics import score_predictions
from .sketches import SIDE
from .splits import Split

_BORDER = round(SIDE / 10)
_THUMBNAIL = 4
# The AUC that a probe's whole interval must pass. A thumbnail or a spot does show
# gross disease, so only a label that it nearly settles is suspect.
_ALARM = 0.6
_ALARM_INSIDE = 0.9


@dataclass(frozen=True)
class Probe:
    """How well a model tells the classes of unseen patients from one clue.

    Attributes
    ----------
    auc : float
        Of the class that it tells best, against all the others; 0.5 is chance.
    interval : (low, high)
    is_shortcut : bool
        Whether the clue tells clearly more than it should.
    label : str or None
        That class, if there are more than two.
    """

    auc: float
    interval: Interval
    is_shortcut: bool
    label: str | None = None


def probe_shortcuts(
    sketches: Array,
    paths: Sequence[str | Path],
    labels: Array,
    groups: Array,
    folds: list[Split],
) -> dict[str, Probe]:
    """Cross-validate a model on each clue alone."""
    # Trees, because they find a marker of a few pixels where a kernel would not.
    alike = {"min_samples_leaf": 2, "class_weight": "balanced", "random_state": 0}
    forest = ExtraTreesClassifier(50, **alike)
    stump = DecisionTreeClassifier(max_depth=1, **alike)
    classes, targets = encode_labels(labels, len(labels))
    probes = {}
    for name, clue in _clues(sketches, paths).items():
        alarm = _ALARM_INSIDE if name in ("thumbnail", "spot") else _ALARM
        probes[name] = Probe(0.5, (0.5, 0.5), False)
        if np.ptp(clue, axis=0).any():
            model = stump if name == "spot" else forest
            auc, interval, best = _score(model, clue, targets, groups, folds)
            label = str(classes[best]) if len(classes) > 2 else None
            probes[name] = Probe(auc, interval, interval[0] > alarm, label)
    return probes


def _clues(sketches: Array, paths: Sequence[str | Path]) -> dict[str, Array]:
    n, thumbnails = len(sketches), sketches["thumbnail"]
    ring = np.pad(np.zeros([SIDE - 2 * _BORDER] * 2, bool), _BORDER, constant_values=1)
    blocks = thumbnails.reshape(n, _THUMBNAIL, SIDE // _THUMBNAIL, _THUMBNAIL, -1)
    suffixes = np.array([Path(path).suffix.lower() for path in paths] or [""] * n)
    return {
        "border": thumbnails[:, ring],
        "thumbnail": blocks.mean(axis=(2, 4), dtype=float).reshape(n, -1),
        "spot": thumbnails[:, ~ring],
        "format": np.c_[suffixes[:, None] == IMAGE_SUFFIXES, sketches["bits"]],
        "size": np.log(np.c_[sketches["height"], sketches["width"]]),
        "aspect": np.log(sketches["width"] / sketches["height"])[:, None],
        "colour": sketches["channels"][:, None],
    }


def _score(
    model: Any, clue: Array, targets: Array, groups: Array, folds: list[Split]
) -> tuple[float, Interval, int]:
    """Return the AUC of the class that the clue tells most surely, and that class."""
    votes = cross_val_predict(model, clue, targets, cv=folds, method="predict_proba")
    # Rounded, so that votes which differ only in their last bits count as ties.
    scores = score_predictions(
        targets, votes.argmax(axis=1), votes.round(9), np.unique(targets), groups
    )
    aucs = [
        (own.auc or 0.0, own.intervals["auc"] or (0, 1), number)
        for number, own in enumerate(scores.per_class.values())
    ]
    return max(aucs, key=lambda auc: auc[1][0])
