"""The companion papers' recipes and their ablations, by patient, on xray-3class."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from joblib import Memory, Parallel, delayed

from cfrcf import DCGAN, load_dataset, recipe
from cfrcf.evaluation import evaluate, find_copies
from cfrcf.evaluation.plans import make_plan

from .tables import Row

# Each finished run is kept, so an interrupted table resumes. Delete it to start anew.
_KEPT = Memory(".benchmarks", verbose=0)

Run = tuple[str, dict[str, Any]]  # A recipe and its parameters.
FIVE_FOLDS: dict[str, Run] = {
    "`cfrcf`": ("cfrcf", {}),
    "`cfrcf-resnet18`": ("cfrcf-resnet18", {}),
    "`sobel-cnn-svm`": ("sobel-cnn-svm", {}),
    "`sobel-cnn-sigmoid`": ("sobel-cnn-sigmoid", {}),
    "`cnn-svm`": ("cnn-svm", {}),
    "`cnn-sigmoid`": ("cnn-sigmoid", {}),
    "`cxrvn`": ("cxrvn", {}),
    "`cxrvn`, Adam": ("cxrvn", {"optimizer": "adam"}),
    "`cxrvn-gan`": ("cxrvn-gan", {}),
}
TWO_CLASSES = {name: FIVE_FOLDS[name] for name in ("`cfrcf`", "`cxrvn`")}


def _gabor(**changes: Any) -> Run:
    smaller = {"size": 112, "backbone": "resnet18", "epochs": 6, "n_moved": 1}
    return "gabor-gan-densenet201", smaller | changes


def _hho(**changes: Any) -> Run:
    return "hho-cnn", {"size": 112, "epochs": 6, "gan_epochs": 50} | changes


ONE_SPLIT: dict[str, Run] = {
    "`cfrcf`": ("cfrcf", {}),
    "`gabor-gan-densenet201`": _gabor(backbone="densenet201", epochs=3),
    "The same on ResNet-18": _gabor(),
    "… with Sobel": _gabor(filter="sobel"),
    "… with LoG": _gabor(filter="log"),
    "… with no filter": _gabor(filter=None),
    "… with no filter or GAN": _gabor(filter=None, gan=False),
    "… with no augmentation": _gabor(filter=None, gan=False, n_moved=0),
    "`hho-cnn`": _hho(),
    "… with no thresholds": _hho(n_thresholds=0),
    "… with no GAN": _hho(gan=False),
    "… with no GAN, and thresholds by HHO": _hho(gan=False, solver="hho"),
    "… with no GAN or crop": _hho(gan=False, crop=False),
    "… with no GAN, crop or thresholds": _hho(gan=False, crop=False, n_thresholds=0),
}
# The papers' accuracies, on their own data.
_PUBLISHED = {
    "`sobel-cnn-svm`": "99.02",
    "`cxrvn`": "91.7",
    "`cxrvn-gan`": "93.07",
    "`cxrvn`, two classes": "96.70",
    "`gabor-gan-densenet201`": "98.5",
    "… with Sobel": "97.0",
    "… with LoG": "97.5",
    "… with no filter": "97.5",
    "… with no augmentation": "77.0",
    "`hho-cnn`": "99.4",
}
_draw = DCGAN.augment


@_KEPT.cache
def _draw_once(gan: DCGAN, images: Any, labels: Any) -> Any:
    return _draw(gan, images, labels)


def _shared_gan(gan: DCGAN, images: Any, labels: Any) -> Any:
    """Train a GAN once for all the runs that give it the same images and seed."""
    return _draw_once(gan, np.stack(images), labels)


@_KEPT.cache(ignore=["data"])
def _score(data: Path, run: Run, n_folds: int, left_out: str = "") -> Row:
    xrays = load_dataset(data / "xray-3class")
    kept = xrays.labels != left_out
    columns = xrays.images[kept], xrays.labels[kept], xrays.groups[kept]
    copies = find_copies(columns[0])
    splits = make_plan(*columns, 5, copies, 0).splits[:n_folds]
    model = recipe(run[0], **run[1], random_state=0)
    with patch.object(DCGAN, "augment", _shared_gan):
        scores = evaluate(model, *columns, splits, copies=copies).scores
    low, high = scores.intervals["balanced_accuracy"]
    return {
        "accuracy, %": f"{100 * scores.accuracy:.1f}",
        "balanced accuracy": f"{scores.balanced_accuracy:.3f} ({low:.2f}-{high:.2f})",
        "AUC": f"{scores.auc:.3f}",
    }


def _table(data: Path, runs: dict[str, tuple[Any, ...]]) -> Iterator[Row]:
    rows = Parallel(-1, return_as="generator")(
        delayed(_score)(data, *arguments) for arguments in runs.values()
    )
    for name, row in zip(runs, rows, strict=True):
        yield {"recipe": name, "published, %": _PUBLISHED.get(name, "")} | row


def companions(data: Path) -> Iterator[Row]:
    """The recipes that are quick enough for five folds at their defaults."""
    runs: dict[str, tuple[Any, ...]] = {k: (run, 5) for k, run in FIVE_FOLDS.items()}
    for name, run in TWO_CLASSES.items():
        runs[f"{name}, two classes"] = run, 5, "pneumonia"
    return _table(data, runs)


def fine_tuned(data: Path) -> Iterator[Row]:
    """The recipes on backbones, made smaller, on the first of those folds."""
    return _table(data, {name: (run, 1) for name, run in ONE_SPLIT.items()})
