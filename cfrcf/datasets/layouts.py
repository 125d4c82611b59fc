"""Taking stock of a data folder, whichever way it is laid out."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..io.folders import Listing, list_folder
from ..io.sheets import SHEET_SUFFIXES
from .columns import Table, read_tables
from .folder_layout import apply_folders
from .inventory import Entry, Inventory
from .lookup import fold
from .public import public_collection
from .roles import NONE
from .sheet_layout import apply_tables
from .wording import count, option, quoted

_TEXT_SHEET = re.compile(r"(?i).*(label|metadata|patient).*\.txt")


def take_inventory(
    root: Path,
    sheet: Path | None,
    worksheet: str | None,
    chosen: Mapping[str, str],
    patient_level: int | None,
    require_labels: bool,
) -> Inventory:
    """List the images under `root`; `chosen` names columns by their role."""
    clone = None if chosen else public_collection(root)
    if clone and sheet in (None, *clone.sheets):
        return clone

    listing = list_folder(root)
    inventory = Inventory(
        [Entry(path, path.relative_to(root).as_posix()) for path in listing.images]
    )
    names = [name for name in chosen.values() if name != NONE]
    tables = _given_tables(sheet, names) if sheet else _found_tables(listing, names)
    tables = _on_worksheet(tables, worksheet)
    _check_columns_exist(tables, chosen)
    used = apply_tables(inventory, root, tables, chosen)
    if not listing.images and not inventory.entries:
        raise ValueError(f"There are no images in {root} or below it.")

    labelled_by_sheet = any(entry.label for entry in inventory.entries)
    apply_folders(inventory, patient_level)
    n_classes = len({entry.label for entry in inventory.entries} - {""})
    if tables and not used and (sheet or names or (require_labels and n_classes < 2)):
        cause = "has no column that names the images"
        raise tables[0].ask_for("file", cause, tables[0].header)
    if not (labelled_by_sheet or inventory.problems):
        if require_labels:
            _check_no_labels_lost([t for t in tables if t not in used], inventory)
            _check_folders_give_classes(root, n_classes, used)
        elif used and n_classes < 2:  # Such as images/, beside a sheet of patients.
            inventory.entries = [replace(e, label="") for e in inventory.entries]

    n_others = len(set(listing.others).difference(inventory.sheets))
    if n_others or listing.hidden:
        inventory.notes.append(
            f"Skipped {count(len(listing.hidden), 'hidden file')} and "
            f"{count(n_others, 'non-image')}."
        )
    return inventory


def _given_tables(sheet: Path, names: list[str]) -> list[Table]:
    if sheet == Path(NONE):
        return []
    if tables := read_tables(sheet, names):
        return tables
    raise ValueError(f"{sheet} has no rows below its header.")


def _found_tables(listing: Listing, names: list[str]) -> list[Table]:
    return [
        table
        for path in listing.others
        if path.suffix.lower() in SHEET_SUFFIXES or _TEXT_SHEET.fullmatch(path.name)
        for table in read_tables(path, names)
        # Our own outputs have a file and a label column, too.
        if not any(name.startswith("probability_") for name in table.header)
        and "feature_0" not in table.header
    ]


def _on_worksheet(tables: list[Table], worksheet: str | None) -> list[Table]:
    if worksheet is None:
        return tables
    titles = [table.worksheet for table in tables if table.worksheet]
    if fold(worksheet) not in map(fold, titles):
        raise ValueError(
            f"There is no worksheet '{worksheet}'. Set {option('worksheet')} to "
            f"one of: {quoted(titles)}."
        )
    return [table for table in tables if fold(table.worksheet) in ("", fold(worksheet))]


def _check_columns_exist(tables: list[Table], chosen: Mapping[str, str]) -> None:
    for role, name in chosen.items():
        if name != NONE and not any(table.named(name) for table in tables):
            if not tables:
                raise ValueError(f"There is no sheet to take the column '{name}' from.")
            raise tables[0].ask_for(role, f"has no column '{name}'", tables[0].header)


def _check_no_labels_lost(unused: list[Table], inventory: Inventory) -> None:
    """Stop at labels that fit no image: the folders may be discs, and not classes."""
    folders = {fold(entry.label) for entry in inventory.entries}
    for table in unused:
        for column in table.usual("label"):
            if any(column.cells) and folders.isdisjoint(map(fold, column.cells)):
                raise ValueError(
                    f"{table} has labels in '{column.name}', but no column that names "
                    "the images, their folders or their PatientIDs. Add one, or set "
                    f"{option('sheet')} to 'none' if the folders are the classes."
                )


def _check_folders_give_classes(root: Path, n_classes: int, used: list[Table]) -> None:
    # Beside a sheet, a lone folder such as images/ is not a class.
    if used and n_classes < 2:
        cause = "has no filled column with a usual name for the label"
        raise used[0].ask_for("label", cause, used[0].header)
    if not n_classes:
        raise ValueError(
            f"The images in {root} have no labels. Put them in a folder per class, or "
            f"give a {option('sheet')} with the columns 'file' and 'label'."
        )
