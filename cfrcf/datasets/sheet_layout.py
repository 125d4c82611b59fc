"""Labels, patients and splits from label sheets."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from .columns import Column, Table
from .inventory import Entry, Inventory, first_split, split_named
from .lookup import Lookup, fold
from .roles import choose_columns
from .wording import option, quoted, some


def apply_tables(
    inventory: Inventory, root: Path, tables: list[Table], chosen: Mapping[str, str]
) -> list[Table]:
    """Copy what `tables` say onto the entries, and return the tables that were used.

    `chosen` holds the column names that the user gave, by role.
    """
    lookup = Lookup(inventory.entries, root)
    sheets = [(table, choose_columns(table, lookup, chosen)) for table in tables]
    if unused := [table for table, columns in sheets if not columns]:
        inventory.notes.append(f"No column names the images in {some(unused)}.")
    sheets = [(table, columns) for table, columns in sheets if columns]
    labelling = [table for table, columns in sheets if "label" in columns]
    _check_one_source(labelling, root)

    lookup.outside.clear()  # Forget what was only looked up to choose the columns.
    for table, columns in sheets:
        inventory.problems += _apply_rows(table, columns, lookup)
        names = quoted(dict.fromkeys(column.name for column in columns.values()))
        inventory.notes.append(f"Read the columns {names} of {table}.")
        inventory.sheets.append(table.path)
    inventory.entries += lookup.outside.values()
    if labelling:
        inventory.drop_unlabelled("with no row in the sheet")
        if "label" not in chosen:
            inventory.problems += _against_class_folders(inventory.entries)
    return [table for table, _ in sheets]


def _check_one_source(labelling: list[Table], root: Path) -> None:
    """Allow several sheets with labels only if each is for another split."""
    splits = [_split_of(table) for table in labelling]
    if len(splits) < 2 or (all(splits) and len(set(splits)) == len(splits)):
        return
    if len({table.path for table in labelling}) == 1:
        name, candidates = "worksheet", [table.worksheet for table in labelling]
    else:
        name = "sheet"
        candidates = [table.path.relative_to(root).as_posix() for table in labelling]
    raise ValueError(
        f"{len(labelling)} sheets in {root} give labels. Set {option(name)} to one "
        f"of: {quoted(dict.fromkeys(candidates))}."
    )


def _split_of(table: Table) -> str:
    return first_split([table.worksheet, table.path.stem, table.path.parent.name])


def _apply_rows(
    table: Table, columns: dict[str, Column], lookup: Lookup
) -> Iterator[str]:
    """Copy each row onto its entries, and yield what is wrong with the rows."""
    for number in table.overlong_rows:
        yield f"{table}, row {number}: it has more cells than the header"
    sheet_split = _split_of(table)
    for index, number in enumerate(table.row_numbers):
        facts = {role: column.cells[index] for role, column in columns.items()}
        if any(facts.values()):
            split = facts.get("split", sheet_split)
            facts["split"] = split_named(split) or split
            for problem in _apply_row(facts, lookup, table.path.parent):
                yield f"{table}, row {number}: {problem}"


def _apply_row(facts: dict[str, str], lookup: Lookup, base: Path) -> Iterator[str]:
    (kind,) = facts.keys() & {"file", "folder", "PatientID"}
    cell = facts.pop(kind)
    if kind == "folder":
        entries = lookup.in_folder(cell)
    elif kind == "PatientID":
        entries = lookup.with_patient_id(cell)
    elif len(entries := lookup.files(cell, base, facts.values())) > 1:
        yield f"'{cell}' could be any of {some([entry.name for entry in entries])}"
        return
    if not entries:
        what = "with the PatientID" if kind == "PatientID" else kind
        yield f"there is no image {what} '{cell}'" if cell else f"it names no {kind}"
    elif facts.get("label") == "":
        yield f"'{cell}' has no label"
    for entry in entries:
        for role, value in facts.items():
            known = getattr(entry, role)
            if known and value and known != value:
                yield f"{entry.name} has two {role}s, '{known}' and '{value}'"
            setattr(entry, role, known or value)


def _against_class_folders(entries: list[Entry]) -> Iterator[str]:
    """Yield the files that lie in one class's folder and have another in the sheet."""
    classes = {fold(entry.label) for entry in entries}
    for level in range(min((len(entry.folders) for entry in entries), default=0)):
        folders = [entry.folders[level] for entry in entries]
        if len(set(folders)) > 1 and classes.issuperset(map(fold, folders)):
            for entry, folder in zip(entries, folders, strict=True):
                if fold(folder) != fold(entry.label):
                    yield (
                        f"{entry.name} has two labels, '{folder}' by its folder "
                        f"and '{entry.label}' in the sheet"
                    )
