"""The model file: a ZIP archive of a JSON description and the arrays' bytes."""

import io
import json
import os
import re
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..extras import MissingExtraError
from ..io.outputs import whole_files
from .encoding import Decoder, Encoder
from .names import UnsupportedError
from .versions import library_versions

FORMAT = 1
SIZE_LIMITS = {"model.json": 32 * 2**20, "arrays.bin": 2 * 2**30}


def save_model(model: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to a file, whole or not at all.

    Parameters
    ----------
    model : estimator
        One of this package's estimators, or any composition of them with
        scikit-learn's.
    path : path-like
        An earlier file of this name is replaced.

    Raises
    ------
    ValueError
        If the model is not fitted, or holds something that cannot be stored
        without code, such as a function or class of your own.

    See Also
    --------
    load_model
    """
    check_is_fitted(model)
    arrays = io.BytesIO()
    try:
        description = {
            "format": FORMAT,
            "versions": library_versions(),
            "classes": [
                str(label) for label in np.ravel(getattr(model, "classes_", []))
            ],
            "model": Encoder(arrays).encode(model),
        }
        with whole_files(path) as (draft,):
            with zipfile.ZipFile(draft, "w") as archive:
                # A bare ZipInfo has a fixed date, so one model gives one file.
                archive.writestr(
                    zipfile.ZipInfo("model.json"),
                    json.dumps(description),
                    zipfile.ZIP_DEFLATED,
                )
                archive.writestr(zipfile.ZipInfo("arrays.bin"), arrays.getbuffer())
            # Better to learn now than on the day it is needed that it will not load.
            with draft.open("rb") as file:
                _read(file)
    except UnsupportedError as error:
        raise ValueError(f"Cannot save this model: {error}.") from error


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save_model` or ``cfrcf train`` wrote.

    No code from the file is run: it can only name this package's and
    scikit-learn's estimators, and give them numbers.

    Parameters
    ----------
    path : path-like

    Returns
    -------
    estimator
        Fitted, and predicting as it did when it was saved.

    Raises
    ------
    ValueError
        If the file is not a model, is damaged or too large, or is a later release's.
    ImportError
        If the model needs an extra that is not installed.
    """
    with Path(path).open("rb") as file:
        try:
            return _read(file)
        except UnsupportedError as error:
            raise ValueError(f"Cannot load {path}: {error}.") from error
        except (MissingExtraError, MemoryError):
            raise
        # Damage can surface as nearly any error, from any library that gets the state.
        except Exception as error:
            raise ValueError(
                f"Cannot load {path}: it is not a cfrcf model file, or it is "
                "truncated or damaged."
            ) from error


def _read(file: IO[bytes]) -> BaseEstimator:
    with zipfile.ZipFile(file) as archive:
        text, size = _open_member(archive, "model.json")
        # Without a size, read() would unpack more than the archive admits to holding.
        description = json.loads(text.read(size))
        if description["format"] > FORMAT:
            raise UnsupportedError(
                f"its format, {description['format']}, is newer than this release "
                f"reads ({FORMAT}). Upgrade cfrcf"
            )
        _check_release(description["versions"]["cfrcf"])
        arrays, size = _open_member(archive, "arrays.bin")
        model = Decoder(arrays, size).decode(description["model"])
        # The checksum is compared only when the last byte has been read.
        if arrays.read(1) or not isinstance(model, BaseEstimator):
            raise ValueError("The description does not match the arrays.")
    return model


def _check_release(saved_by: str) -> None:
    """Refuse a later release's file, whose new parameters would be ignored."""
    theirs, ours = (
        [int(number) for number in re.findall(r"\d+", release)[:2]]
        for release in (saved_by, version("cfrcf"))
    )
    if theirs > ours:
        raise UnsupportedError(
            f"it was saved by cfrcf {saved_by}, which is newer than this release. "
            "Upgrade cfrcf"
        )


def _open_member(archive: zipfile.ZipFile, name: str) -> tuple[IO[bytes], int]:
    member = archive.getinfo(name)
    if member.file_size > SIZE_LIMITS[name]:
        raise UnsupportedError(
            f"its {name} unpacks to {member.file_size // 2**20:,} MiB, past the limit "
            f"of {SIZE_LIMITS[name] // 2**20:,} MiB"
        )
    # For other methods, zipfile does not bound how much it unpacks at a time.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("Unknown compression.")
    return archive.open(member), member.file_size
