"""Notice input that is plainly on another scale than the training data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

PeakRange = tuple[float, float]

_settled = ContextVar("settled", default=False)


def is_settled() -> bool:
    """Return whether this is inside `scale_is_settled`."""
    return _settled.get()


@contextmanager
def scale_is_settled(settled: bool = True) -> Iterator[None]:
    """Skip the check for pictures from `read_image`: a dark one is truly dark."""
    token = _settled.set(settled or is_settled())
    try:
        yield
    finally:
        _settled.reset(token)


def peak_range(peaks: Iterable[float]) -> PeakRange:
    """Return the lowest and highest peak of the training images that are not black."""
    lit = [peak for peak in peaks if peak] or [0.0]
    return min(lit), max(lit)


def check_scale(found: float, fitted: PeakRange, *, below: float, above: float) -> None:
    """Refuse a peak `below` times under the highest fitted one, or `above` times over.

    `found` is the peak of a whole batch, since one dark picture proves nothing.
    """
    dimmest, brightest = fitted
    is_odd = not min(brightest / below, dimmest / 2) < found < brightest * above
    if is_odd and found and brightest and not is_settled():
        raise ValueError(
            "The input is on another scale than the training data: its peak is "
            f"{found / brightest:.3g} times theirs. uint8 must span 0..255, uint16 "
            "0..65535 and floats 0..1."
        )
