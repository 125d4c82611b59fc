"""How much memory is left, and the refusal to take more than that."""

from contextlib import suppress
from pathlib import Path

SMALL = 2**26  # Bytes that are not worth asking the system about.
# A container's limit, in the second and the first version of Linux's cgroups.
_LIMIT_FILES = (
    "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes",
)


class NotEnoughMemoryError(MemoryError, ValueError):
    """The input would need more memory than there is. Nothing was allocated."""


def available_memory() -> int:
    """Return the bytes that this process can still take without swapping."""
    import psutil  # Small jobs never get here.

    process = psutil.Process()
    used = process.memory_info()
    rooms = [psutil.virtual_memory().available]
    for file in _LIMIT_FILES:
        with suppress(OSError, ValueError):  # No container, or the word "max".
            rooms.append(int(Path(file).read_text()) - used.rss)
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        rooms.append(cap - used.vms)
    return max(0, min(rooms))


def check_fits(n_bytes: int, what: str, mend: str) -> None:
    """Refuse `what`, which needs `n_bytes`, if there is not that much memory left."""
    if n_bytes > SMALL and n_bytes > (room := available_memory()):
        raise NotEnoughMemoryError(
            f"{what} would need {n_bytes / 1e9:,.2f} GB of memory, but "
            f"{room / 1e9:,.2f} GB is available. {mend}."
        )


def check_cubes_fit(n_images: int, bytes_each: int) -> None:
    """Refuse to build whole cubes that there is no memory for."""
    check_fits(
        n_images * bytes_each,
        f"The cubes of {n_images:,} image(s)",
        "Use CFRCFClassifier(features=...), which builds a few cubes at a time, or "
        "transform fewer or smaller images",
    )
