"""Read files as a model would itself, keeping only what it will look at."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .arrays import Array
from .compiled import for_each
from .io import read_image
from .io.paths import is_path
from .io.scan import Window
from .parts import first_resizer
from .preprocessing import Resize, StandardImages, as_samples, resize, shrink

_N_READERS = 4  # More threads would hold more full-size scans.


class Reading(NamedTuple):
    """How a model takes in a picture. Models with equal ones can share pictures."""

    size: Any = None
    window: Window | None = None
    keeps_dtype: bool = False

    def shrink(self, picture: Array) -> Array:
        """Return a smaller picture that gives the model the very same result."""
        if self.size is None:
            return picture
        return (resize if self.keeps_dtype else shrink)(picture, self.size)


def reading_of(model: Any) -> Reading:
    """Return how a model reads, which is as is unless it begins by resizing."""
    resizer = first_resizer(model)
    if resizer is None:
        return Reading()
    is_plain = isinstance(resizer, Resize) and not isinstance(resizer, StandardImages)
    return Reading(resizer.size, resizer.window, keeps_dtype=is_plain)


def try_to_read(model: Any, samples: Iterable[Any]) -> list[Any]:
    """Replace each path by its picture, or by the error that reading it raised."""
    reading = reading_of(model)
    pictures = list(samples)
    files = [i for i, item in enumerate(pictures) if is_path(item)]

    def read(number: int) -> None:
        index = files[number]
        try:
            picture = read_image(pictures[index], reading.window)
            pictures[index] = reading.shrink(picture)
        except (ValueError, OSError) as error:
            pictures[index] = error

    for_each(read, len(files), _N_READERS)
    return pictures


def read_files(model: Any, images: Any) -> Any:
    """Replace paths by pictures, for a model that is known to take either."""
    if reading_of(model).size is None:
        return images
    samples = as_samples(images)
    if not any(map(is_path, samples)):
        return images
    pictures = try_to_read(model, samples)
    for picture in pictures:
        if isinstance(picture, Exception):
            raise picture
    return pictures
