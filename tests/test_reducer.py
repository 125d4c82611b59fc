import pickle

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.fft import dct
from scipy.linalg import logm
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from torch import nn

from cfrcf import ConvReducer
from cfrcf.features import LazyCubes
from cfrcf.networks import PaperNetwork, _batches
from cfrcf.networks import train as real_train
from cfrcf.networks._pooling import log_covariance, mean_and_spread, mean_by_band
from cfrcf.reduction import _ridge
from cfrcf.reduction._blocks import condense

RNG = np.random.default_rng(0)
NOISE = RNG.integers(0, 200, (60, 12, 14, 2), np.uint8)
Y = np.arange(60) // 3 % 2
GROUPS = np.arange(60) // 3
CUBES = NOISE + (40 * Y[:, None, None, None] * (np.arange(14) < 7)[:, None]).astype(
    "u1"
)
both = pytest.mark.parametrize("architecture", ["compact", "paper"])
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def reducer(architecture, **params):
    defaults = {"epochs": 3, "random_state": 0, "device": "cpu"}
    return ConvReducer(10, architecture, **defaults | params)


def unrotated(features):
    return dct(features, norm="ortho")


def test_the_papers_dense_layer_has_68_million_weights():
    with torch.device("meta"):
        network = PaperNetwork((150, 150, 15), 100, 2)
    assert network.reduce.weight.shape == (100, 32 * 146 * 146)


def test_paper_training_equals_a_plain_loop(monkeypatch):
    seen = {}

    def train(network, *arguments, **schedule):
        seen.update(schedule, start=pickle.loads(pickle.dumps(network)))
        return real_train(network, *arguments, **schedule)

    monkeypatch.setattr("cfrcf.reduction._conv.train", train)
    ours = reducer("paper", batch_size=20).fit(CUBES, Y)
    order, start = seen["orders"][0], seen["start"]
    assert len(order) == 54
    plain = nn.Sequential(
        *(nn.Conv2d(2, 16, 3, bias=False), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Conv2d(16, 32, 3, bias=False), nn.BatchNorm2d(32), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(32 * 8 * 10, 10), nn.Linear(10, 2)),
    )
    weights = list(start.parameters())
    weights[6] = weights[6].view(10, 8, 10, 32).permute(0, 3, 1, 2).flatten(1)
    for parameter, weight in zip(plain.parameters(), weights, strict=True):
        parameter.data = weight.detach().contiguous()
    standard = (CUBES - CUBES[order].mean((0, 1, 2))) / CUBES[order].std((0, 1, 2))
    inputs, labels = torch.tensor(standard).float().permute(0, 3, 1, 2), torch.tensor(Y)
    optimizer = torch.optim.Adam(plain.parameters(), 0.001, weight_decay=0.0001)
    for batch in np.split(order, [20, 40]) * 3:
        optimizer.zero_grad()
        nn.functional.cross_entropy(plain(inputs[batch]), labels[batch]).backward()
        optimizer.step()
    assert_allclose(
        ours.transform(CUBES), plain.eval()[:-1](inputs).detach(), atol=2e-3
    )


@both
def test_learns_and_keeps_its_history(architecture):
    model = reducer(architecture, epochs=8, batch_size=16, validation_fraction=0.2)
    history = model.fit(CUBES, Y, GROUPS).history_
    assert len(history["loss"]) == len(history["validation_loss"]) == 8
    assert history["loss"][-1] < history["loss"][0] / 2


@both
def test_one_seed_gives_one_result_and_global_seeds_stay(architecture):
    before, n_threads = torch.get_rng_state(), torch.get_num_threads()
    results = [
        reducer(architecture, random_state=s).fit_transform(CUBES, Y) for s in (1, 1, 2)
    ]
    assert_array_equal(results[0], results[1])
    assert not np.allclose(results[0], results[2])
    assert torch.equal(before, torch.get_rng_state())
    assert torch.get_num_threads() == n_threads


@both
def test_stops_early_on_whole_patients(architecture):
    model = reducer(architecture, epochs=200, patience=2).fit(NOISE, Y, GROUPS)
    losses, held = model.history_["validation_loss"], model.validation_indices_
    assert len(losses) == np.argmin(losses) + 3
    assert set(np.bincount(GROUPS[held])) == {0, 3}
    assert model.grouped_


