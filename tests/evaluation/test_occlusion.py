import numpy as np
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import cfrcf
from cfrcf.datasets.phantoms import phantom_lesions
from cfrcf.evaluation import evaluate, explain, explain_mistakes
from tests.evaluation.models import Spot, on_pixels


def peak(heat):
    """The centre of the top of the map, which is flat where a patch hides all."""
    return np.argwhere(heat > 0.8 * heat.max()).mean(axis=0)


def test_the_heat_lies_where_the_model_looks():
    image = np.zeros((40, 60))
    image[9:12, 44:47] = image[29:32, 9:12] = 1
    found = explain(Spot(), image)
    assert (found.label, found.probability) == ("spot", pytest.approx(0.9))
    assert peak(found.heat) == pytest.approx([10, 45], abs=1.5)
    assert 0.5 < found.heat[10, 45] / (2 * np.log(9)) <= 1  # From 9:1 to 1:9.
    assert found.heat[30, 10] == pytest.approx(0, abs=1e-3)
    np.testing.assert_allclose(
        explain(Spot(), image, "none").heat, -found.heat, atol=1e-9
    )
    with pytest.raises(ValueError, match="no class 'ill'"):
        explain(Spot(), image, "ill")


def test_a_dark_file_is_explained_as_it_is_predicted(tmp_path):
    data, path = cfrcf.make_phantoms(6, 16), tmp_path / "dark.png"
    model = cfrcf.CFRCFClassifier(size=12, random_state=0).fit(data.images, data.labels)
    Image.fromarray((data.images[0] > 128).astype(np.uint8)).save(path)
    expected = model.predict_proba([path]).max()
    assert explain(model, path).probability == pytest.approx(expected)


def test_a_pipeline_without_probabilities_on_colour_images(rng):
    images = rng.integers(20, size=(20, 32, 32, 3), dtype=np.uint8)
    images[::2, 22:26, 6:10] = 255
    model = on_pixels(SVC(kernel="linear")).fit(images, [0, 1] * 10)
    found = explain(model, images[0])
    assert (found.label, found.probability, found.heat.shape) == (0, None, (16, 16))
    assert peak(found.heat) == pytest.approx([11.5, 3.5], abs=1)


def test_the_default_models_peak_is_on_a_dense_lesion():
    data = cfrcf.make_phantoms(40, 64)
    model = cfrcf.recipe("cfrcf", size=64, random_state=0)
    model.fit(data.images, data.labels, data.groups)
    unseen, lesions = cfrcf.make_phantoms(8, 64, 2), phantom_lesions(8, 64, 2)
    densest = lesions.max(axis=(1, 2)).argmax()
    found = explain(model, unseen.images[densest])
    assert found.label == "opacity"
    assert lesions[densest].flat[found.heat.argmax()] > lesions.max() / 4


def test_the_surest_mistakes_come_first_and_one_a_patient(rng):
    images, groups = rng.random((40, 8, 8)), np.arange(40) // 4
    result = evaluate(on_pixels(LogisticRegression(), 8), images, groups % 2, groups, 2)
    mistakes = explain_mistakes(result, images, 3)
    rows, sureness = list(mistakes), [m.probability for m in mistakes.values()]
    wrong = result.predicted != result.labels
    assert wrong[rows].all()
    assert len(set(groups[rows])) == 3
    assert sureness == sorted(sureness, reverse=True)
    assert sureness[0] == pytest.approx(result.probabilities[wrong].max())
