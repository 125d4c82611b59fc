"""How the time and memory of ``cfrcf train`` grow with the number of images."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from PIL import Image

from cfrcf import load_dataset

from .tables import Row, figure

ANGLES = 1, -1, 2, -2, 3, -3, 4, -4, 5, -5
# A child inherits its parent's peak, so a small process must stand between them.
_WATCHER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "cfrcf", *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_rotated(source: Path, folder: Path, angles: tuple[float, ...]) -> int:
    """Write a turned copy per angle into class folders, with a sheet of patients."""
    dataset, rows = load_dataset(source), []
    assert dataset.groups is not None
    for index, image in enumerate(dataset.images):
        label, patient = dataset.labels[index], dataset.groups[index]
        (folder / label).mkdir(parents=True, exist_ok=True)
        for copy, angle in enumerate(angles):
            name = f"{label}/{index * len(angles) + copy}.png"
            turned = Image.fromarray(image).rotate(angle, Image.Resampling.BILINEAR)
            turned.save(folder / name, compress_level=1)
            rows.append({"file": name, "label": label, "patient": patient})
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)
    return len(rows)


def measure(*arguments: str | Path) -> tuple[float, int]:
    """Run the command, and return its seconds and its peak resident bytes."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _WATCHER, *arguments]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, int(output.split()[-1]) * unit


def scaling(data: Path) -> Iterator[Row]:
    """Train on one turned copy of covid-ct and on ten, with and without patients."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        model = root / "model.cfrcf"
        counts = {
            root / size: write_rotated(data / "covid-ct", root / size, angles)
            for size, angles in {"one": ANGLES[:1], "ten": ANGLES}.items()
        }
        measure("train", root / "one", "-o", model)  # Compiles the kernels.
        layouts = {"a sheet with patients": [], "class folders": ["--sheet", "none"]}
        for layout, options in layouts.items():
            first = None
            for folder, n_images in counts.items():
                seconds, peak = measure("train", folder, "-o", model, *options)
                first = first or seconds
                yield {
                    "labels from": layout,
                    "images": f"{n_images:,}",
                    "seconds": figure(seconds),
                    "ratio": f"{seconds / first:.1f}x",
                    "peak RSS, GB": f"{peak / 1e9:.2f}",
                }
