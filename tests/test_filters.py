"""Edges, contrast and thresholds."""

import sys
from itertools import combinations, pairwise

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import exposure, filters
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from cfrcf import CubeUnion, MorphologicalProfile, load_model, save_model
from cfrcf.arrays import convert, to_unit
from cfrcf.preprocessing import (
    AdaptiveContrast,
    Equalize,
    LaplacianOfGaussian,
    MultilevelThreshold,
    Sobel,
    _cross_entropy,
)

FILTERS = [
    Sobel(),
    LaplacianOfGaussian(1.5),
    AdaptiveContrast(2),
    Equalize(),
    MultilevelThreshold(3),
]
SHAPES = [(1, 1), (1, 6), (5, 1), (2, 2), (13, 20)]
X = np.random.default_rng(0).integers(0, 256, (3, 13, 20, 2), np.uint8)


@pytest.fixture(params=FILTERS, ids=lambda part: type(part).__name__)
def part(request):
    return clone(request.param)


@pytest.fixture
def few_hawks(monkeypatch):
    monkeypatch.setattr(_cross_entropy, "_N_ITERATIONS", 2)


def test_each_channel_is_treated_alone_and_the_shape_is_kept(part):
    whole = part.set_params(n_jobs=2).fit_transform(X)
    assert whole.shape == X.shape
    assert_array_equal(part.fit_transform(X[..., 1]), whole[..., 1], strict=True)
    assert_array_equal(part.fit_transform(X[..., 1:]), whole[..., 1:], strict=True)


@pytest.mark.parametrize("dtype", [np.uint16, np.float32, np.float64])
def test_any_dtype_gives_the_same_picture(part, dtype):
    expected, found = part.fit_transform(X), part.transform(convert(X, dtype))
    is_derivative = isinstance(part, Sobel | LaplacianOfGaussian)
    assert expected.dtype == (np.float32 if is_derivative else np.uint8)
    assert found.dtype == (np.float32 if is_derivative else dtype)
    rounding = 1e-6 if is_derivative else 0.51 / 255
    assert_allclose(to_unit(found), to_unit(expected), atol=rounding)


@pytest.mark.parametrize("level", [0, 77, 255])
def test_flat_images(part, level):
    expected = {Sobel: 0, LaplacianOfGaussian: 0, Equalize: 255}.get(type(part), level)
    for shape in SHAPES:
        found = part.fit_transform(np.full((1, *shape), level, np.uint8))
        assert_allclose(found, np.full((1, *shape), expected), atol=1e-3)


def test_in_a_saved_pipeline_and_union(part, tmp_path):
    model = make_pipeline(part, CubeUnion([clone(part), MorphologicalProfile([1])]))
    cubes = model.fit_transform(X[..., 0])
    save_model(model, tmp_path / "model.cfrcf")
    loaded = load_model(tmp_path / "model.cfrcf")
    assert_array_equal(loaded.transform(X[..., 0]), cubes)
    assert len(set(loaded.get_feature_names_out())) == cubes.shape[-1] == 4


@pytest.mark.parametrize("shape", SHAPES)
def test_against_other_libraries(shape, rng):
    image = rng.integers(0, 256, shape, np.uint8)
    for part, expected in [
        (Sobel(), filters.sobel(image)),
        (LaplacianOfGaussian(1.3), ndimage.gaussian_laplace(image / 255, 1.3)),
        (Equalize(), np.rint(exposure.equalize_hist(image).astype(float) * 255)),
    ]:
        # scikit-image rounds the shares to float32, which can tip a half.
        slack = 1 if isinstance(part, Equalize) else 1e-6
        assert_allclose(part.fit_transform([image])[0], expected, atol=slack)


def test_adaptive_contrast_follows_its_formula(rng):
    image = 0.5 + rng.uniform(-0.5, 0.5, (12, 30)) * np.linspace(0, 1, 30)
    squares = sliding_window_view(np.pad(image, 2, "symmetric"), (5, 5))
    mean, spread = squares.mean(axis=(2, 3)), squares.std(axis=(2, 3))
    gain = np.clip(0.4 * image.mean() / spread, 1, 4)
    assert (gain.min(), gain.max()) == (1, 4)
    expected = np.clip(mean + gain * (image - mean), 0, 1)
    found = AdaptiveContrast(2, 0.4, 4).fit_transform([image])[0]
    assert_allclose(found, expected, atol=1e-4)


