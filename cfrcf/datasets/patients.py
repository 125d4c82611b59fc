"""Deciding which images belong to one patient."""

import re
from collections.abc import Sequence

import numpy as np

from .dataset import NO_ID
from .inventory import Inventory
from .lookup import fold
from .wording import count, option, some

PATIENT_NAME = (
    r"(?i)(?:(?<![a-z])(?:patient|person|subject|subj|sub|case|pat|pt)|^p)[-_ ]?\d+"
)
_BLANKS = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"}
_BLANKS |= {"anon", "anonymous", "anonymized", "anonymised"}


def find_patients(
    inventory: Inventory,
    dicom_ids: Sequence[str],
    pattern: re.Pattern[str] | None,
    level: int | None,
) -> np.ndarray | None:
    """Return each entry's patient, and note where the IDs came from.

    The first source that tells patients apart is used, and later ones fill its blanks.
    """
    entries = inventory.entries
    folders = [entry.patient_folder for entry in entries]
    sources = {
        "the sheet": [entry.patient for entry in entries],
        "DICOM's PatientID": list(dicom_ids),
        "the folder names": folders,
        "the file names": _guess_from_names([entry.path.stem for entry in entries]),
    }
    if len(set(dicom_ids)) == len(dicom_ids):
        # Some anonymisers give every file a new ID, which would split a patient.
        sources["DICOM's PatientID"] = sources.pop("DICOM's PatientID")
    if pattern:
        sources = {"the name pattern": _match_names(inventory, pattern), **sources}
    elif level:
        sources = {"the folder names": folders, **sources}

    patients = [""] * len(entries)
    used: list[str] = []
    for source, cells in sources.items():
        ids = _cleaned(cells)
        if len(set(ids)) == 1 and ids[0] and source != "the sheet":
            inventory.notes.append(f"Did not use {source}: all are '{ids[0]}'.")
        elif (filled := _fill_blanks(patients, ids)) != patients:
            patients = filled
            used.append(source)
    inventory.notes += _describe(patients, used, guessed_folders=level is None)
    if not used:
        return None
    return np.array(
        [p or NO_ID + e.name for p, e in zip(patients, entries, strict=True)]
    )


def compile_pattern(pattern: str | None) -> re.Pattern[str] | None:
    """Compile the user's `pattern`, if there is one."""
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        raise ValueError(
            f"{option('patient_pattern')} is not a regular expression: {error}."
        ) from None


def _match_names(inventory: Inventory, pattern: re.Pattern[str]) -> list[str]:
    ids = []
    for entry in inventory.entries:
        match = pattern.search(entry.path.name) or pattern.search(entry.name)
        ids.append((match[min(pattern.groups, 1)] or "") if match else "")
    if not any(ids):
        names = [entry.name for entry in inventory.entries]
        raise ValueError(
            f"{option('patient_pattern')} '{pattern.pattern}' matches none of the "
            f"file names: {some(names)}."
        )
    return ids


def _guess_from_names(stems: list[str]) -> list[str]:
    """Read names such as ``patient12_slice3``, if any such patient recurs."""
    ids = [m[0] if (m := re.search(PATIENT_NAME, stem)) else "" for stem in stems]
    named = {pair for pair in zip(stems, ids, strict=True) if pair[1]}
    return (
        ids if len({patient for _, patient in named}) < len(named) else [""] * len(ids)
    )


def _cleaned(cells: Sequence[str]) -> list[str]:
    """Blank the placeholders, and spell ``P1`` and ``p1`` as whichever came first."""
    spelling = dict.fromkeys(_BLANKS, "")
    return [spelling.setdefault(fold(" ".join(c.split())), c.strip()) for c in cells]


def _fill_blanks(patients: list[str], ids: list[str]) -> list[str]:
    """Give each blank the patient of an image that shares its ID, or else that ID."""
    pairs = list(zip(patients, ids, strict=True))
    known = {"": ""}
    for patient, other in pairs:
        # An ID that several known patients share is a site or a placeholder.
        if patient and known.setdefault(other, patient) != patient:
            known[other] = ""
    return [patient or known.get(other, other) for patient, other in pairs]


def _describe(patients: list[str], used: list[str], guessed_folders: bool) -> list[str]:
    if not used:
        return [
            "No patient IDs were found, so each image counts as a patient. If some "
            "have several images, scores will be too high: give a sheet with a "
            f"'patient' column, or set {option('patient_pattern')}."
        ]
    ids = list(dict.fromkeys(filter(None, patients)))
    notes = [f"{count(len(ids), 'patient')}, from {' and '.join(used)}: {some(ids)}."]
    if guessed_folders and "the folder names" in used:
        notes.append(
            f"If the folders are not patients, set {option('patient_level')} to 0."
        )
    if blanks := patients.count(""):
        notes.append(
            f"No patient ID for {count(blanks, 'image')}; each counts as a patient."
        )
    return notes
