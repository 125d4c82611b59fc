"""Choosing the column that holds the files, the labels, the patients and the split."""

from collections.abc import Callable, Mapping

from .columns import Column, Table, may_identify
from .inventory import split_named
from .lookup import Lookup
from .wording import quoted

NONE = "none"
"""The name that turns off a column or the sheet. It can be typed on a command line."""

_SAMPLE_SIZE = 200


def choose_columns(
    table: Table, lookup: Lookup, chosen: Mapping[str, str]
) -> dict[str, Column]:
    """Return the column of each role that `table` has, or none if it lists no image.

    `chosen` holds the names that the user gave, by role. A table whose rows stand
    for whole patients has the role "folder" or "PatientID" in place of "file".
    """
    given = {
        role: [] if name == NONE else table.named(name)
        for role, name in chosen.items()
        if name == NONE or table.named(name)
    }
    patients = given.get("patient", _patient_columns(table))
    candidates = {
        "file": given.get("file") or _file_columns(table, lookup, patients),
        "label": given.get("label", _label_columns(table)),
        "patient": patients,
        "split": given.get("split", _split_columns(table)),
    }
    if not candidates["file"]:
        return {}
    for role, found in candidates.items():
        if any(column.cells != found[0].cells for column in found):
            cause = f"has {len(found)} columns that could hold the {role}"
            raise table.ask_for(role, cause, [column.name for column in found])
    columns = {role: found[0] for role, found in candidates.items() if found}

    if lookup.files(columns["file"].name, table.path.parent):
        raise ValueError(
            f"{table} has no header. Add a first row that names the columns, such as "
            "file,label,patient."
        )
    if "patient" not in columns and "patient" not in given:
        _check_no_patients(table, columns)
    key = columns["file"]
    names_files = _naming_most_files([key], table, lookup, share=0)
    if _mostly_found(key, lookup.in_folder) and (key in patients or not names_files):
        columns["folder"] = columns.pop("file")
    # Even if it names files too: patient 7 need not be in 7.dcm.
    elif key in patients and _mostly_found(key, lookup.with_patient_id):
        columns["PatientID"] = columns.pop("file")
    return columns


def _file_columns(table: Table, lookup: Lookup, patients: list[Column]) -> list[Column]:
    """Go by what the cells name here as well, since headers come in every language."""
    usual = table.usual("file")
    return (
        _naming_most_files(usual, table, lookup, share=0)
        or [column for column in patients if _mostly_found(column, lookup.in_folder)]
        or _naming_most_files(table.columns, table, lookup, share=0.5)
        or usual[:1]
        or [c for c in patients if _mostly_found(c, lookup.with_patient_id)]
        or [c for c in table.named("folder") if _mostly_found(c, lookup.in_folder)]
    )


def _naming_most_files(
    columns: list[Column], table: Table, lookup: Lookup, share: float
) -> list[Column]:
    """Return those that name the most files, if for more than `share` of the rows.

    Columns that name the very same files, as a name and a path do, count as one.
    """
    rows = range(0, len(table.row_numbers), len(table.row_numbers) // _SAMPLE_SIZE + 1)
    by_files: dict[tuple[tuple[str, ...], ...], Column] = {}
    for column in columns:
        found = (lookup.files(column.cells[row], table.path.parent) for row in rows)
        by_files.setdefault(tuple(tuple(e.name for e in f) for f in found), column)
    scores = {
        files: (sum(len(names) == 1 for names in set(files)), len(set().union(*files)))
        for files in by_files
    }
    best = max(scores.values(), default=(0, 0))
    if best[1] <= share * len(rows):
        return []
    return [column for files, column in by_files.items() if scores[files] == best]


def _mostly_found(column: Column, find: Callable[[str], object]) -> bool:
    cells = set(column.cells) - {""}
    return sum(bool(find(cell)) for cell in cells) > len(cells) / 2


def _label_columns(table: Table) -> list[Column]:
    """Prefer the column called label to any that only tell its classes in detail."""
    columns = table.usual("label")
    for label in table.named("label"):
        if label in columns and all(_determines(c, label) for c in columns):
            return [label]
    return columns


def _patient_columns(table: Table) -> list[Column]:
    """Prefer a patient ID that contains the other columns' groups, such as cases."""
    columns = table.usual("patient")
    for column in columns:
        is_id = "patient" in column.name.lower() and "name" not in column.name.lower()
        if is_id and all(_determines(other, column) for other in columns):
            return [column]
    return columns


def _split_columns(table: Table) -> list[Column]:
    return [c for c in table.usual("split") if any(map(split_named, c.cells))]


def _determines(column: Column, other: Column) -> bool:
    """Say whether each value in `column` goes with just one value in `other`."""
    pairs = {pair for pair in zip(column.cells, other.cells, strict=True) if pair[0]}
    return len(pairs) == len(dict(pairs)) and all(value for _, value in pairs)


def _check_no_patients(table: Table, columns: Mapping[str, Column]) -> None:
    """Stop at a column of repeating IDs: to pass over patients would leak them."""
    unused = [column for column in table.columns if column not in columns.values()]
    if suspects := [column.name for column in unused if may_identify(column)]:
        cause = f"may have patients under an unusual name ({quoted(suspects)})"
        raise table.ask_for("patient", cause, [*suspects, NONE])
