"""Finding the images that a sheet's cell names."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ..io.formats import IMAGE_SUFFIXES
from ..io.images import read_patient_id
from .inventory import Entry

Parts = tuple[str, ...]


class Lookup:
    """An index of entries by every ending of their path, with and without extension.

    It also knows their folders and PatientIDs, since a row may stand for a patient.
    """

    def __init__(self, entries: Iterable[Entry], root: Path) -> None:
        self._root = root
        self._exact: dict[str, Entry] = {}
        self._whole: dict[Parts, list[Entry]] = defaultdict(list)
        self._files: dict[Parts, list[Entry]] = defaultdict(list)
        self._stems: dict[Parts, list[Entry]] = defaultdict(list)
        self._folders: dict[str, dict[str, Entry]] = defaultdict(dict)
        self.outside: dict[str, Entry] = {}
        for entry in entries:
            *folders, file = _parts(entry.name)
            self._exact[entry.name] = entry
            self._whole[*folders, _stem(file)].append(entry)
            for start in range(len(folders) + 1):
                self._files[*folders[start:], file].append(entry)
                self._stems[*folders[start:], _stem(file)].append(entry)
            for folder in folders:
                self._folders[folder][entry.name] = entry

    def files(self, cell: str, base: Path, hints: Iterable[str] = ()) -> list[Entry]:
        """Return the entries that `cell` could mean, in a sheet that lies in `base`.

        Among files of the same name, those in a folder named by `hints` are taken.
        """
        path = Path(os.path.normpath(base / cell.replace("\\", "/")))
        name = Path(os.path.relpath(path, self._root)).as_posix()
        if name.startswith("../") and path.is_file():
            return [self.outside.setdefault(name, Entry(path, name))]
        if name in self._exact:
            return [self._exact[name]]
        beside_sheet = self._whole.get(_parts(name))
        found = beside_sheet or self._ending_with(_parts(cell))
        for hint in hints if len(found) > 1 else ():
            inside = self._folders.get(fold(hint), {})
            found = [entry for entry in found if entry.name in inside] or found
        return found

    def in_folder(self, cell: str) -> list[Entry]:
        """Return the entries under the folders that are called `cell`."""
        return list(self._folders.get(fold(cell), {}).values())

    def with_patient_id(self, cell: str) -> list[Entry]:
        """Return the DICOM files whose PatientID is `cell`."""
        return self._by_patient_id.get(fold(cell), [])

    @cached_property
    def _by_patient_id(self) -> dict[str, list[Entry]]:
        """Read every header, which only a sheet with a row per patient needs."""
        found = defaultdict(list)
        for entry in self._exact.values():
            if patient := read_patient_id(entry.path).strip():
                found[fold(patient)].append(entry)
        return found

    def _ending_with(self, parts: Parts) -> list[Entry]:
        # The path may come from another computer, so its start need not exist here.
        for start, first in enumerate(parts):
            ending = parts[start:]
            if found := self._files.get(ending) or self._stems.get(ending):
                return found
            # But covid/1.png must not stand in for a missing normal/1.png.
            if first in self._folders:
                break
        return []


def fold(text: str) -> str:
    """Ignore letter case, and the way in which macOS spells accents."""
    return unicodedata.normalize("NFC", text).casefold()


def _parts(path: str) -> Parts:
    return tuple(part for part in re.split(r"[\\/]", fold(path)) if part.strip("."))


def _stem(file: str) -> str:
    return file.rpartition(".")[0] if file.endswith(IMAGE_SUFFIXES) else file
