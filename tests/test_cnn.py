import copy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import hinge_loss, log_loss
from torch import nn

from cfrcf import CXRVN, CFRCFClassifier, MorphologicalProfile, SmallCNN
from cfrcf.networks import _training, shuffled
from cfrcf.networks._randomness import Dropout

Y = np.arange(60) % 3
X = np.random.default_rng(0).integers(0, 40, (60, 16, 16), np.uint8)
X[Y == 1, ::4] += 200
X[Y == 2, :, ::4] += 200
NETWORKS = [SmallCNN("svm"), SmallCNN("sigmoid"), CXRVN("sgd"), CXRVN("adam")]
each = pytest.mark.parametrize("model", NETWORKS, ids=repr)


def quick(model, **params):
    small = {"epochs": 8, "batch_size": 8, "random_state": 0}
    return copy.copy(model).set_params(**small | params)


@each
@pytest.mark.parametrize("n_classes", [2, 3])
def test_they_learn_stripes(model, n_classes):
    images, labels = X[n_classes > Y], Y[n_classes > Y]
    fitted = quick(model).fit(images[:30], labels[:30])
    assert fitted.score(images[30:], labels[30:]) == 1


@pytest.mark.parametrize("reducer", [SmallCNN(), CXRVN()], ids=repr)
def test_they_reduce_cubes_for_the_classifier(reducer):
    model = CFRCFClassifier(MorphologicalProfile(), quick(reducer), size=16)
    assert model.fit(X[:30], Y[:30]).score(X[30:], Y[30:]) == 1


@pytest.mark.parametrize("shape", [(1, 1), (5, 33), (31, 18)])
@pytest.mark.parametrize("model", [SmallCNN(), CXRVN()], ids=repr)
def test_any_size_and_a_last_batch_of_one(model, shape, rng):
    images = rng.random((9, *shape, 2))
    assert quick(model, epochs=1).fit(images, Y[:9]).predict(images).shape == (9,)


def test_cxrvn_has_the_papers_layers():
    images = np.kron(X[:4], np.ones((8, 8), np.uint8))
    model = quick(CXRVN(), epochs=1).fit(images, Y[:4])
    kinds = [type(layer) for layer in model.network_.modules()]
    counts = map(kinds.count, (nn.Conv2d, nn.BatchNorm2d, nn.MaxPool2d, nn.Linear))
    assert tuple(counts) == (4, 4, 3, 1)
    assert model.transform(images).shape == (4, 1024)


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_cxrvn_equals_a_plain_loop_with_the_papers_settings(optimizer, monkeypatch):
    monkeypatch.setattr(_training, "_has_bfloat16", lambda device: False)
    model = quick(CXRVN(optimizer), batch_size=6, max_steps=13, device="cpu")
    model.fit(X[:12], Y[:12])
    rng = np.random.default_rng(np.random.RandomState(0).randint(2**31))
    network = model._start(rng).to(memory_format=torch.channels_last)
    make = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[optimizer]
    momentum = {"momentum": 0.8} if optimizer == "sgd" else {}
    plain = make(network.parameters(), 0.01, weight_decay=0.0003, **momentum)
    inputs, labels = torch.tensor(X[:12, None]) / 255, torch.tensor(Y[:12])
    for step, batch in enumerate(np.reshape(shuffled(12, 8, 6, rng), (-1, 6))[:13]):
        plain.param_groups[0]["lr"] = 0.01 if step < 10 else 0.002
        plain.zero_grad()
        nn.functional.cross_entropy(network(inputs[batch]), labels[batch]).backward()
        plain.step()
    weights = network.classify.weight, model.network_.classify.weight
    assert_allclose(*(w.detach() for w in weights), atol=1e-3)
    assert len(model.history_["loss"]) == 7


def test_the_heads_losses_are_scikit_learns(rng):
    logits, targets = rng.normal(size=(20, 3)), Y[:20]
    is_class = np.eye(3)[targets].ravel()
    for head, expected in {
        "svm": hinge_loss(is_class, logits.ravel()),
        "sigmoid": log_loss(is_class, 1 / (1 + np.exp(-logits.ravel()))),
    }.items():
        losses = SmallCNN(head)._losses(torch.tensor(logits), torch.tensor(targets))
        assert_allclose(losses.mean(), expected)


def test_balanced_weights_undo_a_rare_classs_prior():
    twins, labels = np.tile(X[:2], (20, 1, 1)), np.arange(40) < 4
    models = [quick(CXRVN(class_weight=w), batch_size=40) for w in (None, "balanced")]
    shares = [model.fit(twins, labels).predict_proba(X[:1])[0, 1] for model in models]
    assert_allclose(shares, [0.1, 0.5], atol=0.1)


def test_one_seed_gives_one_model_and_leaves_torchs_alone():
    state = torch.get_rng_state()
    first, second = (quick(SmallCNN(), epochs=2).fit(X, Y) for _ in range(2))
    assert_array_equal(first.predict_proba(X), second.predict_proba(X))
    assert torch.equal(torch.get_rng_state(), state)


def test_dropout_keeps_the_mean():
    dropout, ones = Dropout(0.25), torch.ones(10_000)
    dropout.generator = torch.Generator().manual_seed(0)
    dropped = dropout(ones)
    assert_allclose([dropped.mean(), (dropped == 0).float().mean()], [1, 0.25], 0.05)
    assert dropout.eval()(ones) is ones


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@each
def test_cuda_leaves_a_model_for_the_cpu(model):
    fitted = quick(model, device="cuda").fit(X[:30], Y[:30])
    assert {p.device.type for p in fitted.network_.parameters()} == {"cpu"}
    assert fitted.score(X[30:], Y[30:]) == 1
