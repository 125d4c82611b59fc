"""Whether the GANs learn, on phantoms. Also draws their sample sheet for the docs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import roc_auc_score

from cfrcf import DCGAN, EWACGAN, CFRCFClassifier, make_phantoms
from cfrcf.arrays import Array, to_unit

from .tables import DOCS, Row

_SHOWN = 5  # Of each class.


def energy_distance(ours: Array, theirs: Array) -> float:
    """Compare two sets of images by their pixels: 0 if they are of one distribution."""
    a, b = (to_unit(images).reshape(len(images), -1) for images in (ours, theirs))
    return 2 * cdist(a, b).mean() - pdist(a).mean() - pdist(b).mean()


def gans(data: Path) -> Iterator[Row]:
    """Each GAN's distance from other phantoms, and a classifier's AUC on its labels."""
    known, other = (make_phantoms(80, 64, seed) for seed in (0, 1))
    judge = CFRCFClassifier(size=64, random_state=0)
    judge.fit(other.images, other.labels, other.groups)
    sets = {"The training phantoms": known.images}
    for make in DCGAN, EWACGAN:
        for epochs in 1, 10, 100:
            gan = make(width=32, epochs=epochs, batch_size=16, random_state=0)
            drawn = gan.fit(known.images, known.labels).sample(known.labels, 0)
            sets[f"{make.__name__}, epoch {epochs}"] = drawn
    for name, images in sets.items():
        ill = judge.predict_proba(images)[:, 1]
        yield {
            "images": name,
            "energy distance": f"{energy_distance(images, other.images):.2f}",
            "AUC of the class": f"{roc_auc_score(known.labels, ill):.2f}",
        }
    shown = {name: sets[name] for name in sets if not name.endswith((" 1", " 10"))}
    _draw_sheet(shown, known.labels, known.groups).savefig(DOCS / "gans.png", dpi=80)


def _draw_sheet(sets: dict[str, Array], labels: Array, groups: Array) -> Figure:
    firsts = np.unique(groups, return_index=True)[1]
    figure = Figure(figsize=(12, 4.6), layout="constrained")
    for axes, (name, images) in zip(figure.subplots(3, 2), sets.items(), strict=True):
        for ax, label in zip(axes, np.unique(labels), strict=True):
            chosen = firsts[labels[firsts] == label][:_SHOWN]
            ax.imshow(np.hstack(images[chosen]), "gray", vmin=0, vmax=255)
            ax.set_title(f"{name}: {label}")
            ax.set_axis_off()
    return figure
