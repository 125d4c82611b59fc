"""Loading a data set: take stock, decode the images, and report."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from os import PathLike, cpu_count
from pathlib import Path

import numpy as np

from ..io.errors import reading
from ..io.images import check_window, read_scan
from ..io.levels import grey_if_equal
from ..io.limits import within_memory
from ..io.scan import Scan, Window
from ..io.sheets import SHEET_SUFFIXES
from .dataset import Dataset, stack_images
from .inventory import Entry, Inventory, split_named
from .layouts import take_inventory
from .lookup import fold
from .npz import read_npz
from .patients import compile_pattern, find_patients
from .wording import count, quoted, some

Prepare = Callable[[np.ndarray], np.ndarray]
_MAX_THREADS = 4


def load_dataset(
    path: str | PathLike[str],
    *,
    window: Window | None = None,
    prepare: Prepare | None = None,
    sheet: str | PathLike[str] | None = None,
    worksheet: str | None = None,
    file_column: str | None = None,
    label_column: str | None = None,
    patient_column: str | None = None,
    split_column: str | None = None,
    patient_level: int | None = None,
    patient_pattern: str | None = None,
    require_labels: bool = True,
) -> Dataset:
    """Read labelled images, with their patients and any given split.

    Parameters
    ----------
    path : str or path
        A folder with a subfolder per class or with a label sheet; a label sheet; a
        MedMNIST-style ``.npz``; or a clone of COVID-CT or covid-chestxray-dataset.
    window : (center, width), optional
        Replaces the window of DICOM CT slices, in Hounsfield units.
    prepare : callable, optional
        Applied to each image as it is read, on several threads. Shrink the images
        here to keep memory small.
    sheet : str or path, optional
        The CSV, TSV or XLSX sheet to use in place of those in the folder, or "none".
    worksheet : str, optional
        The worksheet to use, if several in a workbook give labels.
    file_column, label_column, patient_column, split_column : str, optional
        The sheet's columns, if they have unusual names. "none" ignores a column.
    patient_level : int, optional
        Which folder of an image's path is its patient, counting from 1 inside the
        data folder. 0 says that none is.
    patient_pattern : str, optional
        A regular expression that finds the patient in a file's name. Its first
        group is the ID, or else the whole match.
    require_labels : bool, default=True
        If False, a set with no labels at all is read too. Each label is then "".

    Returns
    -------
    Dataset
        Nothing is printed: show its `notes` to the user.

    Raises
    ------
    FileNotFoundError
        If `path` or `sheet` does not exist.
    ValueError
        If the layout is ambiguous. Or, listing them all, if there are unreadable
        images, rows with no file or files with two labels. Or, as a `MemoryError` too,
        if the images cannot fit in memory.
    """
    path = Path(path)
    check_window(window)
    pattern = compile_pattern(patient_pattern)
    prepare = prepare or np.asarray
    with reading(path):
        path.stat()

    if path.suffix.lower() == ".npz":
        inventory, images = read_npz(path)
        scans = [Scan(prepare(grey_if_equal(image))) for image in images]
    else:
        columns = {
            "file": file_column,
            "label": label_column,
            "patient": patient_column,
            "split": split_column,
        }
        chosen = {role: name for role, name in columns.items() if name}
        inventory = take_inventory(
            *_locate(path, sheet), worksheet, chosen, patient_level, require_labels
        )
        scans = _decode(inventory, window, prepare)
    _raise_problems(path, inventory)

    entries = inventory.entries
    groups = find_patients(
        inventory, [s.patient for s in scans], pattern, patient_level
    )
    splits = _splits(inventory)
    if window is not None and not any(scan.is_ct for scan in scans):
        inventory.notes.append("The window changed nothing: no file is a DICOM CT.")
    labels = [entry.label for entry in entries]
    tally = _tally(labels) if any(labels) else "no labels"
    return Dataset(
        images=stack_images([scan.image for scan in scans]),
        labels=np.array(labels),
        groups=groups,
        paths=[entry.path for entry in entries],
        names=[entry.name for entry in entries],
        splits=splits,
        notes=[f"{count(len(labels), 'image')}: {tally}.", *inventory.notes],
        sheets=list(dict.fromkeys(inventory.sheets)),
    )


def _locate(path: Path, sheet: str | PathLike[str] | None) -> tuple[Path, Path | None]:
    """Return the data folder, and the sheet if the user named one."""
    if path.is_dir():
        if sheet is None:
            return path, None
        return path, path / sheet if (path / sheet).is_file() else Path(sheet)
    if path.suffix.lower() in (*SHEET_SUFFIXES, ".txt"):
        return path.parent, path
    mend = (
        "Unpack it first" if path.suffix == ".zip" else "Give the folder that holds it"
    )
    raise ValueError(f"{path} is not a folder, a label sheet or an .npz file. {mend}.")


def _decode(
    inventory: Inventory, window: Window | None, prepare: Prepare
) -> list[Scan]:
    """Read every entry, and add the files that fail to the problems."""
    prepare = within_memory(prepare, len(inventory.entries))

    def read(entry: Entry) -> Scan | str:
        try:
            scan = read_scan(entry.path, window)
        except (ValueError, FileNotFoundError) as error:
            return str(error)
        return scan._replace(image=prepare(scan.image))

    with ThreadPoolExecutor(min(_MAX_THREADS, cpu_count() or 1)) as pool:
        results = list(pool.map(read, inventory.entries))
    inventory.problems += [result for result in results if isinstance(result, str)]
    return [result for result in results if isinstance(result, Scan)]


def _raise_problems(path: Path, inventory: Inventory) -> None:
    problems = [*inventory.problems, *_label_spellings(inventory.entries)]
    if len(problems) == 1:
        raise ValueError(problems[0])
    if problems:
        heading = f"{path} has {len(problems)} problems to mend:"
        raise ValueError("\n  ".join([heading, *problems]))
    if not inventory.entries:
        raise ValueError(f"There are no labelled images in {path}.")


def _label_spellings(entries: list[Entry]) -> Iterator[str]:
    """Yield the labels that differ only in letter case: one class, or two?"""
    spellings = defaultdict(set)
    for entry in entries:
        spellings[fold(entry.label)].add(entry.label)
    for labels in spellings.values():
        if len(labels) > 1:
            yield f"The labels {quoted(sorted(labels))} differ only in case; use one"


def _splits(inventory: Inventory) -> np.ndarray | None:
    splits = [entry.split for entry in inventory.entries]
    if len(set(splits)) == 1:
        return None
    if strays := [e.name for e in inventory.entries if not split_named(e.split)]:
        inventory.notes.append(
            f"Did not use the given split, which puts {count(len(strays), 'image')} "
            f"in none of train, val and test: {some(strays)}."
        )
        return None
    inventory.notes.append(f"The data comes with a split: {_tally(splits)}.")
    return np.array(splits)


def _tally(values: list[str]) -> str:
    return ", ".join(f"{n:,} '{value}'" for value, n in sorted(Counter(values).items()))
