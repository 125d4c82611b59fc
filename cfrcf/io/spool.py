"""Keep arrays in a nameless temporary file, so that memory need not."""

import threading
from typing import IO

import numpy as np


class Spool:
    """Arrays that several threads write to a file, to be read back in any order.

    Attributes
    ----------
    examples : dict
        One array of each shape and dtype.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self.examples: dict[tuple[tuple[int, ...], np.dtype], np.ndarray] = {}
        self._file = file
        self._kinds: dict[int, np.ndarray] = {}
        self._lock = threading.Lock()

    def put(self, array: np.ndarray) -> np.ndarray:
        """Store an array, and return a ticket for it: an array of one number."""
        with self._lock:
            start = self._file.seek(0, 2)
            self._file.write(array.tobytes())
            kind = array.shape, array.dtype
            self._kinds[start] = self.examples.setdefault(kind, array)
        return np.array(start)

    def get(self, ticket: np.ndarray) -> np.ndarray:
        """Return the array that `put` gave this ticket for."""
        like = self._kinds[int(ticket)]
        with self._lock:
            self._file.seek(int(ticket))
            data = bytearray(self._file.read(like.nbytes))
        return np.frombuffer(data, like.dtype).reshape(like.shape)