def test_early_stopping_goes_back_to_the_best_weights():
    stopped = reducer("paper", epochs=200, patience=2).fit(NOISE, Y)
    best = reducer("paper", epochs=len(stopped.history_["loss"]) - 2).fit(NOISE, Y)
    assert_array_equal(stopped.transform(NOISE), best.transform(NOISE))


def test_nothing_learns_from_the_validation_share():
    model = reducer("compact", validation_fraction=0.2).fit(CUBES, Y, GROUPS)
    expected, held = model.transform(CUBES), model.validation_indices_
    altered = CUBES.copy()
    altered[held] = 255 - altered[held]
    features, _ = model.fit_held_out(altered, Y, GROUPS)
    assert_array_equal(model.transform(CUBES), expected)
    assert_allclose(features[held], model.transform(altered[held]), atol=1e-5)


@both
@pytest.mark.parametrize("share", [0, 0.2])
def test_fit_transform_is_transform_without_a_second_pass(
    architecture, share, monkeypatch
):
    sizes, convert = [], _batches.to_tensor

    def count(images, device):
        if not torch.is_grad_enabled():  # Not the batches of the training loop.
            sizes.append(len(images))
        return convert(images, device)

    monkeypatch.setattr(_batches, "to_tensor", count)
    model = reducer(architecture, epochs=1, validation_fraction=share)
    features = model.fit_transform(CUBES, Y, groups=GROUPS)
    assert sum(sizes) == len(CUBES)
    assert model.grouped_
    assert_allclose(features, model.transform(CUBES), atol=1e-5)


@pytest.mark.parametrize("most_direct", [0, 1000])
@pytest.mark.parametrize("shape", [(40, 90), (90, 12), (5, 1)])
def test_ridges_equal_scikit_learns(shape, most_direct, monkeypatch, rng):
    monkeypatch.setattr(_ridge, "_MOST_ROWS_DIRECT", most_direct)
    monkeypatch.setattr(_ridge, "_SKETCH_RANK", 16)
    values = (rng.normal(0.5, 1, shape) / shape[1] ** 0.5).astype("f4")
    targets = np.resize(np.float32([1, -1]), len(values))
    weights = rng.uniform(0.5, 2, (len(values), 4))
    weights[:2, 1] = weights[-2:, 2] = 0
    weights[1::2, 3] = 0  # One side alone: solved before the first step.
    solved, intercepts = _ridge.solve_ridges(values, targets, weights, 0.15)
    for k, rows in enumerate(weights.T > 0):
        ridge = Ridge(0.15).fit(values[rows], targets[rows], weights[rows, k])
        assert_allclose(solved[:, k], ridge.coef_, atol=2e-3)
        assert intercepts[k] == pytest.approx(ridge.intercept_, abs=2e-3)


def test_held_out_features_do_not_know_their_patients_labels():
    twins = np.repeat(NOISE, 3, axis=0)
    labels, groups = np.repeat(Y, 3), np.arange(180) // 3
    model = reducer("compact", epochs=20)
    held_out, unseen = model.fit_held_out(twins, labels, groups)
    assert unseen.all()
    seen, held_out = unrotated(model.transform(twins)), unrotated(held_out)
    for unit in 0, 1:  # From the statistics, and from the convolutions.
        assert roc_auc_score(labels, seen[:, unit]) > 0.95
        assert roc_auc_score(labels, held_out[:, unit]) < 0.7


@pytest.mark.parametrize("n_components", [1, 2, 7, 100])
@pytest.mark.parametrize("n_classes", [2, 3, 9])
def test_a_never_held_out_images_features_are_what_transform_gives(
    n_components, n_classes
):
    labels = np.arange(18) % n_classes
    model = ConvReducer(n_components, epochs=1, random_state=0)
    held_out, _ = model.fit_held_out(CUBES[:18], labels, groups=labels)
    assert held_out.shape == (18, n_components)
    held_out, features = unrotated(held_out), unrotated(model.transform(CUBES[:18]))
    # The convolutions' units are one member's there, and all members' here.
    n_sides = {2: 1, 3: 3, 9: 9}[n_classes]
    same = np.r_[:n_sides, 2 * n_sides : 100]
    same = same[same < n_components]
    assert_allclose(held_out[:, same], features[:, same], atol=2e-3)


@pytest.mark.parametrize(
    ("architecture", "shape"), [("paper", (8, 10, 32)), ("compact", (15, 15, 128))]
)
def test_feature_maps(architecture, shape):
    maps = reducer(architecture).fit(CUBES, Y).feature_maps(CUBES[:3])
    assert maps.shape == (3, *shape)
    assert maps.min() == 0 < maps.max()


