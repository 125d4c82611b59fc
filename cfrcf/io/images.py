"""Reading one image file, whatever its format."""

from os import PathLike
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np

from .errors import reading
from .formats import FORMATS, VOLUME_SUFFIXES, identify
from .pictures import read_picture
from .scan import Scan, Window


def read_image(path: str | PathLike[str], window: Window | None = None) -> np.ndarray:
    """Read one picture as a viewer would show it.

    Parameters
    ----------
    path : str or path
        A PNG, JPEG, TIFF, BMP, WebP or DICOM file. Its content decides, not its name.
    window : (center, width), optional
        In Hounsfield units. Replaces the window of a DICOM CT slice, and leaves
        every other file alone.

    Returns
    -------
    ndarray of shape (height, width) or (height, width, 3)
        uint8 spanning 0..255 or uint16 spanning 0..65535. Grey if the file's
        channels are equal.

    Raises
    ------
    FileNotFoundError
        If there is no such file.
    ValueError
        If the file is damaged, too large, a volume or not an image.
    """
    check_window(window)
    return read_scan(Path(path), window).image


def read_scan(path: Path, window: Window | None = None) -> Scan:
    """Read the picture at `path` together with its patient."""
    with reading(path), _open(path) as file:
        file_format = identify(file)
        if file_format is None:
            raise ValueError(_why_unknown(path, file))
        if file_format == "DICOM":
            from .dicom import read_dicom  # pydicom is slow to import.

            return read_dicom(file, window)
        return Scan(read_picture(file, file_format))


def read_patient_id(path: Path) -> str:
    """Return a DICOM file's PatientID, or '' for any other file."""
    with reading(path), _open(path) as file:
        if identify(file) != "DICOM":
            return ""
        from .dicom import read_patient

        return read_patient(file)


def check_window(window: Window | None) -> None:
    """Refuse a window that is not a finite centre and a width of at least 1."""
    if window is None:
        return
    if np.shape(window) != (2,) or not np.isfinite(window).all() or window[1] < 1:
        raise ValueError(
            "The window must be a center and a width of at least 1, such as "
            f"-600,1500; got {window}"
        )


def _open(path: Path) -> IO[bytes]:
    """Open a file, or a member of an archive given as ``archive.zip/member``."""
    for parent in path.parents if ".zip" in str(path) else ():
        if parent.suffix == ".zip" and parent.is_file():
            with ZipFile(parent) as archive:
                return archive.open(path.relative_to(parent).as_posix())
    return path.open("rb")


def _why_unknown(path: Path, file: IO[bytes]) -> str:
    if path.name.lower().endswith(VOLUME_SUFFIXES):
        return "it is a volume; save the slices that you need as one file each"
    if not file.read(1):
        return "the file is empty"
    return f"it is not an image in a supported format ({', '.join(FORMATS)})"
