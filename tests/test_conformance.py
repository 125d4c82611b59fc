"""What every public estimator must do, checked once over all of them."""

import pickle
from collections import OrderedDict
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import nn

import cfrcf
from cfrcf import (
    CXRVN,
    DCGAN,
    EWACGAN,
    AdaptiveContrast,
    AttributeProfile,
    Augmented,
    CFRCFClassifier,
    ConvReducer,
    CubeUnion,
    Equalize,
    EqualizedCopy,
    FineTuned,
    FirstComponent,
    FrozenBackbone,
    GaborCube,
    Grey,
    GroupedPipeline,
    LaplacianOfGaussian,
    LocalBinaryPattern,
    MorphologicalProfile,
    MultilevelThreshold,
    OcclusionCrop,
    Resize,
    SmallCNN,
    Sobel,
    WholeCube,
)


@pytest.fixture(scope="module", autouse=True)
def tiny_backbones():
    """The checks fit some hundred times, which is too often for a real backbone."""

    def tiny(name):
        layers = (
            nn.Conv2d(3, 8, 16, 16),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d(2),
            nn.Flatten(),
        )
        return nn.Sequential(
            OrderedDict(rest=nn.Sequential(*layers), fc=nn.Linear(32, 1))
        )

    with patch("torchvision.models.get_model", tiny):
        yield


def small_classifier(**params):
    reducer = ConvReducer(8, "paper", epochs=3)
    return CFRCFClassifier(
        MorphologicalProfile([1]), reducer, size=8, n_jobs=1, random_state=0, **params
    )


ESTIMATORS = [
    MorphologicalProfile(),
    AttributeProfile({"area": [3, 9], "std": [0.1]}),
    GaborCube(1, 3, 7),
    LocalBinaryPattern(8, 1),
    LocalBinaryPattern(8, 1, output="histogram"),
    CubeUnion([MorphologicalProfile(), GaborCube(1, 2, 5)]),
    Resize(9),
    Grey(),
    FirstComponent(),
    WholeCube(),
    ConvReducer(6, epochs=1, random_state=0),
    ConvReducer(6, "paper", epochs=1, random_state=0),
    CFRCFClassifier(reducer=ConvReducer(epochs=1), size=16, random_state=0),
    Augmented(small_classifier(), EqualizedCopy()),
    Sobel(),
    LaplacianOfGaussian(),
    AdaptiveContrast(),
    Equalize(),
    MultilevelThreshold(),
    OcclusionCrop(make_pipeline(Resize(6), WholeCube(), LogisticRegression()), grid=2),
    SmallCNN(epochs=2, random_state=0),
    CXRVN(epochs=4, random_state=0),
    FineTuned("resnet18", None, epochs=3, learning_rate=0.03, random_state=0),
    FrozenBackbone("resnet18", None, min_size=64, random_state=0),
]
# Neither transformers nor classifiers of their own, and so tested in other files.
OTHERS = {DCGAN, EWACGAN, GroupedPipeline}
X = np.random.default_rng(0).integers(0, 256, (12, 14, 17), np.uint8)
Y = np.array(["a", "b", "c"] * 4)


def outputs(estimator, images):
    is_classifier = hasattr(estimator, "predict_proba")
    return (estimator.predict_proba if is_classifier else estimator.transform)(images)


def assert_same(found, expected):
    assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


