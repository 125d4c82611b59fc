"""Write results without ever losing a file."""

import csv
import os
import re
import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

# What a spreadsheet would run. A signed number, such as the label -1, is harmless.
_FORMULA = re.compile(r"(?![+-][\d.]*\Z)(\s*[=+\-@]|[\t\r])")


def check_destination(
    path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]] = ()
) -> None:
    """Find out, before any long work, whether a file can be written.

    Parameters
    ----------
    path : path-like
        The file to write. Its folder need not exist yet, and is not created.
    inputs : iterable of path-like
        Files that must not be replaced, under any of their names.

    Raises
    ------
    OSError
        If the file cannot be written.
    ValueError
        If it is one of the inputs.
    """
    target = Path(os.path.realpath(path))
    if target.exists():
        if not target.is_file():
            raise OSError(f"Cannot write {path}: it is a folder or a device.")
        if any(Path(name).exists() and target.samefile(name) for name in inputs):
            raise ValueError(f"{path} is one of the inputs. Choose another output.")
        if not os.access(target, os.W_OK):
            raise OSError(f"Cannot write {path}: it is read-only.")
    folder = nearest_folder(target)
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror} ({folder}).") from error


def nearest_folder(path: Path) -> Path:
    """Return the folder of a file to be written, or the nearest above that exists."""
    parents = Path(os.path.realpath(path)).parents
    return next(parent for parent in parents if parent.exists())


@contextmanager
def whole_files(*paths: str | os.PathLike[str]) -> Iterator[list[Path]]:
    """Write files whole or not at all.

    The block writes drafts, which take the files' places only once it has ended
    without an error. Until then, earlier files of those names are untouched.

    Parameters
    ----------
    *paths : path-like
        The files to write. Missing folders are created.

    Yields
    ------
    list of Path
        One empty draft for each file.
    """
    for path in paths:
        check_destination(path)
    targets = [Path(os.path.realpath(path)) for path in paths]
    # Beside the target, because a rename is atomic only within one file system.
    drafts = [path.with_name(f".cfrcf-{secrets.token_hex(8)}") for path in targets]
    try:
        for draft, target in zip(drafts, targets, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
        yield drafts
        for draft in drafts:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        for draft, target in zip(drafts, targets, strict=True):
            draft.replace(target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def open_text(path: Path) -> TextIO:
    """Open a file for UTF-8 text, which may hold file names that are not Unicode."""
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def write_csv(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Write rows of CSV, in which text stays text.

    A cell that a spreadsheet would take for a formula gets a leading apostrophe.

    Parameters
    ----------
    file : text file
    rows : iterable of iterable
        Written one at a time, as they are produced.
    """
    csv.writer(file).writerows(map(_as_text, row) for row in rows)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_npz(
    path: Path,
    arrays: Mapping[str, ArrayLike],
    name: str,
    rows: Iterable[NDArray[Any]],
    n_rows: int,
) -> None:
    """Write an ``.npz`` whole or not at all, with one array too large to hold.

    Parameters
    ----------
    path : Path
    arrays : mapping of str to array-like
        The small arrays.
    name : str
        The large array's name.
    rows : iterable of ndarray
        Its rows, which are written as they are produced.
    n_rows : int
        How many rows there are in all; at least one.
    """
    with whole_files(path) as (draft,), zipfile.ZipFile(draft, "w") as archive:
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w") as file:
                np.save(file, array, allow_pickle=False)
        with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
            for number, row in enumerate(rows):
                if number == 0:
                    shape = (n_rows, *row.shape)
                    header = {"descr": row.dtype.str, "fortran_order": False}
                    npy.write_array_header_1_0(file, header | {"shape": shape})
                file.write(row.tobytes())