@both
def test_dtypes_agree_and_other_scales_or_sizes_are_refused(architecture):
    model = reducer(architecture).fit(CUBES, Y)
    for form in CUBES * np.uint16(257), CUBES / 255:
        assert_allclose(model.transform(form), model.transform(CUBES), atol=1e-3)
    for form in CUBES * 1.0, CUBES.astype(np.uint16), CUBES * np.uint16(16):
        with pytest.raises(ValueError, match="another scale"):
            model.transform(form)
    with pytest.raises(ValueError, match=r"size \(12, 13\)"):
        model.transform(CUBES[:, :, 1:])


def test_cubes_become_float_batch_by_batch(monkeypatch):
    sizes, convert = [], _batches._as_input
    monkeypatch.setattr(
        _batches,
        "_as_input",
        lambda x, white: sizes.append(len(x)) or convert(x, white),
    )
    reducer("paper", batch_size=8).fit_transform(CUBES, Y)
    assert max(sizes) <= 16


@pytest.mark.parametrize("cubes", [CUBES, CUBES * np.uint16(257), CUBES / 255])
def test_data_kept_on_the_device_trains_alike(monkeypatch, cubes):
    expected = reducer("paper").fit_transform(cubes, Y)
    monkeypatch.setattr(_batches, "_fits_on_gpu", lambda images, device: True)
    assert_array_equal(reducer("paper").fit_transform(cubes, Y), expected)


def test_progress_goes_to_standard_error_only_on_request(capsys):
    reducer("paper").fit(CUBES, Y)
    assert capsys.readouterr() == ("", "")
    reducer("paper", verbose=True).fit(CUBES, Y)
    out, err = capsys.readouterr()
    assert not out
    assert "Epoch 3 of 3" in err


@pytest.mark.parametrize("shape", [(1, 1), (7, 45), (150, 150), (61, 209)])
def test_blocks_equal_adaptive_pooling_of_the_signed_root(shape):
    cubes = np.random.default_rng(0).normal(size=(7, *shape, 3))
    roots = torch.tensor(np.sign(cubes) * np.sqrt(abs(cubes))).permute(0, 3, 1, 2)
    expected = nn.functional.adaptive_avg_pool2d(roots, 30).permute(0, 2, 3, 1)
    assert_allclose(condense(LazyCubes(cubes, n_jobs=2)), expected, atol=1e-5)


def test_pooled_statistics():
    maps = torch.tensor(np.random.default_rng(0).normal(size=(1, 3, 6, 8))).float()
    pixels = maps[0].flatten(1).double().numpy()
    expected = logm(np.cov(pixels, bias=True) + 0.01 * np.eye(3))[np.triu_indices(3)]
    assert_allclose(log_covariance(maps)[0], expected, atol=1e-5)

    y, x = np.mgrid[:6, :8] + 0.5
    window = np.exp(
        -2 * ((y / 3 - 0.5) ** 2 + (x / 4 - 1.5) ** 2)
    ).ravel()  # Upper right.
    mean, spread = mean_and_spread(maps, 2)
    assert mean[0, 4 + 1] == pytest.approx(
        np.average(pixels[1], weights=window), abs=1e-5
    )
    assert spread[0, 4 + 1] ** 2 == pytest.approx(
        np.cov(pixels[1], aweights=window, bias=True), abs=1e-5
    )

    bright_left = torch.tensor(x < 4).float()[None]
    bands = mean_by_band(maps, bright_left).view(5, 3)
    assert_allclose(bands[4], maps[0, :, :, :4].mean((1, 2)) * 0.5 / 0.52, atol=1e-6)
    assert not bands[1:4].any()


@needs_cuda
@both
@pytest.mark.parametrize("cubes", [CUBES, CUBES * np.uint16(257), CUBES / 255])
def test_cuda_repeats_itself_and_leaves_a_model_for_the_cpu(architecture, cubes):
    first, second = (
        reducer(architecture, device="auto").fit(cubes, Y) for _ in range(2)
    )
    assert first.history_["loss"][-1] < first.history_["loss"][0]
    assert {p.device.type for p in first.network_.parameters()} == {"cpu"}
    loaded = pickle.loads(pickle.dumps(first))
    assert_array_equal(loaded.transform(cubes), second.transform(cubes))
