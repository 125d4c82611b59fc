"""Read files as a model would itself, keeping only what it will look at."""

from collections.abc import Iterable
from typing import Any

from .compiled import for_each
from .io import read_image
from .io.paths import is_path
from .parts import size_and_window
from .preprocessing import as_samples, shrink

_N_READERS = 4  # More threads would hold more full-size scans.


def try_to_read(model: Any, samples: Iterable[Any]) -> list[Any]:
    """Replace each path by its picture, or by the error that reading it raised."""
    size, window = size_and_window(model)
    pictures = list(samples)
    files = [i for i, item in enumerate(pictures) if is_path(item)]

    def read(number: int) -> None:
        index = files[number]
        try:
            picture = read_image(pictures[index], window)
            pictures[index] = picture if size is None else shrink(picture, size)
        except (ValueError, OSError) as error:
            pictures[index] = error

    for_each(read, len(files), _N_READERS)
    return pictures


def read_files(model: Any, images: Any) -> Any:
    """Replace paths by pictures, for a model that is known to take either."""
    if size_and_window(model)[0] is None:
        return images
    samples = as_samples(images)
    if not any(map(is_path, samples)):
        return images
    pictures = try_to_read(model, samples)
    for picture in pictures:
        if isinstance(picture, Exception):
            raise picture
    return pictures