@pytest.fixture(scope="module", params=ESTIMATORS, ids=lambda e: type(e).__name__)
def estimator(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(estimator):
    return clone(estimator).fit(X, Y)


def test_the_list_has_every_public_estimator():
    public = [getattr(cfrcf, name) for name in cfrcf.__all__]
    with_fit = {c for c in public if isinstance(c, type) and hasattr(c, "fit")}
    assert with_fit - OTHERS == {type(estimator) for estimator in ESTIMATORS}


def test_constructor_only_stores(estimator):
    name = type(estimator).__name__
    estimator_checks.check_no_attributes_set_in_init(name, estimator)
    estimator_checks.check_get_params_invariance(name, estimator)
    estimator_checks.check_set_params(name, estimator)
    assert not get_tags(estimator).input_tags.two_d_array


def test_fit_leaves_the_parameters_alone(estimator, fitted):
    assert repr(fitted) == repr(estimator)
    for value in fitted.get_params().values():
        if hasattr(value, "fit"):
            with pytest.raises(NotFittedError):
                check_is_fitted(value)


def test_unfitted_use(estimator):
    with pytest.raises(NotFittedError):
        outputs(estimator, X)


def test_pickle(fitted):
    assert_array_equal(
        outputs(pickle.loads(pickle.dumps(fitted)), X), outputs(fitted, X)
    )


def test_refit_forgets(estimator, fitted):
    other = np.random.default_rng(1).random((8, 11, 10, 3)) / 4
    refitted = clone(estimator).fit(other, np.arange(8) % 2).fit(X, Y)
    assert_array_equal(outputs(refitted, X), outputs(fitted, X))


def test_order_and_company_do_not_matter(fitted):
    whole = outputs(fitted, X)
    assert_same(outputs(fitted, X[::-1]), whole[::-1])
    assert_same(outputs(fitted, X[4:5]), whole[4:5])


def test_memory_layout_does_not_matter(fitted):
    expected = outputs(fitted, X)
    read_only = X.copy()
    read_only.flags.writeable = False
    for form in read_only, np.asfortranarray(X), list(X), X[..., None]:
        assert_array_equal(outputs(fitted, form), expected)


def test_input_is_not_changed(estimator):
    images = X / np.float32(255)
    outputs(clone(estimator).fit(images, Y), images)
    assert_array_equal(images, X / np.float32(255))


def test_grey_stored_as_rgb(fitted):
    assert_same(outputs(fitted, np.stack([X] * 3, axis=-1)), outputs(fitted, X))


def test_every_output_is_named(fitted):
    if hasattr(fitted, "transform"):
        result, names = fitted.transform(X), fitted.get_feature_names_out()
        assert len(set(names)) == len(names)
        assert len(names) == (1 if result.ndim == 3 else result.shape[-1])
    else:
        assert_array_equal(fitted.classes_, ["a", "b", "c"])


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (np.where(X == 7, np.nan, 0.5), "NaN"),
        (np.where(X == 7, np.inf, 0.5), "infinity"),
        (X[:0], "empty"),
        (X[:, :0], "empty"),
        (X[:, 0], "3 or 4 dimensions"),
        (X[..., None, None], "3 or 4 dimensions"),
        (X.astype(np.int16), "dtype int16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_images(estimator, fitted, images, message):
    with pytest.raises(ValueError, match=message):
        clone(estimator).fit(images, Y)
    with pytest.raises(ValueError, match=message):
        outputs(fitted, images)


def test_another_channel_count(fitted):
    with pytest.raises(ValueError, match="2 channel"):
        outputs(fitted, np.stack([X, X[::-1]], axis=-1))
    if not isinstance(fitted, Grey):
        with pytest.raises(ValueError, match="3 channel"):
            outputs(fitted, np.stack([X, X[::-1], X], axis=-1))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (MorphologicalProfile(radii=(1, 0)), "radii must be a positive integer"),
        (MorphologicalProfile(radii=2), "radii must be a sequence"),
        (MorphologicalProfile(radii=(2, 2)), "must not repeat"),
        (AttributeProfile({"volume": [1]}), "'area', 'diagonal'"),
        (AttributeProfile({"area": []}), "area thresholds"),
        (AttributeProfile({"std": [np.nan]}), "std thresholds"),
        (AttributeProfile(builder="fast"), "builder"),
        (GaborCube(window=10**6), "window .* at most 1001"),
        (GaborCube(n_orientations=2.5), "n_orientations"),
        (GaborCube(aspect_ratio=0), "aspect_ratio"),
        (LocalBinaryPattern(n_points=33), "at most 32"),
        (LocalBinaryPattern(24, method="ror", output="histogram"), "too many"),
        (CubeUnion([]), "list of transformers"),
        (CubeUnion([GaborCube(), LocalBinaryPattern(output="histogram")]), "cubes"),
        (Resize((3, -1)), "size"),
        (ConvReducer(architecture="deep"), "'compact', 'paper'"),
        (ConvReducer(epochs=0), "epochs"),
        (ConvReducer(validation_fraction=1), "validation_fraction"),
        (ConvReducer(patience=2, validation_fraction=0), "patience needs"),
        (ConvReducer(device="tpu"), "device"),
        (ConvReducer(device="cuda:99"), "no such GPU"),
        (CFRCFClassifier(classifier="tree"), "'svm', 'rf'"),
        (CFRCFClassifier(features="gabor"), "features must be a transformer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_impossible_parameters(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit_transform(X, Y)


class OnRows(BaseEstimator):
    """Show an image estimator rows as small images, for scikit-learn's checks."""

    def __init__(self, inner):
        self.inner = inner

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.required = get_tags(self.inner).target_tags.required
        return tags

    def images(self, X, reset=False):
        rows = validate_data(self, X, reset=reset, dtype=np.float64)
        if reset:
            self.centre_, self.spread_ = rows.mean(), rows.std() + 1
        levels = 0.5 + np.arctan((rows - self.centre_) / self.spread_) / np.pi
        return np.tile(levels[:, None].repeat(6, axis=2), (1, 6, 1))

    def fit(self, X, y=None):
        self.inner_ = clone(self.inner).fit(self.images(X, reset=True), y)
        return self

    def ask(self, method, X):
        check_is_fitted(self)
        return getattr(self.inner_, method)(self.images(X))


class RowTransformer(TransformerMixin, OnRows):
    def transform(self, X):
        return self.ask("transform", X).reshape(len(np.asarray(X)), -1).astype(float)


class RowClassifier(ClassifierMixin, OnRows):
    @property
    def classes_(self):
        return self.inner_.classes_

    def predict(self, X):
        return self.ask("predict", X)

    def predict_proba(self, X):
        return self.ask("predict_proba", X)


def adds_something(check):
    """Leave out what float32 sums fail by rounding, and what only the adapter sees.

    `test_order_and_company_do_not_matter` and `test_memory_layout_does_not_matter`
    check the same on images.
    """
    name = check.func.__name__
    if name.startswith("check_methods_") or name == "check_array_api_input":
        return False
    return name == "check_estimators_pickle" or "readonly_memmap" not in check.keywords


def run_checks(estimator):
    adapter = RowClassifier if hasattr(estimator, "predict") else RowTransformer
    checks = estimator_checks.estimator_checks_generator(adapter(estimator))
    return len([check(adapted) for adapted, check in checks if adds_something(check)])


def test_scikit_learns_own_checks(estimator):
    if isinstance(estimator, CFRCFClassifier):
        estimator = small_classifier()  # The checks fit some eighty times.
    assert run_checks(estimator) > 40


def test_the_checks_catch_a_broken_estimator(monkeypatch):
    def noise(self, X):
        return np.random.default_rng().random(np.shape(X))

    monkeypatch.setattr(Grey, "transform", noise)
    with pytest.raises(AssertionError):
        run_checks(Grey())
