from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage.filters import gabor_kernel
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold

from cfrcf import (
    ConvReducer,
    FilteredCopy,
    GaborCube,
    GroupedPipeline,
    LaplacianOfGaussian,
    SmallCNN,
    Sobel,
    WholeCube,
    load_model,
    make_phantoms,
    recipe,
    save_model,
)
from cfrcf.cli import main
from cfrcf.evaluation import explain, occlusion
from cfrcf.recipes import RECIPES
from cfrcf.recipes._imani import IMANI

PHANTOMS = make_phantoms(n_patients=6, size=20)
KEPT = np.flatnonzero(
    (PHANTOMS.labels == "clear") | (np.arange(len(PHANTOMS)) % 2 == 0)
)
X, Y, GROUPS = PHANTOMS.images[KEPT], PHANTOMS.labels[KEPT], PHANTOMS.groups[KEPT]
LIGHT = {"backbone": "shufflenet_v2_x1_0", "weights": None}
SMALL = {
    "cfrcf-resnet18": LIGHT | {"join__min_size": 64},
    "sobel-cnn-svm": {"epochs": 1},
    "sobel-cnn-sigmoid": {"epochs": 1},
    "cnn-svm": {"epochs": 1},
    "cnn-sigmoid": {"epochs": 1},
    "cxrvn": {"epochs": 1},
    "cxrvn-gan": {"epochs": 1, "gan_epochs": 1, "model__augmenter__size": 8},
    "gabor-gan-densenet201": LIGHT
    | {"epochs": 1, "gan_epochs": 1, "n_moved": 0, "model__augmenter__size": 8},
    "hho-cnn": LIGHT
    | {"epochs": 1, "gan_epochs": 1, "model__augmenter__size": 8, "crop__grid": 2},
}


def test_every_recipe_is_tested():
    assert set(RECIPES) == {"cfrcf", *IMANI, *SMALL}


@pytest.mark.parametrize("name", SMALL)
def test_each_fits_saves_and_explains(name, tmp_path, monkeypatch):
    monkeypatch.setattr(occlusion, "_N_STEPS", 2)
    model = recipe(name, size=16, random_state=0, **SMALL[name]).fit(X, Y, GROUPS)
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert_array_equal(loaded.predict_proba(X[:3]), model.predict_proba(X[:3]))
    assert explain(loaded, X[0]).heat.shape == (16, 16)


@pytest.mark.parametrize("name", RECIPES)
def test_the_device_and_the_seed_reach_every_part(name):
    params = recipe(name, device="cpu", random_state=7).get_params()
    for setting, value in {"device": "cpu", "random_state": 7}.items():
        found = {params[key] for key in params if key.split("__")[-1] == setting}
        # The classifier hands its own on when it is fitted.
        assert (params[setting] == value) if setting in params else (found == {value})


def test_options_leave_out_and_replace_parts():
    def kinds(name, **options):
        values = recipe(name, **options).get_params().values()
        return {type(value).__name__ for value in values}

    gabor, hho = kinds("gabor-gan-densenet201"), kinds("hho-cnn")
    assert gabor - kinds("gabor-gan-densenet201", gan=False) == {"DCGAN"}
    assert gabor ^ kinds("gabor-gan-densenet201", filter="log") >= {
        "GaborCube",
        "LaplacianOfGaussian",
    }
    assert hho - kinds("hho-cnn", n_thresholds=0) == {"MultilevelThreshold"}
    assert kinds("sobel-cnn-svm") - kinds("cnn-svm") == {"Sobel", "Pipeline"}
    with pytest.raises(ValueError, match="'epoch'\\. It has optimizer, epochs"):
        recipe("cxrvn", epoch=3)


