import json
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.feature import local_binary_pattern
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from cfrcf import (
    CFRCFClassifier,
    ConvReducer,
    FirstComponent,
    MorphologicalProfile,
    WholeCube,
    make_phantoms,
    recipe,
)
from cfrcf.cli import main
from cfrcf.evaluation import compare, explain
from cfrcf.recipes import QUICK_RECIPES, RECIPES

HEADS = "svm", "rf"
REDUCED = [f"cfrcf-{c}-{h}" for c in ("mp", "gabor", "emap") for h in HEADS]
CONVENTIONAL = [
    f"conventional-{c}-{h}" for c in ("mp", "gabor", "emap", "lbp") for h in HEADS
]
IMANI = [*REDUCED, *CONVENTIONAL, "cnn"]
DATA = make_phantoms(n_patients=12, size=16)


def small(name, epochs=2, **params):
    model = recipe(name, size=16, random_state=0, **params)
    if isinstance(model.reducer, ConvReducer):
        model.set_params(reducer__epochs=epochs)
    return model


def test_the_papers_fifteen_methods_are_recipes_that_share_no_step():
    assert set(IMANI) < set(RECIPES)
    for name in IMANI:
        assert recipe(name).reducer is not recipe(name).reducer
    for name in *REDUCED, "cnn":
        assert repr(recipe(name).reducer) == "ConvReducer(architecture='paper')"


@pytest.mark.parametrize(
    ("cube", "n_values"), [("mp", 337_500), ("gabor", 1_215_000), ("emap", 1_485_000)]
)
def test_whole_rgb_cubes_have_the_sizes_of_table_6(cube, n_values, rng):
    images = rng.integers(0, 256, (2, 40, 40, 3), np.uint8)
    model = recipe(f"conventional-{cube}-svm", reducer=WholeCube())
    assert model.fit(images, [0, 1]).transform(images).shape == (2, n_values)


@pytest.mark.parametrize("name", IMANI)
def test_every_method_learns_stripes_and_can_be_explained(name, rng):
    labels = np.arange(36) % 2
    images = rng.integers(0, 40, (36, 16, 16), np.uint8)
    images[labels == 1] += np.tile(np.uint8([200, 200, 200, 0]), 4)
    model = small(name, epochs=8).fit(images[:24], labels[:24])
    assert model.score(images[24:], labels[24:]) > 0.9
    assert len(model.get_feature_names_out()) == model.transform(images[:1]).size
    assert explain(model, images[25]).label == 1


def test_the_svm_and_the_forest_of_a_cube_share_a_reducer(monkeypatch):
    trained, fit = [], ConvReducer.fit_held_out
    monkeypatch.setattr(
        ConvReducer, "fit_held_out", lambda *args: trained.append(1) or fit(*args)
    )
    models = {name: small(name, epochs=1) for name in REDUCED[:4]}
    split = np.isin(DATA.groups, np.unique(DATA.groups)[:4])
    splits = [(np.flatnonzero(~split), np.flatnonzero(split))]
    compare(models, DATA.images, DATA.labels, DATA.groups, splits, copies=None)
    assert len(trained) == 2


def test_the_svm_is_libsvms_linear_one_but_for_its_penalised_offset():
    model = small("conventional-mp-svm").fit(DATA.images, DATA.labels)
    rows = (model.transform(DATA.images) - model.centre_) / model.spread_
    reference = SVC(kernel="linear", class_weight="balanced").fit(rows, DATA.labels)
    weights = model.classifier_.estimator_.coef_[0], reference.coef_[0]
    assert np.corrcoef(*weights)[0, 1] > 0.98


def test_lbp_features_are_the_histogram_of_uniform_codes(rng):
    images = rng.integers(1, 2**8, (4, 16, 16), np.uint8)
    model = small("conventional-lbp-svm").fit(images, [0, 1, 0, 1])
    codes = local_binary_pattern(images[0], 16, 5, "uniform").astype(int)
    expected = np.bincount(codes.ravel(), minlength=18) / codes.size
    assert_allclose(model.transform(images)[0], expected, atol=0.01)


