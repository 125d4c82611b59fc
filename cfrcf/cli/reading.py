"""Open the model and find the images that a command was given."""

from pathlib import Path
from typing import Any

import cfrcf

from .console import note
from .startup import heavy_imports


def load_classifier(path: Path) -> Any:
    """Load a model file that must hold a classifier."""
    with heavy_imports():
        model = cfrcf.load_model(path)
    if not (hasattr(model, "predict") and hasattr(model, "classes_")):
        raise ValueError(f"{path} holds a model that is not a classifier.")
    return model


def list_images(paths: list[Path]) -> list[Path]:
    """Expand files and folders to at least one image, and say what was skipped."""
    from ..io import find_images

    files, n_skipped = find_images(paths)
    if not files:
        raise ValueError(f"There are no images in {', '.join(map(str, paths))}.")
    if n_skipped:
        note(f"Skipped hidden files and non-images: {n_skipped:,}.")
    return files