def naive_cross_entropy(pixels, thresholds):
    total = 0.0
    for low, high in pairwise([0, *thresholds, 256]):
        members = [p for p in pixels if low <= p < high]
        total += sum(p * np.log(p * len(members) / sum(members)) for p in members if p)
    return total / len(pixels)


@pytest.mark.parametrize("seed", range(24))
def test_exact_thresholds_against_brute_force(seed):
    rng, n = np.random.default_rng(seed), 1 + seed % 4
    levels = rng.choice(256 if seed % 3 else 12, rng.integers(1, 9), replace=False)
    levels[:2] = (0, 255)[: len(levels)] if seed % 5 < 2 else levels[:2]
    pixels = levels.repeat(rng.integers(1, 6, len(levels))).tolist()
    # Every level for one threshold; for more, all that part the pixels differently.
    candidates = range(1, 256) if n == 1 else sorted([*levels.tolist(), *[256] * n])
    best = min(naive_cross_entropy(pixels, t) for t in combinations(candidates, n))
    image = np.array([[pixels]], np.uint8)
    (found,) = MultilevelThreshold(n).fit(image).thresholds(image)
    assert found.shape == (n,)
    assert naive_cross_entropy(pixels, found.tolist()) == pytest.approx(best, abs=1e-9)
    histogram = np.bincount(pixels, minlength=256)
    assert _cross_entropy.cross_entropy(histogram, found) == pytest.approx(
        best, abs=1e-9
    )


def test_a_pixel_becomes_the_highest_threshold_that_it_reaches():
    segmenter = MultilevelThreshold(5).fit(X)
    thresholds = segmenter.thresholds(X)[:, None, None]
    expected = np.where(X[..., None, :] >= thresholds, thresholds, 0).max(axis=3)
    assert_array_equal(segmenter.transform(X), expected)


def test_an_image_with_few_levels_is_unchanged():
    image = np.array([[[9, 40, 40, 255]]], np.uint8)
    segmenter = MultilevelThreshold(5).fit(image)
    assert segmenter.thresholds(image).tolist() == [[9, 9, 9, 40, 255]]
    assert_array_equal(segmenter.transform(image), image)


def test_the_hawks_find_an_easy_optimum():
    images = X[:1, ..., 0]
    hawks = MultilevelThreshold(1, "hho", random_state=0).fit_transform(images)
    assert_array_equal(hawks, MultilevelThreshold(1).fit_transform(images))


def test_the_hawks_depend_on_the_seed_alone(few_hawks):
    def found(images, seed, n_jobs=None):
        hawks = MultilevelThreshold(6, "hho", random_state=seed, n_jobs=n_jobs)
        return hawks.fit(images).thresholds(images)

    assert_array_equal(found(X[::-1], 0, n_jobs=2)[::-1], found(X, 0))
    assert not np.array_equal(found(X, 1), found(X, 0))
    assert (found(np.full((1, 2, 2), 7, np.uint8), 0) == 7).all()


def test_unseeded_hawks_repeat_themselves_once_fitted(few_hawks, tmp_path):
    hawks = MultilevelThreshold(6, "hho").fit(X)
    save_model(hawks, tmp_path / "model.cfrcf")
    loaded = load_model(tmp_path / "model.cfrcf")
    assert_array_equal(loaded.transform(X), hawks.transform(X))


def test_the_hawks_name_their_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "niapy", None)
    with pytest.raises(ImportError, match=r"cfrcf\[hho\]"):
        MultilevelThreshold(solver="hho").fit(X)


@pytest.mark.parametrize(
    ("part", "images", "message"),
    [
        (LaplacianOfGaussian(0), X, "sigma"),
        (AdaptiveContrast(1.5), X, "radius"),
        (AdaptiveContrast(max_gain=0.5), X, "max_gain must be at least 1"),
        (MultilevelThreshold(256), X, "n_thresholds .* at most 255"),
        (MultilevelThreshold(solver="otsu"), X, "'exact', 'hho'"),
        (AdaptiveContrast(), X.astype(float), "scale 0..1"),
        (MultilevelThreshold(), X.astype(float), "scale 0..1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(part, images, message):
    with pytest.raises(ValueError, match=message):
        part.fit_transform(images)