def test_the_gabor_bank_is_that_of_table_2():
    bank = recipe("gabor-gan-densenet201")[-1].estimator.estimator.augmenter.filter
    table = [0.250, 0.177, 0.125, 0.088, 0.062, 0.044, 0.031, 0.022]
    assert_allclose(bank.frequencies, table, atol=6e-4)
    kernels = bank.fit(X).kernels_
    expected = gabor_kernel(0.25, sigma_x=4 * 2**0.5, sigma_y=4)
    rows, columns = (slice(64 - n // 2, 65 + n // 2) for n in expected.shape)
    assert len(kernels) == 64
    assert_allclose(kernels[0, rows, columns], expected, atol=3e-5)


def test_a_filtered_copy_is_the_response_stretched_to_the_images_range(rng):
    image = rng.integers(0, 4096, (12, 15), np.uint16)
    response = ndimage.gaussian_laplace(image.astype(float), 2)
    expected = (response - response.min()) / np.ptp(response) * image.max()
    flat = np.full((5, 5, 3), 90, np.uint8)
    copies, sources = FilteredCopy(LaplacianOfGaussian()).augment([image, flat])
    assert_allclose(copies[0], expected, atol=1)
    assert_array_equal(copies[1], np.zeros_like(flat), strict=True)
    assert_array_equal(sources, [0, 1])


def test_each_map_can_be_a_copy():
    copies, sources = FilteredCopy(GaborCube(1, 3), combine=False).augment(X[:2])
    assert_array_equal(sources, [0, 0, 0, 1, 1, 1])
    assert len({copy.tobytes() for copy in copies}) == 6


def test_a_filter_must_give_maps():
    with pytest.raises(ValueError, match="maps of the image's size"):
        FilteredCopy(WholeCube()).augment(X)


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("gabor-gan-densenet201", {"n_moved": -1}, "n_copies"),
        ("hho-cnn", {"solver": "hawks"}, "solver"),
    ],
)
def test_late_parts_are_checked_before_early_ones_train(name, params, message):
    with pytest.raises(ValueError, match=message):
        recipe(name, **LIGHT, **params).fit(None, None)


def test_a_dark_picture_is_no_error():
    model = recipe("cxrvn", size=16, epochs=1).fit(X, Y)
    assert model.predict(X[:1] // 20)[0] in Y


def test_a_grouped_pipeline_can_be_a_step_of_another():
    inner = GroupedPipeline([("reduce", ConvReducer(epochs=1))])
    outer = GroupedPipeline([("inner", inner), ("end", "passthrough")])
    assert outer.fit(X, Y, GROUPS)[0][0].grouped_
    assert not hasattr(recipe("sobel-cnn-svm"), "fit_transform")


def test_a_search_hands_a_grouped_pipeline_its_patients():
    steps = [("edges", Sobel()), ("reduce", ConvReducer(epochs=1))]
    assert GroupedPipeline(steps).fit(X, Y, GROUPS)[-1].grouped_
    steps = [*steps[:1], ("model", recipe("cfrcf", size=8, reducer=SmallCNN(epochs=1)))]
    search = GridSearchCV(GroupedPipeline(steps), {}, cv=GroupKFold(2))
    with config_context(enable_metadata_routing=True):
        search.fit(
            PHANTOMS.images, np.arange(len(PHANTOMS)) % 2, groups=PHANTOMS.groups
        )
    assert search.best_estimator_[-1].grouped_


def test_the_commands_take_a_pipeline_and_its_parameters(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for index, (image, label) in enumerate(zip(X, Y, strict=True)):
        Path("scans", label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"scans/{label}/{index}.png")
    options = "scans --recipe sobel-cnn-svm --size 8 --set epochs=2"
    for line in (
        f"evaluate {options} --folds 2 --mistakes 1",
        f"compare {options} --recipe cxrvn --folds 2",
        f"train {options} -o model",
        "predict model scans",
        f"explain model scans/{Y[0]}/0.png -o maps",
    ):
        assert main(line.split()) == 0
    assert "--set=epochs=2" in Path("cfrcf-results/report.html").read_text("utf-8")
    assert load_model("model")[-1].estimator_[-1].epochs == 2
    for wrong, cause in {"epochs": "NAME=VALUE", "epochs=few": "not 'few'"}.items():
        assert main(f"train {options} --set {wrong} -o other".split()) == 1
        assert cause in capsys.readouterr().err
