"""How large an input may be. Each limit is checked before the memory is taken."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from zipfile import ZipFile

from ..arrays import Array
from ..memory import SMALL, check_fits

MAX_PIXELS = 80_000_000
MAX_DEFLATED_DICOM_BYTES = 200_000_000
MAX_SHEET_BYTES = 20_000_000
MAX_SHEET_CELLS = 2_000_000
MAX_NPZ_BYTES = 4_000_000_000


def check_pixels(height: int, width: int) -> None:
    """Refuse a picture that is empty or has more than `MAX_PIXELS`."""
    if not 0 < height * width <= MAX_PIXELS:
        raise ValueError(
            f"it is {width} x {height} pixels; a picture may have from 1 to "
            f"{MAX_PIXELS:,} pixels"
        )


def check_frames(n_frames: int) -> None:
    """Refuse a volume or a film."""
    if n_frames > 1:
        raise ValueError(
            f"it is a volume or multi-frame file ({n_frames} frames); "
            "save the slices that you need as one file each"
        )


def check_bytes(size: int, limit: int) -> None:
    """Refuse content of `size` bytes if that is more than `limit`."""
    if size > limit:
        raise ValueError(f"its content is over the limit of {limit / 1e6:,.0f} MB")


def within_memory(
    prepare: Callable[[Array], Array], n_images: int
) -> Callable[[Array], Array]:
    """Wrap `prepare`, to refuse early if `n_images` of its results cannot be kept."""
    lock, count, held, next_check = Lock(), 0, 0, SMALL

    def watched(image: Array) -> Array:
        nonlocal count, held, next_check
        image = prepare(image)
        with lock:
            count, held = count + 1, held + getattr(image, "nbytes", 0)
            if held > next_check:
                check_fits(
                    2 * n_images * held // count - held,  # Stacking copies them all.
                    f"Reading {n_images:,} images of this size",
                    "Shrink them as they are read, with prepare=functools.partial("
                    "cfrcf.preprocessing.shrink, size=150)",
                )
                next_check = held + SMALL
        return image

    return watched


def check_unpacked_bytes(path: Path, limit: int) -> None:
    """Refuse a zip archive whose members come to more than `limit` bytes."""
    with ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), limit)
