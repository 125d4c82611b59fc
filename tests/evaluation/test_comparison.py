from enum import Enum

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

import cfrcf
from cfrcf.evaluation import compare, evaluate, fingerprint

MODELS = {"line": LogisticRegression(), "dummy": DummyClassifier()}


@pytest.fixture
def data(rng):
    groups = np.repeat(np.arange(40), 2)
    return rng.normal(groups[:, None] % 2, 1, (80, 3)), groups % 2, groups


def trained(folder, models, *arguments, **options):
    """Return the cells that were not saved earlier."""
    cells = []
    compare(
        models, *arguments, folder=folder, on_cell=lambda *c: cells.append(c), **options
    )
    return [(name, number) for name, number, _, is_saved in cells if not is_saved]


def test_each_model_scores_as_it_does_alone_and_from_saved_cells(data, tmp_path):
    alone = evaluate(MODELS["line"], *data)
    fresh, saved = (
        compare(MODELS, *data, folder=tmp_path).evaluations["line"] for _ in range(2)
    )
    assert alone.scores == fresh.scores == saved.scores
    assert fresh.folds == saved.folds
    np.testing.assert_array_equal(saved.probabilities, alone.probabilities)


def test_differences_are_paired(data):
    result = compare(MODELS | {"twin": LogisticRegression()}, *data)
    assert result.difference("twin", "line")["auc"].interval == (0, 0)
    lead = result.difference("line", "dummy")["balanced_accuracy"]
    scores = result.evaluations["line"].scores
    assert lead.value == pytest.approx(scores.balanced_accuracy - 0.5)
    expected = np.subtract(scores.intervals["balanced_accuracy"], 0.5)
    assert lead.interval == pytest.approx(expected)


def test_an_interrupted_run_resumes(data, tmp_path):
    def interrupt(name, number, *_):
        if (name, number) == ("dummy", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(MODELS, *data, 2, folder=tmp_path, on_cell=interrupt)
    assert trained(tmp_path, MODELS, *data, 2) == [("dummy", 2)]
    next(tmp_path.iterdir()).write_text("{damaged")
    assert len(trained(tmp_path, MODELS, *data, 2)) == 1


def test_no_change_reuses_an_old_result(data, tmp_path):
    rows, labels, groups = data
    splits = [(np.arange(60), np.arange(60, 80))]
    model = {"line": LogisticRegression()}
    first = np.arange(80) == 0
    for arguments in [
        (model, rows, labels, groups, splits),
        ({"line": LogisticRegression(C=2)}, rows, labels, groups, splits),
        (model, rows + 1e-9 * first[:, None], labels, groups, splits),
        (model, rows, labels + first, groups, splits),
        (model, rows, labels, groups + first, splits),
        (model, rows, labels, groups, [(np.arange(58), np.arange(60, 80))]),
    ]:
        assert trained(tmp_path, *arguments) == [("line", 1)]
        assert trained(tmp_path, *arguments) == []


class Started(DummyClassifier):
    def __init__(self, weights):
        super().__init__()
        self.weights = weights


def test_new_weights_under_an_old_name_are_trained_again(data, tmp_path):
    models = {"net": Started(tmp_path / "weights")}
    for content, n_trained in ("one", 2), ("one", 0), ("two", 2):
        models["net"].weights.write_text(content)
        assert len(trained(tmp_path, models, *data, 2)) == n_trained


def test_each_model_can_have_its_own_images(data, tmp_path):
    rows, *columns = data
    models = dict.fromkeys("ab", LogisticRegression())
    images = {"b": rows[:, :1], "a": rows}
    result = compare(models, images, *columns, 2, folder=tmp_path)
    for name, model in models.items():
        alone = evaluate(model, images[name], *columns, 2)
        assert result.evaluations[name].scores == alone.scores
    changed = images | {"b": rows[:, 1:]}
    assert trained(tmp_path, models, changed, *columns, 2) == [("b", 1), ("b", 2)]
    with pytest.raises(ValueError, match="for each model"):
        compare(models, {"a": rows}, *columns)


def test_a_file_counts_by_its_content(tmp_path):
    prints = set()
    for content in ("one", "two"):
        (tmp_path / "a.png").write_text(content)
        prints.add(fingerprint([tmp_path / "a.png"], ["a"], None))
    assert len(prints) == 2


class Counted(cfrcf.GaborCube):
    n_built = 0

    def transform(self, X):
        Counted.n_built += len(X)
        return super().transform(X)


def test_cubes_are_built_once_for_training_and_change_no_result():
    phantoms = cfrcf.make_phantoms(6, 16)
    data, n = (phantoms.images, phantoms.labels, phantoms.groups, 3), len(phantoms)
    cube = cfrcf.CubeUnion([Counted(window=5), cfrcf.MorphologicalProfile()])
    reducer = cfrcf.ConvReducer(4, "paper", epochs=1)
    models = {
        name: cfrcf.CFRCFClassifier(cube, step, size=16, n_jobs=1, random_state=0)
        for name, step in [(1, reducer), (2, cfrcf.ConvReducer(epochs=1))]
    }
    results, n_for_training = [], []
    for cube_bytes in (0, 2**30):
        Counted.n_built = 0
        result = compare(models, *data, copies=None, cube_bytes=cube_bytes)
        results.append(result.evaluations[2].probabilities)
        n_for_training.append(Counted.n_built - len(models) * n)
    assert n_for_training[0] > n_for_training[1] == n
    np.testing.assert_array_equal(*results)


Finding = Enum("Finding", ["OPACITY", "CLEAR"])


@pytest.mark.parametrize("classes", [(Finding.CLEAR, Finding.OPACITY), (1, "b")])
def test_labels_and_patients_need_no_order(classes, tmp_path):
    phantoms = cfrcf.make_phantoms(6, 16)
    images, labels, groups = phantoms.images, phantoms.labels, phantoms.groups
    model = cfrcf.recipe("conventional-lbp-svm", size=16, random_state=0)
    plain = evaluate(model, images, labels, groups, 2)
    odd = [classes[int(label == "opacity")] for label in labels]
    patients = np.array([0 if g == min(groups) else g for g in groups], object)
    for result in (
        evaluate(model, images, odd, patients, 2),
        compare({"": model}, images, odd, patients, 2, folder=tmp_path).evaluations[""],
    ):
        assert list(result.classes) == list(classes)
        assert list(result.labels) == odd
        assert result.scores.confusion == plain.scores.confusion
        assert result.per_patient.auc == plain.per_patient.auc


def test_each_fitted_model_is_handed_over_once(data, tmp_path):
    calls = []
    for _ in range(2):
        compare(MODELS, *data, 2, folder=tmp_path, on_model=lambda *c: calls.append(c))
    assert [call[:2] for call in calls] == [(m, n) for n in (1, 2) for m in MODELS]
    assert calls[0][2].coef_.shape == (1, 3)
