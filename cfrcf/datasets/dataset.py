"""The loaded data set."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .wording import count, quoted

NO_ID = "no-id:"
"""Begins the patient ID that is made up for an image that has none."""


@dataclass(eq=False)
class Dataset:
    """Images with their labels and patients, all in the same order.

    Attributes
    ----------
    images : ndarray
        Of shape (n, height, width) or (n, height, width, channels) if the images
        share a shape and dtype. Otherwise a 1-D object array of images.
    labels : ndarray of str
    groups : ndarray of str, or None
        Each image's patient. An image with no ID is a group by itself. None if no
        patient is known.
    paths : list of Path
        The file that each image came from.
    names : list of str
        Each file relative to the data folder, with forward slashes.
    splits : ndarray of str, or None
        "train", "val" or "test" for each image, if the data comes with a split.
    notes : list of str
        Sentences for the user: class counts, what was skipped, where the patients
        came from.
    sheets : list of Path
        The label sheets that were read.
    """

    images: np.ndarray = field(repr=False)
    labels: np.ndarray = field(repr=False)
    groups: np.ndarray | None = field(repr=False)
    paths: list[Path] = field(repr=False)
    names: list[str] = field(repr=False)
    splits: np.ndarray | None = field(default=None, repr=False)
    notes: list[str] = field(default_factory=list)
    sheets: list[Path] = field(default_factory=list, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    def given_split(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices to train on and to test on, as the data gives them.

        "train" and "val" stand against "test", or "train" against "val" if there
        is no "test".

        Raises
        ------
        ValueError
            If there is no such split, or a patient is on both sides of it.
        """
        if self.splits is None or len(set(self.splits)) < 2:
            raise ValueError(
                "The data has no given split. Put the class folders under train/ and "
                "test/, or give the sheet a 'split' column."
            )
        held_out = self.splits == ("test" if "test" in self.splits else "val")
        if self.groups is not None:
            shared = np.intersect1d(self.groups[held_out], self.groups[~held_out])
            if shared.size:
                raise ValueError(
                    f"The given split has {count(shared.size, 'patient')} on both "
                    f"sides, which would inflate the score: {quoted(shared)}. "
                    "Move each to one side, or use folds in place of the given split."
                )
        return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def stack_images(images: Sequence[np.ndarray]) -> np.ndarray:
    """Return images in the form of `Dataset.images`."""
    if len({(image.shape, image.dtype) for image in images}) == 1:
        return np.stack(images)
    return np.fromiter(images, dtype=object, count=len(images))
