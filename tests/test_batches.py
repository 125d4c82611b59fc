from itertools import count, islice

import joblib
import numpy as np
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline

import cfrcf
from cfrcf import model_inputs
from cfrcf.batches import predict_many, transform_many
from cfrcf.cnn import SmallCNN
from cfrcf.evaluation import explain
from cfrcf.evaluation.predictions import classify
from cfrcf.preprocessing import StandardImages
from tests.evaluation.models import on_pixels

DATA = cfrcf.make_phantoms(6, 16)


@pytest.fixture(scope="module")
def model():
    return on_pixels(LogisticRegression()).fit(DATA.images, DATA.labels)


def spy_on(monkeypatch, owner, name):
    """Return a list that gets the arguments of each call."""
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a: calls.append(a) or real(*a))
    return calls


def test_a_broken_file_costs_one_result_and_no_second_pass(
    model, tmp_path, monkeypatch
):
    paths = [tmp_path / f"{index}.png" for index in range(len(DATA))]
    for path, image in zip(paths, DATA.images, strict=True):
        Image.fromarray(image).save(path)
    paths[2].write_text("?")
    reads = spy_on(monkeypatch, model_inputs, "read_image")
    passes, errors = spy_on(monkeypatch, model[0], "transform"), {}
    results = list(predict_many(model, paths, on_error=errors.__setitem__))
    assert (len(reads), len(passes), list(errors)) == (len(paths), 1, [2])
    assert results.pop(2) is None
    sound = np.delete(DATA.images, 2, axis=0)
    assert [result.label for result in results] == list(model.predict(sound))
    np.testing.assert_allclose([p for _, p in results], model.predict_proba(sound))
    with pytest.raises(ValueError, match=r"2\.png"):
        list(predict_many(model, paths))


# Two jobs have six batches of five in hand: the one being read out, and five more.
@pytest.mark.parametrize(("n_jobs", "n_ahead"), [(None, 0), (2, 25)])
def test_an_endless_stream_is_taken_as_needed_and_in_order(n_jobs, n_ahead):
    numbers, resize = count(), cfrcf.Resize(2).fit(DATA.images)
    images = (np.full((512, 512), n % 256, np.uint8) for n in numbers)
    with joblib.parallel_config("threading"):
        first = list(islice(transform_many(resize, images, n_jobs=n_jobs), 60))
    assert [image[0, 0] for image in first] == list(range(60))
    assert next(numbers) == 60 + n_ahead


@pytest.mark.parametrize("resizer", [cfrcf.Resize(9), StandardImages(9)], ids=repr)
@pytest.mark.parametrize("gain", [np.uint8(1), np.uint16(16), np.uint16(257)])
def test_files_are_read_as_the_model_itself_reads_them(resizer, gain, tmp_path):
    paths = [tmp_path / f"{index}.png" for index in range(len(DATA))]
    for path, image in zip(paths, DATA.images * gain, strict=True):
        Image.fromarray(image).save(path)
    steps = resizer, cfrcf.WholeCube(), LogisticRegression()
    model = make_pipeline(*steps).fit(paths, DATA.labels)
    pictures = np.stack(list(transform_many(resizer, paths)))
    np.testing.assert_array_equal(pictures, resizer.transform(paths), strict=True)
    expected = model.predict_proba(paths)
    np.testing.assert_array_equal([p for _, p in predict_many(model, paths)], expected)
    explained = explain(model, paths[0]).probability
    assert explained == pytest.approx(expected[0].max(), abs=1e-6)


def test_one_path_is_not_taken_for_its_letters(model):
    with pytest.raises(ValueError, match=r"pass \[it\]"):
        predict_many(model, "scan.png")


def test_a_threshold_counts_inside_our_wrappers_too():
    never = FixedThresholdClassifier(LogisticRegression(), threshold=2)
    model = cfrcf.Augmented(on_pixels(never), cfrcf.EqualizedCopy())
    labels, probabilities = classify(model.fit(DATA.images, DATA.labels), DATA.images)
    assert set(labels) == {model.classes_[0]}
    assert probabilities[:, 1].max() > 0.5


@pytest.mark.parametrize(
    "inner", [cfrcf.recipe("conventional-lbp-svm", size=16), SmallCNN(epochs=1)]
)
def test_our_models_see_each_image_once(inner, monkeypatch):
    model = cfrcf.Augmented(inner, []).fit(DATA.images, DATA.labels)
    passes = spy_on(monkeypatch, model.estimator_, "predict_proba")
    labels, _ = classify(model, DATA.images)
    assert len(passes) == 1
    np.testing.assert_array_equal(labels, model.predict(DATA.images))
