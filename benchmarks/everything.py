"""Every estimator and command, on a small and a large input of no special size."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image
from sklearn.base import clone

import cfrcf
from cfrcf.datasets import Dataset

from .scaling import measure
from .tables import Row, figure
from .timing import timed


def _inputs() -> dict[str, Dataset]:
    sets = cfrcf.make_phantoms(12, 61, 5), cfrcf.make_phantoms(70, 333, 6)
    return {f"{len(data)} of {data.images.shape[1]} px": data for data in sets}


def _estimators() -> list[Any]:
    """All have their defaults, but for one epoch in the whole networks."""
    locator = cfrcf.recipe("hho-cnn")["crop"].model.set_params(smallcnn__epochs=1)
    plain = (
        "Resize Grey Sobel LaplacianOfGaussian AdaptiveContrast Equalize "
        "MultilevelThreshold MorphologicalProfile AttributeProfile GaborCube "
        "LocalBinaryPattern FirstComponent WholeCube ConvReducer CFRCFClassifier "
        "RandomAffine EqualizedCopy FrozenBackbone"
    )
    return [
        *(getattr(cfrcf, name)() for name in plain.split()),
        cfrcf.CubeUnion([cfrcf.MorphologicalProfile(), cfrcf.GaborCube()]),
        cfrcf.FilteredCopy(cfrcf.Sobel()),
        cfrcf.Augmented(cfrcf.CFRCFClassifier(), cfrcf.RandomAffine(1)),
        cfrcf.OcclusionCrop(locator),
        cfrcf.SmallCNN(epochs=1),
        cfrcf.CXRVN(epochs=1),
        cfrcf.FineTuned("resnet18", epochs=1),
        cfrcf.DCGAN(epochs=1),
        cfrcf.EWACGAN(epochs=1),
    ]


def _time_estimator(model: Any, data: Dataset) -> str:
    model, columns = clone(model), (data.images, data.labels)
    if not hasattr(model, "fit"):
        steps = [partial(model.augment, *columns)]
    elif hasattr(model, "sample"):
        steps = [partial(model.fit, *columns), partial(model.sample, data.labels)]
    else:
        use = model.predict if hasattr(model, "predict") else model.transform
        steps = [partial(model.fit, *columns), partial(use, data.images)]
    return " / ".join(figure(1000 * timed(step) / len(data)) for step in steps)


def estimators(data: Path) -> Iterator[Row]:
    """Milliseconds an image to fit, and then to transform, predict, sample or copy."""
    inputs = _inputs()
    for model in _estimators():
        _time_estimator(model, next(iter(inputs.values())))  # Compiles the kernels.
        cells = {name: _time_estimator(model, own) for name, own in inputs.items()}
        yield {"estimator": f"`{type(model).__name__}`"} | cells


def _write(data: Dataset, folder: Path) -> Path:
    folder.mkdir()
    names = [f"{index}.jpg" for index in range(len(data))]
    for name, image in zip(names, data.images, strict=True):
        Image.fromarray(image).save(folder / name, quality=92)
    sheet = {"file": names, "label": data.labels, "patient": data.groups}
    pd.DataFrame(sheet).to_csv(folder / "labels.csv", index=False)
    return folder


_COMMANDS = {
    "recipes": "",
    "audit": "{scans}",
    "train": "{scans} -o {scans}.cfrcf",
    "predict": "{scans}.cfrcf {scans}",
    "explain": "{scans}.cfrcf {scans}/0.jpg -o {scans}-maps",
    "extract": "{scans} -o {scans}.npz",
    "evaluate": "{scans} -o {scans}-results",
    "compare": "{scans} -o {scans}-comparison",
}


def commands(data: Path) -> Iterator[Row]:
    """Seconds and peak memory of each command, with its start, on JPEG files."""
    with tempfile.TemporaryDirectory() as root:
        folders = {k: _write(own, Path(root, k)) for k, own in _inputs().items()}
        for command, line in _COMMANDS.items():
            row = {"command": f"`{command}`"}
            for name, scans in folders.items():
                arguments = [word.format(scans=scans) for word in line.split()]
                seconds, peak = measure(command, *arguments)
                row[name] = f"{figure(seconds)} s, {peak / 1e9:.1f} GB"
            yield row
