"""Keep what a network reads again and again, wherever there is room for it."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array, Stack, empty_stack, memory_order
from ..memory import SMALL, available_memory
from ._lazy import LazyCubes

_MOST_IN_MEMORY = 2**30  # The system caches a file anyway, but can take that back.

Build = Callable[[LazyCubes], Array]


@contextmanager
def keep(cubes: LazyCubes, build: Build = LazyCubes.whole) -> Iterator[Stack]:
    """Lend ``build(cubes)`` for the length of a ``with`` block, however large it is.

    It is in memory if it is small, or else in a temporary file, or else built anew for
    every batch. The values are the same in each case.

    Parameters
    ----------
    cubes : LazyCubes
    build : callable, optional
        From some of the cubes to an array (n, height, width, maps), in which each
        image's values do not depend on the others'. By default, the cubes as they are.

    Yields
    ------
    Stack
        Indexed by a slice or by indices, and fit for `cfrcf.networks.Batches`.

    Examples
    --------
    >>> from cfrcf import GaborCube
    >>> images = np.zeros((5, 20, 20), np.uint8)
    >>> with keep(LazyCubes(images, GaborCube().fit(images))) as cubes:
    ...     cubes[np.array([4, 0])].shape
    (2, 20, 20, 18)
    """
    if cubes.extractor is None and build is LazyCubes.whole:
        yield cubes.images
        return
    rebuilt = _Fetched(len(cubes), build(cubes[:1])[0], lambda i: build(cubes[i]))
    size = rebuilt.nbytes
    with ExitStack() as files:
        fits = size <= SMALL or size <= available_memory() / 3
        stack: Stack | None = None
        if size > _MOST_IN_MEMORY or not fits:
            stack = _on_disk(rebuilt, map(build, cubes.slabs()), files)
        if stack is None:
            stack = _in_memory(rebuilt, map(build, cubes.slabs())) if fits else rebuilt
        yield stack


@dataclass(frozen=True)
class _Fetched:
    """A stack of `n` cubes like `sample`, which `fetch` gets by their indices."""

    n: int
    sample: Array
    fetch: Callable[[Array], Array]

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, chosen: Any) -> Array:
        is_slice = isinstance(chosen, slice)
        return self.fetch(np.arange(*chosen.indices(self.n)) if is_slice else chosen)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.n, *self.sample.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.sample.dtype

    @property
    def nbytes(self) -> int:
        return self.n * self.sample.nbytes


def _in_memory(like: _Fetched, slabs: Iterator[Array]) -> Array:
    stack, start = empty_stack(len(like), like.sample), 0
    for slab in slabs:
        stack[start : start + len(slab)] = slab
        start += len(slab)
    return stack


def _on_disk(like: _Fetched, slabs: Iterator[Array], files: ExitStack) -> Stack | None:
    """Write the slabs to a file, or return None if no disk takes them.

    The file has no name, so it is gone however the process ends. It is read rather than
    mapped, since mapped pages count as the process's memory.
    """
    folder = _folder_with_room(like.nbytes)
    if folder is None:
        return None
    axes = memory_order(like.sample)
    try:
        file = files.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
        for slab in slabs:
            file.write(np.ascontiguousarray(slab.transpose(axes)).data)
        file.flush()
    except OSError:  # Such as a quota, or a disk that others have filled meanwhile.
        with suppress(OSError):
            files.close()
        return None

    def read(indices: Array) -> Array:
        batch = empty_stack(len(indices), like.sample)
        for cube, index in zip(batch.transpose(axes), indices, strict=True):
            file.seek(int(index) * cube.nbytes)
            file.readinto(cube.data)
        return batch

    return _Fetched(len(like), like.sample, read)


def _folder_with_room(n_bytes: int) -> str | None:
    """Return a temporary folder on a real disk, with twice `n_bytes` free."""
    import psutil

    kinds = {Path(p.mountpoint): p.fstype for p in psutil.disk_partitions(all=True)}
    for folder in tempfile.gettempdir(), "/var/tmp":
        with suppress(OSError):
            path = Path(folder).resolve()
            kind = next((kinds[p] for p in (path, *path.parents) if p in kinds), None)
            is_disk = kind not in ("tmpfs", "ramfs")
            if is_disk and shutil.disk_usage(path).free > 2 * n_bytes:
                return folder
    return None
