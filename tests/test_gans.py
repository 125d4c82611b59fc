import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from torch import nn

from benchmarks.gans import energy_distance
from cfrcf import (
    DCGAN,
    EWACGAN,
    Augmented,
    WholeCube,
    load_model,
    make_phantoms,
    save_model,
)
from cfrcf.networks import Generator, discriminator

PHANTOMS = make_phantoms(n_patients=16, size=16).images
IS_TURNED = np.arange(len(PHANTOMS)) % 2 == 1
X = np.where(IS_TURNED[:, None, None], PHANTOMS.mT, PHANTOMS)
Y = np.where(IS_TURNED, "turned", "upright")
both = pytest.mark.parametrize("kind", [DCGAN, EWACGAN])


def tiny(kind, **params):
    small = {"size": 16, "width": 8, "epochs": 1, "batch_size": 8, "random_state": 0}
    return kind(**small | params)


@both
def test_samples_move_toward_the_real_images_and_follow_their_class(kind):
    before, after = (
        tiny(kind, epochs=epochs, learning_rate=0.003).fit(X, Y).sample(Y, 0)
        for epochs in (1, 40)
    )
    assert energy_distance(after, X) < energy_distance(before, X) / 3
    judge = make_pipeline(WholeCube(), LinearSVC()).fit(X, Y)
    assert judge.score(after, Y) > 0.9


def test_the_layers_are_those_of_barshoois_table():
    generator, critic = Generator(64, 64, 3, 1), discriminator(64, 64, 3, 1, True)
    for network, widths, n_norms in [
        (generator, [512, 256, 128, 64, 3], 4),
        (critic, [64, 128, 256, 512, 1], 3),
    ]:
        layers = list(network.modules())
        assert [c.out_channels for c in layers if hasattr(c, "groups")] == widths
        assert sum(isinstance(layer, nn.BatchNorm2d) for layer in layers) == n_norms
    assert generator(torch.zeros(2, dtype=int), None).shape == (2, 3, 64, 64)


def test_the_critics_loss_by_hand():
    critic = nn.Sequential(nn.Flatten(), nn.Linear(2, 3, bias=False))
    critic[1].weight.data = torch.tensor([[3.0, 4], [0, 0], [0, 0]])
    real, fake = torch.tensor([[[[[1.0, 1]]]], [[[[1, 0]]]]])
    loss = EWACGAN()._critic_loss(critic, real, fake, torch.tensor([0]), None)
    # The slope is 5 everywhere, the verdicts are 7 and 3, and the class is a toss-up.
    assert_allclose(loss.item(), 10 * (5 - 1) ** 2 - (7 - 3) + np.log(2), rtol=1e-6)


@both
@pytest.mark.parametrize(
    ("n_copies", "counts", "added"),
    [
        ("balance", [3, 10, 9], [7, 0, 0]),
        ("balance", [5, 5], [0, 0]),
        (2, [3, 4], [6, 8]),
    ],
)
def test_how_many_images_each_class_gets(kind, n_copies, counts, added):
    labels = np.repeat(np.arange(len(counts)), counts)[::-1]
    copies, sources = tiny(kind, n_copies=n_copies).augment(X[: len(labels)], labels)
    assert len(copies) == len(sources)
    assert_array_equal(np.bincount(labels[sources], minlength=len(counts)), added)


@both
def test_a_new_image_belongs_to_the_nearest_real_one_of_its_class(kind):
    copies, sources = tiny(kind, n_copies=1).augment(X, Y)
    for copy, source in zip(copies, sources, strict=True):
        distances = np.linalg.norm(X - copy.astype(float), axis=(1, 2))
        assert_allclose(distances[source], distances[Y[source] == Y].min(), rtol=1e-4)


def test_new_images_have_their_sources_size_and_range(rng):
    images = [rng.integers(0, 4096, (9 + i, 20, 3), np.uint16) for i in range(6)]
    copies, sources = tiny(DCGAN, n_copies=1).augment(images, [0, 1] * 3)
    for copy, source in zip(copies, sources, strict=True):
        assert (copy.shape, copy.dtype) == (images[source].shape, np.uint16)
        assert 1000 < copy.max() < 4096


@both
def test_grey_stored_as_rgb_gives_the_same_grey_images(kind):
    gan = tiny(kind, n_copies=1)
    grey, sources = gan.augment(X, Y)
    mixed = [np.dstack([x] * 3) if i % 4 else x for i, x in enumerate(X)]
    for copy, source, same in zip(gan.augment(mixed, Y)[0], sources, grey, strict=True):
        assert copy.shape == mixed[source].shape
        assert (np.atleast_3d(copy) == same[..., None]).all()


@both
def test_a_gan_sees_only_the_training_images(kind, monkeypatch):
    seen, fit = [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda g, X, y: seen.append(X) or fit(g, X, y))
    model = Augmented(
        make_pipeline(WholeCube(), LinearSVC(C=0.01)), tiny(kind, n_copies=1)
    )
    run = cross_validate(model, X, Y, cv=2, return_indices=True)
    for images, train in zip(seen, run["indices"]["train"], strict=True):
        assert_array_equal(images, X[train])


@both
def test_one_seed_gives_one_gan_that_can_be_saved(kind, tmp_path):
    state = torch.get_rng_state()
    gan = tiny(kind).fit(X, Y)
    assert torch.equal(torch.get_rng_state(), state)
    save_model(gan, tmp_path / "gan")
    for other in clone(gan).fit(X, Y), load_model(tmp_path / "gan"):
        assert_array_equal(other.sample(Y, 1), gan.sample(Y, 1))
    with pytest.raises(ValueError, match="no class 'sideways'"):
        gan.sample(["sideways"])


@pytest.mark.parametrize(
    "params", [{"size": 48}, {"n_copies": "all"}, {"n_copies": 0}, {"device": "tpu"}]
)
def test_impossible_parameters(params):
    with pytest.raises(ValueError, match=f"{next(iter(params))} must be"):
        tiny(DCGAN, **params).augment(X, Y)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@both
def test_cuda_leaves_a_generator_for_the_cpu(kind):
    gan = tiny(kind, device="cuda").fit(X, Y)
    assert {p.device.type for p in gan.network_.parameters()} == {"cpu"}
    assert gan.sample(Y).shape == X.shape
