"""From images to probabilities."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted, check_memory

from ..arrays import Array
from ..base import ImageEstimator
from ..calibration import Calibrated
from ..cnn import Softmax
from ..features import LazyCubes
from ..labels import encode_groups, encode_labels
from ..preprocessing import StandardImages
from ..reduction import ConvReducer, Reducer
from ..settings import check_setup
from ._steps import make_steps, spelled_out


class CFRCFClassifier(ClassifierMixin, TransformerMixin, ImageEstimator):
    """Classify images by their contextual features, reduced by convolutional filters.

    Images are resized, turned into cubes, reduced to 100 features and classified.
    Probabilities are calibrated on training patients that were held out in turn. They
    treat all classes as equally common, so that a rare one is not overlooked, and
    `predict` gives the most probable class.

    Parameters
    ----------
    features : transformer, optional
        From images to cubes. By default differential attribute profiles, a Gabor bank
        and LBP: see `cfrcf.classifier.default_features`.
    reducer : transformer, optional
        From cubes to rows of features. By default ``ConvReducer()``.
    classifier : "svm", "rf", "softmax" or a classifier, default="svm"
        ``LinearSVC(C=0.02)`` or a random forest, both with balanced classes, or any
        scikit-learn classifier. "softmax" is the last layer of
        ``ConvReducer(architecture="paper")``, and is not calibrated.
    join : transformer, optional
        From the resized images to more features, such as ``FrozenBackbone()``. They
        are standardised, and together weigh as much as the reducer's.
    size : int or (height, width), default=150
    window : (center, width), optional
        The CT window for DICOM files, in place of their own.
    device : str, default="auto"
        For the reducer and `join`: "cpu", "cuda", or "auto" to leave that to them.
    n_jobs : int, default=-1
        Threads that read images and build cubes; -1 is one per core.
    memory : str or joblib.Memory, optional
        A folder that keeps each trained reducer, as in a Pipeline. With a fixed
        `random_state`, a search then trains it once for all values of `classifier`.
    verbose : bool, default=False
        Show the training's progress on standard error.
    random_state : int or RandomState, optional
        Seeds every part that has no seed of its own.

    Attributes
    ----------
    classes_ : ndarray
    images_, features_, reducer_, join_, classifier_
        The fitted steps, in order.
    grouped_ : bool
        Whether `fit` was given `groups`, so that its inner splits kept patients whole.

    Examples
    --------
    >>> from cfrcf import make_phantoms
    >>> data = make_phantoms(n_patients=8)
    >>> model = CFRCFClassifier().fit(data.images, data.labels, groups=data.groups)
    >>> model.transform(data.images[:2]).shape
    (2, 100)
    """

    __metadata_request__fit: ClassVar = {"groups": True, "shared": UNUSED}

    def __init__(
        self,
        features: Any = None,
        reducer: Any = None,
        classifier: Any = "svm",
        *,
        join: Any = None,
        size: int | tuple[int, int] = 150,
        window: tuple[float, float] | None = None,
        device: str = "auto",
        n_jobs: int | None = -1,
        memory: Any = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.features = features
        self.reducer = reducer
        self.classifier = classifier
        self.join = join
        self.size = size
        self.window = window
        self.device = device
        self.n_jobs = n_jobs
        self.memory = memory
        self.verbose = verbose
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """Set parameters; ``classifier__C`` and the like reach the default parts."""
        for name in "features", "reducer", "classifier":
            if any(key.startswith(f"{name}__") for key in params):
                params[name] = spelled_out(name, params.get(name, getattr(self, name)))
        return super().set_params(**params)

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        shared: dict[str, Any] | None = None,
    ) -> Self:
        """Fit every step.

        Parameters
        ----------
        X : array of shape (n, height, width[, channels]), or list of images or paths
            Images of any sizes: uint8, uint16, or floats from 0 to 1.
        y : array of shape (n,)
            Labels of any type, of two classes or more.
        groups : array of shape (n,), optional
            Each image's patient. Without it, several images of one patient make the
            probabilities too confident.
        shared : dict, optional
            Models that are fitted with the same dict on the same data train a reducer
            only once, if they differ in nothing but `classifier`. Under "cubes",
            `compare` puts a store of cubes that outlives the training set.
        """
        seed = int(check_random_state(self.random_state).randint(2**31))
        features, reducer, classifier, join = make_steps(self, seed)
        # A fit that fails half-way must not leave new steps before an old classifier.
        self.__dict__.pop("classifier_", None)
        check_setup(self)
        self.images_ = StandardImages(self.size, window=self.window, n_jobs=self.n_jobs)
        images = self.images_.fit_transform(X)
        self.classes_, targets = encode_labels(y, len(images))
        self.grouped_ = groups is not None
        patients = encode_groups(groups, len(images))

        def reduce() -> tuple[Any, Any, Array, Array]:
            features.fit(images, targets)
            store = (shared or {}).get("cubes")
            extractor = store.stand_in(features) if store else features
            cubes = self._cubes(images, extractor, reducer)
            if isinstance(reducer, ConvReducer):
                labels = self.classes_[targets]
                return features, reducer, *reducer.fit_held_out(cubes, labels, groups)
            rows = np.asarray(reducer.fit_transform(cubes, targets))
            return features, reducer, rows, np.ones(len(rows), bool)

        inputs = (
            features,
            reducer,
            images,
            self.classes_,
            targets,
            patients,
            self.grouped_,
        )
        self.features_, self.reducer_, rows, unseen = _once(
            reduce, inputs, shared, self.memory
        )
        self.join_ = None if join is None else join.fit(images, targets)
        n_reduced, rows = rows.shape[1], self._joined(rows, images)
        self.classifier_: Softmax | Calibrated
        if isinstance(classifier, Softmax):
            self.centre_, self.spread_ = np.zeros_like(rows[0]), np.ones_like(rows[0])
            self.classifier_ = classifier.adopt(self.reducer_.network_.classify)
            return self
        self.centre_, self.spread_ = rows.mean(axis=0), _spreads(rows, n_reduced)
        self.classifier_ = Calibrated(classifier, seed).fit(
            (rows - self.centre_) / self.spread_, targets, patients, unseen
        )
        return self

    def transform(self, X: Any) -> Array:
        """Return the reduced features, (n, 100) by default, then any joined ones."""
        check_is_fitted(self)
        images = self.images_.transform(X)
        cubes = self._cubes(images, self.features_, self.reducer_)
        return self._joined(self.reducer_.transform(cubes), images)

    def predict_proba(self, X: Any) -> Array:
        """Return each class's probability, in the order of `classes_`."""
        rows = np.asarray(self.transform(X))
        return self.classifier_.predict_proba((rows - self.centre_) / self.spread_)

    def predict(self, X: Any) -> Array:
        """Return the most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Name the reduced features."""
        check_is_fitted(self)
        steps = (step for step in (self.reducer_, self.join_) if step is not None)
        return np.concatenate([step.get_feature_names_out() for step in steps])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classifier_")

    def _joined(self, rows: Array, images: Array) -> Array:
        if self.join_ is None:
            return rows
        more = self.join_.transform(images)
        if np.ndim(more) != 2:
            raise ValueError(
                "join must give one row of features for each image, as FrozenBackbone "
                f"does, but it gives the shape {np.shape(more)}."
            )
        return np.hstack([rows, more])

    def _cubes(self, images: Array, extractor: Any, reducer: Any) -> Any:
        """Build the cubes, unless the reducer can ask for a few at a time."""
        if isinstance(reducer, Reducer):
            return LazyCubes(images, extractor, self.n_jobs)
        return extractor.transform(images)


def _spreads(rows: Array, n_reduced: int) -> Array:
    """Return what gives the reduced and the joined features a variance of 1 in all."""
    reduced, joined = np.split(rows.var(axis=0), [n_reduced])
    # One scale for all keeps the weights that the reducer gave them.
    variances = np.r_[np.full_like(reduced, reduced.sum()), joined * len(joined)]
    return np.sqrt(np.where(variances > 1e-12, variances, 1))


def _once(
    compute: Callable[[], Any], inputs: Any, shared: dict[str, Any] | None, memory: Any
) -> Any:
    """Return ``compute()``, or its earlier result for equal `inputs`."""
    if shared is None and memory is None:
        return compute()
    key = joblib.hash((inputs, version("cfrcf")))
    results = {} if shared is None else shared
    if key not in results:
        from_disk = check_memory(memory).cache(_call, ignore=["compute"])
        results[key] = from_disk(key, compute)
    return results[key]


def _call(key: str, compute: Callable[[], Any]) -> Any:
    return compute()
