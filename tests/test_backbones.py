import re
import sys

import huggingface_hub
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.torch import save_file
from torchvision import models
from torchvision.transforms.functional import normalize

from cfrcf import (
    DCGAN,
    Augmented,
    CFRCFClassifier,
    FineTuned,
    FrozenBackbone,
    load_model,
    save_model,
)
from cfrcf.networks import BACKBONES, Backbone

NAME = "shufflenet_v2_x1_0"
X = np.random.default_rng(0).integers(0, 256, (4, 64, 64, 3), np.uint8)
Y = [0, 1, 0, 1]


def published(name, **options):
    """Stand in for a trained network, whose normalisation has seen some images."""
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        network = models.get_model(name, **options)
        for layer in network.modules():
            layer.momentum = 1
        network(torch.randn(4, 3, 64, 64))
    return network.eval()


def features_by_torchvision(network, head):
    seen = []
    network.get_submodule(head).register_forward_hook(lambda _, x, y: seen.append(x[0]))
    pixels = torch.tensor(X).permute(0, 3, 1, 2) / 255
    preset = models.ResNet18_Weights.IMAGENET1K_V1.transforms()
    with torch.no_grad():
        network(normalize(pixels, preset.mean, preset.std))
    return seen[0]


def frozen(name, weights):
    return FrozenBackbone(name, weights, min_size=64, device="cpu")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    network, path = published(NAME), tmp_path_factory.mktemp("w") / "model.safetensors"
    save_file(network.state_dict(), path)
    return path, features_by_torchvision(network, "fc")


@pytest.mark.parametrize("name", BACKBONES)
def test_every_backbone_takes_small_grey_images(name):
    with torch.device("meta"):
        backbone = Backbone(name, 64).eval()
        assert backbone(torch.empty(2, 1, 20, 30)).shape == (2, backbone.n_features)
    assert not any(isinstance(layer, torch.nn.Dropout) for layer in backbone.modules())


def test_a_local_file_gives_torchvisions_features_and_is_not_needed_again(
    weights, tmp_path
):
    path = tmp_path / "own.safetensors"
    path.hardlink_to(weights[0])
    save_model(frozen(NAME, path).fit(X), tmp_path / "model")
    path.unlink()
    assert_allclose(load_model(tmp_path / "model").transform(X), weights[1], atol=1e-3)


def test_a_repository(weights, monkeypatch):
    files = {("someone/shufflenet.v2", "model.safetensors"): weights[0]}
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *key: files[key])
    found = frozen(NAME, "someone/shufflenet.v2").fit_transform(X)
    assert_allclose(found, weights[1], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("googlenet", {"transform_input": True, "init_weights": False}),
        ("densenet121", {}),
    ],
)
def test_torchvisions_files_with_side_heads_and_old_keys(name, options, monkeypatch):
    network = published(name, **options)
    state = {
        re.sub(r"(denselayer\d+\.(norm|conv))", r"\1.", key): value
        for key, value in network.state_dict().items()
        if not key.endswith("num_batches_tracked")
    }
    monkeypatch.setattr(models.WeightsEnum, "get_state_dict", lambda *_, **__: state)
    expected = features_by_torchvision(network, BACKBONES[name])
    assert_allclose(frozen(name, "torchvision").fit_transform(X), expected, atol=1e-3)


def test_weights_that_cannot_be_had_are_an_error(weights, tmp_path, monkeypatch):
    def offline(*_):
        raise ConnectionError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    (tmp_path / "text.pth").write_text("not weights")
    for source, cause in {
        "imagenet": "no network",
        "folder/missing.pth": "No such file",
        tmp_path / "text.pth": "",
        weights[0]: "Missing key",
    }.items():
        with pytest.raises(ValueError, match=f"Cannot load the weights .*{cause}"):
            FineTuned("resnet18", source).fit(X, Y)


def test_that_error_comes_before_a_gan_trains(monkeypatch):
    monkeypatch.delattr(DCGAN, "_build_critic")
    with pytest.raises(ValueError, match="Cannot load the weights"):
        Augmented(FineTuned(NAME, "missing.pth"), DCGAN(1)).fit(X, Y)


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torchvision.models", None)
    with pytest.raises(ImportError, match=re.escape('pip install "cfrcf[backbones]"')):
        FineTuned().fit(X, Y)


def test_fine_tuning_starts_from_the_weights_and_moves_all_of_them(weights):
    model = FineTuned(NAME, weights[0], epochs=1, learning_rate=1e-4).fit(X, Y)
    start = frozen(NAME, weights[0]).fit(X).network_
    pairs = zip(model.network_.features.parameters(), start.parameters(), strict=True)
    moves = [(after - before).abs().max().item() for after, before in pairs]
    assert max(moves) < 1.1e-4  # Adam's first step is at most the rate.
    assert min(moves[0], moves[-1]) > 0.9e-4


def test_a_backbone_refuses_other_channels_and_scales():
    with pytest.raises(ValueError, match=r"scale 0\.\.1, but these reach 255"):
        frozen(NAME, None).fit(X * 1.0)
    with pytest.raises(ValueError, match="grey or RGB images, not 2"):
        frozen(NAME, None).fit(X[..., :2])


def test_joined_features_follow_the_reducers_and_weigh_as_much(weights):
    backbone = frozen(NAME, weights[0])
    alone, joined = (
        CFRCFClassifier(join=join, size=64, random_state=0).fit(X, Y)
        for join in (None, backbone)
    )
    features = joined.transform(X)
    assert_array_equal(features[:, :100], alone.transform(X))
    assert_allclose(features[:, 100:], weights[1], atol=1e-3)
    assert len(set(joined.get_feature_names_out())) == 1124
    assert 0.9 < (features / joined.spread_)[:, 100:].var(axis=0).sum() < 1.001


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_cuda(weights):
    found = frozen(NAME, weights[0]).set_params(device="cuda").fit_transform(X)
    assert_allclose(found, weights[1], atol=0.05)
    tuned = FineTuned(NAME, weights[0], epochs=2, device="cuda").fit(X, Y)
    assert {p.device.type for p in tuned.network_.parameters()} == {"cpu"}
