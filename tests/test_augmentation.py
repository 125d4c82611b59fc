import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import exposure
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline

from cfrcf import Augmented, EqualizedCopy, RandomAffine, Resize
from cfrcf.augmentation._geometric import _warp

X = np.random.default_rng(0).integers(0, 256, (8, 21, 31), np.uint8)
Y = np.array(list("abababab"))
STILL = {"rotation": 0, "shift": 0, "scale": 0, "random_state": 0}


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, groups=None):
        self.X_, self.y_, self.groups_ = X, y, groups
        return self

    def predict(self, X):
        self.asked_ = X
        return self.y_[: len(X)]


@pytest.mark.parametrize("groups", [None, np.array(list("ppqqrrss"))])
def test_copies_keep_their_sources_label_and_group(groups):
    model = Augmented(Recorder(), [RandomAffine(2, **STILL), EqualizedCopy()])
    seen = model.fit(X, Y, groups).estimator_
    sources = np.r_[:8, np.arange(16) // 2, :8]
    assert model.n_added_ == 24
    assert_array_equal(seen.X_[:24], X[sources[:24]])
    assert_array_equal(seen.y_, Y[sources])
    assert_array_equal(seen.groups_, sources if groups is None else sources // 2)


def test_test_images_are_neither_copied_nor_altered():
    model = Augmented(Recorder(), RandomAffine(**STILL))
    run = cross_validate(model, X, Y, cv=2, return_estimator=True, return_indices=True)
    for fitted, test in zip(run["estimator"], run["indices"]["test"], strict=True):
        assert_array_equal(fitted.estimator_.asked_, X[test])
        assert not {x.tobytes() for x in X[test]} & {
            x.tobytes() for x in fitted.estimator_.X_
        }


def test_flips_mirror_about_half_of_the_copies():
    colour = np.stack(X[:3], axis=-1)
    copies, _ = RandomAffine(40, flip=True, **STILL).augment([colour])
    n_mirrored = sum(np.array_equal(copy, colour[:, ::-1]) for copy in copies)
    assert (
        10
        < n_mirrored
        == 40 - sum(np.array_equal(copy, colour) for copy in copies)
        < 30
    )


@pytest.mark.parametrize(
    ("move", "measure", "low", "high"),
    [
        ({"rotation": 30}, lambda y, x: np.degrees(np.arctan2(y, x)), -30, 30),
        ({"shift": 0.1}, lambda y, x: y, -6.1, 6.1),
        ({"scale": 0.5}, lambda y, x: x, 12 / 1.5, 12 * 1.5),
    ],
)
def test_a_spot_moves_as_far_as_asked_and_no_further(move, measure, low, high):
    y, x = np.mgrid[-30:31, -40:41]
    spot = np.exp(-(y**2 + (x - 12) ** 2) / 8)
    copies, _ = RandomAffine(200, **STILL | move).augment([spot])
    values = [
        measure(*np.subtract(ndimage.center_of_mass(c), (30, 40))) for c in copies
    ]
    assert_allclose([min(values), max(values)], [low, high], atol=(high - low) / 20)


def test_a_crop_stays_inside_the_image():
    ramp = np.tile(np.linspace(0, 1, 100), (5, 1))
    copies, _ = RandomAffine(50, crop=0.5, **STILL).augment([ramp])
    assert all((np.diff(copy[2, 1:-1]) > 0).all() for copy in copies)
    assert 0.49 < min(np.ptp(copy) for copy in copies) < 0.6


def test_equalizing_equals_scikit_image():
    (copy,), _ = EqualizedCopy().augment([X[0] // 3])
    assert_array_equal(copy, np.rint(255 * exposure.equalize_hist(X[0] // 3)))


def test_equalizing_keeps_twelve_bits_twelve():
    copies, _ = EqualizedCopy().augment(X * np.uint16(16))
    assert np.max(copies) == 4095


def test_files_are_read_with_a_pipelines_window(monkeypatch):
    windows = []
    monkeypatch.setattr(
        "cfrcf.preprocessing._resize.read_image",
        lambda path, window: windows.append(window) or X[0],
    )
    pipeline = make_pipeline(Resize(8, window=(40, 400)), Recorder())
    Augmented(pipeline, EqualizedCopy()).fit(["scan.dcm"] * 8, Y)
    assert windows == [(40, 400)] * 8


@pytest.mark.parametrize("images", [X / 255, X * np.uint16(257)], ids=["float", "deep"])
def test_a_pipeline_trains_on_the_dtype_that_it_will_be_asked_about(images):
    pipeline = make_pipeline(Resize(8), Recorder())
    model = Augmented(pipeline, EqualizedCopy()).fit(images, Y)
    model.predict(images)
    seen = model.estimator_[-1]
    assert_array_equal(seen.X_[:8], seen.asked_, strict=True)


def test_bad_augmenters():
    with pytest.raises(ValueError, match="augment method"):
        Augmented(Recorder(), "flip").fit(X, Y)
    with pytest.raises(ValueError, match="n_copies"):
        Augmented(Recorder(), RandomAffine(0)).fit(X, Y)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (23, 14)])
def test_the_warp_is_scipys(dtype, shape, rng):
    image = (rng.random(shape) * 200).astype(dtype)
    matrix, offset = rng.normal(size=(2, 2)), rng.normal(size=2) * 5
    expected = ndimage.affine_transform(image, matrix, offset, order=1, mode="nearest")
    found = _warp(image[..., None], matrix, offset, 0.5 * (dtype != np.float32))
    assert_allclose(found[..., 0], expected, rtol=1e-6)