def test_cnn_answers_with_its_networks_softmax_on_all_channels(rng):
    images = rng.integers(0, 256, (12, 16, 16, 3), np.uint8)
    model = small("cnn").fit(images, list("abc") * 4)
    with torch.no_grad():
        logits = model.reducer_.network_(torch.tensor(images).permute(0, 3, 1, 2) / 255)
    assert_allclose(model.predict_proba(images), logits.softmax(dim=1), atol=1e-5)


@pytest.mark.parametrize("reducer", [None, ConvReducer(), FirstComponent()])
def test_only_the_papers_network_has_a_softmax(reducer):
    with pytest.raises(ValueError, match="'softmax' needs"):
        CFRCFClassifier(None, reducer, "softmax").fit(DATA.images, DATA.labels)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_first_component_is_that_of_the_training_pixels(dtype, rng):
    levels = rng.random((9, 5, 7, 4)) * rng.random((9, 1, 1, 1)) * [50, 250, 90, 10]
    cubes = levels.astype(np.uint8) if dtype == np.uint8 else levels.astype(dtype) / 255
    pixels = (cubes / (255 if dtype == np.uint8 else 1)).reshape(9, -1, 4)
    reference = PCA(1).fit(np.vstack(pixels[:6]))
    expected = reference.transform(np.vstack(pixels[6:])).reshape(3, 35)
    found = FirstComponent().fit(cubes[:6]).transform(cubes[6:])
    assert_allclose(found, expected, atol=1e-6)


def test_flat_cubes_have_a_flat_component():
    cubes = np.full((2, 3, 3, 2), 7, np.uint8)
    assert_allclose(FirstComponent().fit_transform(cubes), 0, atol=1e-7)


@pytest.mark.parametrize("reducer", [FirstComponent(), WholeCube()], ids=repr)
def test_a_model_builds_few_cubes_at_a_time(reducer, monkeypatch):
    sizes, build = [], MorphologicalProfile.transform
    monkeypatch.setattr(
        MorphologicalProfile,
        "transform",
        lambda self, X: sizes.append(len(X)) or build(self, X),
    )
    model = recipe("conventional-mp-svm", reducer=reducer, size=128)
    images = DATA.images[:20]
    found = model.fit(images, np.arange(20) % 2).transform(images)
    assert max(sizes) == 4
    cubes = model.features_.transform(model.images_.transform(images))
    assert_array_equal(found, reducer.fit_transform(cubes))


@pytest.mark.parametrize("reducer", [FirstComponent(), WholeCube()], ids=repr)
def test_cubes_of_another_size_or_scale_are_refused(reducer):
    reducer.fit(DATA.images)
    with pytest.raises(ValueError, match="put Resize first"):
        reducer.transform(DATA.images[:, 1:])
    with pytest.raises(ValueError, match="another scale"):
        reducer.transform(DATA.images.astype(float))


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run a command in a folder that holds the phantoms as ``scans``."""
    monkeypatch.chdir(tmp_path)
    for index, (image, label) in enumerate(zip(DATA.images, DATA.labels, strict=True)):
        Path("scans", label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"scans/{label}/{index}.png")
    return lambda line: main(line.split())


@pytest.mark.parametrize("name", ["conventional-lbp-svm", "cnn"])
def test_the_commands_take_a_model_with_no_cube(name, command):
    options = f"scans --recipe {name} --size 8"
    image = next(Path("scans").glob("*/0.png"))
    assert command(f"evaluate {options} --folds 2 --mistakes 1") == 0
    assert command(f"train {options} -o model") == 0
    assert command(f"predict model {image}") == 0
    assert command(f"explain model {image} -o maps") == 0


def test_compare_runs_a_few_quick_recipes_unless_told(command):
    assert command("compare scans --size 16 --folds 2 -o out") == 0
    compared = json.loads(Path("out/comparison.json").read_text())["recipes"]
    assert tuple(compared) == QUICK_RECIPES
    assert not set(compared) & {*REDUCED, "cnn"}
