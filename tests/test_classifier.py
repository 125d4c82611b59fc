from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import sklearn
import torch
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.special import expit
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from cfrcf import (
    CFRCFClassifier,
    ConvReducer,
    GaborCube,
    LocalBinaryPattern,
    MorphologicalProfile,
    Resize,
    fit_by_patient,
    load_dataset,
    make_phantoms,
    recipe,
)
from cfrcf.calibration import Calibrated


def stripes(labels, seed=0, strength=0.2):
    """Noisy images whose stripes run in their class's direction."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:24, :24]
    angles = np.asarray(labels)[:, None, None] * np.pi / (max(labels) + 1)
    phases = rng.uniform(0, 7, angles.shape)
    waves = np.sin(x * np.cos(angles) + y * np.sin(angles) + phases)
    return np.uint8(255 * np.clip(rng.normal(0.5 + strength * waves, 0.15), 0, 1))


def quick(**params):
    defaults = {"reducer": ConvReducer(epochs=2), "size": 24, "random_state": 0}
    return CFRCFClassifier(**defaults | params)


Y = np.arange(36) % 3
X, GROUPS = stripes(Y), np.arange(36) % 18


@pytest.fixture(scope="module")
def model():
    return quick().fit(X, np.array(["low", "mid", "top"])[Y], GROUPS)


@pytest.mark.parametrize("classifier", ["svm", "rf", SVC(), KNeighborsClassifier(3)])
def test_any_classifier_learns_and_agrees_with_its_probabilities(classifier):
    model = quick(classifier=classifier).fit(X, Y, GROUPS)
    new = stripes(Y, seed=1)
    probabilities = model.predict_proba(new)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.predict(new), probabilities.argmax(axis=1))
    assert model.score(new, Y) > 0.9


def test_the_default_finds_opacities_in_new_patients():
    train, test = make_phantoms(40, random_state=1), make_phantoms(30, random_state=2)
    model = CFRCFClassifier(random_state=0).fit(
        train.images, train.labels, train.groups
    )
    assert model.transform(test.images[:2]).shape == (2, 100)
    assert model.score(test.images, test.labels) > 0.75


def test_the_default_on_real_scans(real_data):
    data = load_dataset(real_data / "xray-3class")
    folds = StratifiedGroupKFold(3, shuffle=True, random_state=1)
    (_, train), (_, test), _ = folds.split(data.labels, data.labels, data.groups)
    model = CFRCFClassifier(random_state=0)
    model.fit(data.images[train], data.labels[train], data.groups[train])
    assert model.score(data.images[test], data.labels[test]) > 0.75


def test_the_papers_recipe_learns():
    model = recipe("cfrcf-mp-rf", size=24, reducer__epochs=15, random_state=0)
    brighter = X // 2 + np.uint8(50 * Y)[:, None, None]
    assert model.fit(brighter[:24], Y[:24]).score(brighter[24:], Y[24:]) > 0.9


def test_a_rare_class_does_not_collapse():
    labels = (np.arange(120) % 10 == 0).astype(int)
    model = quick().fit(stripes(labels, strength=0.025), labels)
    new = np.arange(200) % 2
    predicted = model.predict(stripes(new, seed=1, strength=0.025))
    assert 0.3 < predicted.mean() < 0.7
    assert balanced_accuracy_score(new, predicted) > 0.65


def test_memorised_patients_give_no_confidence(rng):
    groups = np.arange(120) // 3

    def confidence(patients, known):
        model = quick().fit(patients[groups], groups % 2, known)
        return model.predict_proba(patients[40:]).max(axis=1).mean()

    draws = rng.integers(0, 256, (3, 60, 24, 24), np.uint8)
    assert np.mean([confidence(patients, groups) for patients in draws]) < 0.65


@pytest.mark.parametrize(
    "labels", [[0, 1], [0, 0, 1], [0, 1, 0, 1], [0, 1, 2, 0, 1, 2]]
)
def test_a_handful_of_images(labels):
    images = stripes(labels, strength=0.4)
    assert_array_equal(quick().fit(images, labels).predict(images), labels)


@pytest.mark.parametrize("level", [20, 60, 200])
def test_flat_images(level):
    labels = np.arange(12) % 2
    images = (
        np.ones((12, 24, 24)) * (level + 10 * labels + np.arange(12) % 4)[:, None, None]
    )
    assert quick().fit(np.uint8(images), labels).score(np.uint8(images), labels) == 1


def test_a_failed_refit_leaves_no_mixed_model():
    model = quick().fit(X, Y)
    with pytest.raises(ValueError, match="one class"):
        model.fit(X // 4, Y * 0)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_parameters_reach_the_default_parts():
    model = recipe("cfrcf", reducer__epochs=1, features__gabor__n_scales=1, size=24)
    assert model.fit(X, Y).reducer_.cube_shape_ == (24, 24, 54 - 12)
    assert len(model.reducer_.history_["loss"]) == 1


def test_threads_can_share_a_model(model, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    before, expected = torch.get_num_threads(), model.predict(X)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(model.predict, [X] * 8)), [expected] * 8)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == before


def test_colour_alone_can_decide():
    images = np.stack([X // 2] * 3, axis=-1)
    labels = np.arange(36) % 2
    images[labels == 0, ..., 0] += 40
    images[labels == 1, ..., 2] += 105  # Of the same luma.
    assert quick().fit(images[:24], labels[:24]).score(images[24:], labels[24:]) == 1


def test_the_same_picture_gets_the_same_answer_in_any_form(model, tmp_path):
    large = np.kron(X[:3], np.ones((2, 3), np.uint8))
    paths = [tmp_path / f"{k}.png" for k in range(3)]
    for image, path in zip(large, paths, strict=True):
        Image.fromarray(image).save(path)
    expected = model.predict_proba(large)
    for form in large * np.uint16(257), large / 255, paths, np.array(paths, str):
        assert_array_equal(model.predict_proba(form), expected)
    assert model.predict(paths).tolist() == ["low", "mid", "top"]


def test_threads_do_not_change_the_model(model):
    serial = quick(n_jobs=1).fit(X, Y, GROUPS)
    assert_array_equal(serial.predict_proba(X), model.predict_proba(X))


def test_models_share_a_reducer_only_if_it_would_be_the_same():
    shared = {}
    svm = quick().fit(X, Y, shared=shared)
    forest = quick(classifier="rf").fit(X, Y, shared=shared)
    assert forest.reducer_ is svm.reducer_
    assert_array_equal(
        forest.predict_proba(X), quick(classifier="rf").fit(X, Y).predict_proba(X)
    )
    assert quick().fit(X, Y[::-1], shared=shared).reducer_ is not svm.reducer_


def test_any_transformer_can_reduce():
    reducer = LocalBinaryPattern(8, 1, method="default", output="histogram")
    model = quick(features=Resize(24), reducer=reducer).fit(X, Y)
    assert model.transform(X).shape == (36, 256)
    assert model.score(stripes(Y, seed=1), Y) > 0.6


def test_a_hand_built_pipeline_with_memory(tmp_path):
    steps = GaborCube(), ConvReducer(random_state=0), StandardScaler(), SVC()
    pipeline = make_pipeline(*steps, memory=str(tmp_path))
    new = stripes(Y, seed=1)
    first = pipeline.fit(X, Y).decision_function(new)
    assert_array_equal(pipeline.fit(X, Y).decision_function(new), first)
    assert pipeline.score(new, Y) > 0.9


def test_searches_route_the_patients_to_every_inner_split():
    pipeline = make_pipeline(MorphologicalProfile(), ConvReducer(epochs=1), SVC())
    grid = {"morphologicalprofile__radii": [(1,), (2,)]}
    folds = StratifiedGroupKFold(2)
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, grid, cv=folds).fit(X, Y, groups=GROUPS)
        scores = cross_validate(
            quick(), X, Y, cv=folds, params={"groups": GROUPS}, return_estimator=True
        )
    assert search.best_estimator_["convreducer"].grouped_
    assert all(model.reducer_.grouped_ for model in scores["estimator"])
    assert not pipeline.fit(X, Y)["convreducer"].grouped_


def test_calibration_recovers_true_probabilities(rng):
    labels = (rng.random(6000) < 0.2).astype(int)
    rows = rng.normal(labels - 0.5)[:, None]  # The log odds at equal priors are x.
    everyone = np.ones(6000, bool)
    calibrated = Calibrated(LinearSVC(), 0).fit(rows, labels, np.arange(6000), everyone)
    places = np.linspace(-2, 2, 9)
    assert_allclose(
        calibrated.predict_proba(places[:, None])[:, 1], expit(places), atol=0.03
    )


def test_calibration_ignores_rows_that_look_too_easy(rng):
    labels, unseen = np.arange(2000) % 2, np.arange(2000) < 400
    rows = rng.normal(np.where(unseen, 0, 9 * labels - 4.5))[:, None]
    calibrated = Calibrated(LogisticRegression(), 0).fit(
        rows, labels, np.arange(2000), unseen
    )
    assert calibrated.predict_proba(rows[unseen]).max(axis=1).mean() < 0.58


def test_verbose_leaves_other_libraries_quiet(capfd):
    labels = np.arange(8) % 2
    model = quick(features=GaborCube(1, 2, 5), classifier=SVC(), verbose=True)
    model.fit(stripes(labels), labels)
    results, notes = capfd.readouterr()
    assert not results
    assert "Epoch 2 of 2" in notes


def test_join_must_give_rows():
    labels = np.arange(8) % 2
    with pytest.raises(ValueError, match="join must give one row"):
        quick(features=Resize(8), join=Resize(8)).fit(stripes(labels), labels)


def test_a_search_over_the_svm_trains_each_reducer_once(tmp_path, monkeypatch):
    data, trained, fit = make_phantoms(8, 12), [], ConvReducer.fit_held_out
    monkeypatch.setattr(
        ConvReducer, "fit_held_out", lambda *args: trained.append(1) or fit(*args)
    )
    scores = []
    for memory in None, str(tmp_path):
        trained.clear()
        model = CFRCFClassifier(size=12, memory=memory, random_state=0)
        grid = {"classifier__C": [0.01, 100], "reducer__epochs": [1]}
        search = GridSearchCV(model, grid, cv=2, scoring="neg_log_loss")
        search = fit_by_patient(search, data.images, data.labels, data.groups)
        scores.append(search.cv_results_["mean_test_score"].tolist())
        assert len(trained) == (3 if memory else 5)
        assert search.best_estimator_.grouped_
    assert scores[0] == scores[1] != scores[0][::-1]
