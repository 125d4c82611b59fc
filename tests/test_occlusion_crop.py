import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from cfrcf import (
    CFRCFClassifier,
    FirstComponent,
    MorphologicalProfile,
    Resize,
    load_model,
    make_phantoms,
    save_model,
)
from cfrcf.arrays import convert, to_unit
from cfrcf.datasets.phantoms import phantom_lesions
from cfrcf.fitting import fit_by_patient
from cfrcf.preprocessing import OcclusionCrop
from tests.evaluation.models import on_pixels


class Lamps(ClassifierMixin, BaseEstimator):
    """Adds up the brightness of a few pixels: "lit" if the sum is positive."""

    def __init__(self, weights):
        self.weights = weights

    def fit(self, X, y, groups=None):
        self.classes_, self.groups_ = np.array(["dark", "lit"]), groups
        return self

    def predict_proba(self, X):
        lit = expit(sum(w * to_unit(X)[:, y, x] for (y, x), w in self.weights.items()))
        return np.c_[1 - lit, lit]

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def lit_at(*places):
    """A 60 x 120 image, whose cells are 10 x 20."""
    image = np.zeros((60, 120), np.uint8)
    for y, x in places:
        image[y - 1 : y + 2, x - 1 : x + 2] = 255
    return image


def boxes(model, images, **params):
    crop = OcclusionCrop(model, **params).fit(images, ["dark"] * len(images))
    return crop.boxes(images).tolist()


@pytest.mark.parametrize(
    ("weights", "params", "box"),
    [
        ({(25, 70): 3}, {"min_side": 0.1}, [20, 60, 30, 80]),
        ({(25, 70): 3}, {}, [10, 40, 40, 100]),
        ({(5, 110): 3}, {}, [0, 60, 30, 120]),
        ({(15, 30): 2, (45, 50): 1}, {"min_side": 0.1}, [10, 20, 50, 60]),
        ({(15, 30): 2, (45, 50): 1}, {"min_side": 0.1, "share": 0.3}, [10, 20, 20, 40]),
        ({(15, 30): 3}, {"grid": 2}, [0, 0, 30, 60]),
        ({(25, 70): 0}, {}, [0, 0, 60, 120]),
    ],
)
def test_the_box_lies_where_the_model_looks(weights, params, box):
    image = lit_at(*weights, (55, 10))
    assert boxes(Lamps(weights), [image], **params) == [box]


def test_each_box_is_for_the_class_that_the_model_predicts():
    model = Lamps({(5, 10): 2, (55, 110): -1})
    images = [lit_at((5, 10), (55, 110)), lit_at((55, 110)), lit_at()]
    assert boxes(model, images) == [[0, 0, 30, 60], [30, 60, 60, 120], [0, 0, 60, 120]]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_the_box_of_a_resizing_model_is_enlarged_in_any_dtype(dtype):
    image = lit_at((25, 70)).repeat(2, axis=0).repeat(2, axis=1)
    model = make_pipeline(Resize((60, 120)), Lamps({(25, 70): 3}))
    found = (
        OcclusionCrop(model).fit([image], ["lit"]).transform([convert(image, dtype)])
    )
    assert found.dtype == dtype
    expected = Resize(image.shape).fit_transform([image[20:80, 80:200] / 255])
    assert_allclose(to_unit(found), expected, atol=0.51 / 255)


@pytest.mark.parametrize("shape", [(1, 1), (2, 5, 1), (9, 4, 3)])
def test_tiny_and_colour_images(shape, rng):
    images = rng.random((6, *shape))
    crop = OcclusionCrop(on_pixels(LogisticRegression(), 4), min_side=1e-12)
    assert crop.fit_transform(images, [0, 1, 2] * 2).shape == images.shape
    found = crop.boxes(images)
    assert (found[:, :2] >= 0).all()
    assert (found[:, :2] < found[:, 2:]).all()
    assert (found[:, 2:] <= shape[:2]).all()


def test_patients_reach_the_model_through_pipelines():
    lamps, groups = Lamps({(5, 10): 1}), np.array([7, 8])
    model = make_pipeline(OcclusionCrop(make_pipeline(Resize(60), lamps)), lamps)
    images, labels = np.array([lit_at((5, 10)), lit_at()]), np.array(["lit", "dark"])
    fitted = fit_by_patient(model, images, labels, groups)
    assert_array_equal(fitted[0].model_[-1].groups_, groups)


def test_saving_and_a_dark_image_among_others(rng, tmp_path):
    images, labels = rng.random((12, 10, 10)), [0, 1] * 6
    model = CFRCFClassifier(Resize(8), FirstComponent(), size=8, n_jobs=1)
    crop = OcclusionCrop(model, grid=3).fit(images, labels)
    save_model(crop, tmp_path / "model.cfrcf")
    batch = [images[0], images[1] / 200]
    loaded = load_model(tmp_path / "model.cfrcf")
    assert_array_equal(loaded.transform(batch), crop.transform(batch))
    with pytest.raises(ValueError, match="another scale"):
        crop.transform(batch[1:])


def test_boxes_hold_more_than_their_share_of_phantoms_lesions():
    data, unseen = make_phantoms(60, 48), make_phantoms(16, 48, 2)
    model = CFRCFClassifier(MorphologicalProfile(), size=32, n_jobs=1, random_state=0)
    crop = OcclusionCrop(model).fit(data.images, data.labels, data.groups)
    called = crop.model_.predict(unseen.images) == "opacity"
    lesions = phantom_lesions(16, 48, 2)[called]
    kept = np.zeros(lesions.shape, bool)
    for mask, (top, left, bottom, right) in zip(
        kept, crop.boxes(unseen.images)[called], strict=True
    ):
        mask[top:bottom, left:right] = True
    assert lesions[kept].sum() / lesions.sum() > 1.5 * kept.mean()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"model": LinearRegression()}, "predict_proba"),
        ({"grid": 0}, "grid"),
        ({"share": 80}, "share .* at most 1"),
        ({"min_side": 0}, "min_side"),
    ],
)
def test_impossible_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        OcclusionCrop(Lamps({})).set_params(**params).fit([lit_at()], ["dark"])
