"""Apply a fitted model to any number of images, a few at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array
from .evaluation.predictions import classify
from .io.paths import is_path
from .model_inputs import try_to_read
from .parallel import Tasks
from .scale import scale_is_settled

OnError = Callable[[int, Exception], object]
Method = Callable[[Any, list[Any]], Iterable[Any]]

_IMAGES_PER_PREDICTION = 64
_PIXELS_PER_TRANSFORM = 2**20  # A cube can be a hundred times its image.


class Prediction(NamedTuple):
    """One image's label, and its probabilities in the order of ``classes_``."""

    label: Any
    probabilities: Array


def predict_many(
    model: Any,
    images: Iterable[Any],
    *,
    n_jobs: int | None = None,
    on_error: OnError | None = None,
) -> Iterator[Prediction | None]:
    """Classify images or files as they are needed, in constant memory.

    Parameters
    ----------
    model : fitted classifier
    images : iterable of arrays or paths
        Files are read in this process, so workers need not see them.
    n_jobs : int, optional
        How many batches are classified at once, each in its own process. None is 1,
        or what ``joblib.parallel_config`` says when this is called: with
        ``backend="dask"``, the whole cluster.
    on_error : callable, optional
        Called with the position and the error of an image that cannot be read or
        classified, whose result is then None. By default the error is raised.

    Returns
    -------
    iterator of (label, probabilities)
        In the order of `images`. A model without ``predict_proba`` gives an empty
        array of probabilities.
    """
    batches = _batches(model, _one_by_one(images), _IMAGES_PER_PREDICTION)
    return _results(_predict, model, batches, Tasks(n_jobs), on_error)


def transform_many(
    model: Any,
    images: Iterable[Any],
    *,
    n_jobs: int | None = None,
    on_error: OnError | None = None,
) -> Iterator[Array | None]:
    """Give the cubes or features of images or files, in constant memory.

    Parameters
    ----------
    model : fitted transformer
    images, n_jobs, on_error
        As in `predict_many`.

    Returns
    -------
    iterator of ndarray
        One cube or row for each image, in their order.

    Examples
    --------
    >>> from cfrcf import MorphologicalProfile, make_phantoms
    >>> images = make_phantoms(2, size=24).images
    >>> next(transform_many(MorphologicalProfile().fit(images), images)).shape
    (24, 24, 5)
    """
    batches = _batches(model, _one_by_one(images), None)
    return _results(_transform, model, batches, Tasks(n_jobs), on_error)


def _predict(model: Any, pictures: list[Any]) -> Iterable[Prediction]:
    return map(Prediction, *classify(model, pictures))


def _transform(model: Any, pictures: list[Any]) -> Iterable[Array]:
    return np.asarray(model.transform(pictures))


def _one_by_one(images: Any) -> Iterator[Any]:
    if is_path(images):
        raise ValueError(
            f"Expected several images or paths, not {images!r}: pass [it]."
        )
    return iter(np.ravel(images) if hasattr(images, "iloc") else images)


def _batches(
    model: Any, samples: Iterator[Any], batch_size: int | None
) -> Iterator[tuple[list[Any], bool]]:
    """Yield a few pictures, and whether they are from files. None goes by pixels."""
    for first in samples:
        chosen = [first, *islice(samples, (batch_size or 1) - 1)]
        pictures = try_to_read(model, chosen)
        if batch_size is None and not isinstance(pictures[0], Exception):
            n_pixels = max(np.size(pictures[0]), 2**10)
            chosen += islice(samples, _PIXELS_PER_TRANSFORM // n_pixels)
            pictures += try_to_read(model, chosen[1:])
        yield pictures, any(map(is_path, chosen))


def _results(
    method: Method,
    model: Any,
    batches: Iterable[tuple[list[Any], bool]],
    tasks: Tasks,
    on_error: OnError | None,
) -> Iterator[Any]:
    outcomes = tasks.in_order(partial(_apply, method), model, batches)
    try:
        for position, outcome in enumerate(chain.from_iterable(outcomes)):
            if not isinstance(outcome, Exception):
                yield outcome
            elif on_error:
                on_error(position, outcome)
                yield None
            else:
                raise outcome
    finally:
        outcomes.close()


def _apply(method: Method, model: Any, batch: tuple[list[Any], bool]) -> list[Any]:
    """Return each picture's result, or else its error."""
    pictures, has_files = batch
    sound = [picture for picture in pictures if not isinstance(picture, Exception)]
    with scale_is_settled(has_files):
        results = iter(_attempt(method, model, sound) if sound else [])
    return [p if isinstance(p, Exception) else next(results) for p in pictures]


def _attempt(method: Method, model: Any, pictures: list[Any]) -> list[Any]:
    try:
        return list(method(model, pictures))
    except ValueError as error:
        if len(pictures) == 1:
            return [error]
    # One at a time, so that a picture that the model refuses costs only its own result.
    return [_attempt(method, model, [picture])[0] for picture in pictures]
