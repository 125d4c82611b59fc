import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    KFold,
    StratifiedGroupKFold,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import cfrcf
from cfrcf.evaluation import evaluate, make_folds, with_outside_set
from tests.evaluation.models import nearest_picture


@pytest.fixture
def near_copies(rng):
    """Four near-copies of each of 100 patients, whose labels are drawn at random."""
    groups = rng.permutation(np.repeat(np.arange(100), 4))
    rows = rng.normal(size=(100, 6))[groups] + rng.normal(0, 0.01, (400, 6))
    return rows, rng.choice(["a", "b"], 100)[groups], groups


def test_remembering_patients_earns_nothing(near_copies):
    rows, labels, groups = near_copies
    by_patient = evaluate(KNeighborsClassifier(1), rows, labels, groups)
    by_image = evaluate(KNeighborsClassifier(1), rows, labels, None)
    assert by_patient.scores.balanced_accuracy < 0.65
    assert by_image.scores.balanced_accuracy > 0.95
    assert (by_patient.n_patients, by_image.n_patients) == (100, None)


def test_predictions_are_scikit_learns_out_of_fold(near_copies):
    rows, labels, groups = near_copies
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.4)
    result = evaluate(model, list(rows), list(labels), list(groups))
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    for method, ours in [
        ("predict", result.predicted),
        ("predict_proba", result.probabilities),
    ]:
        np.testing.assert_array_equal(
            ours,
            cross_val_predict(
                model, rows, labels, groups=groups, cv=folds, method=method
            ),
        )
    for number, (_, test) in enumerate(folds.split(rows, labels, groups), start=1):
        np.testing.assert_array_equal(
            np.flatnonzero(result.fold_numbers == number), test
        )
        hits = result.predicted[test] == labels[test]
        assert result.folds[number - 1].scores.accuracy == pytest.approx(hits.mean())


def test_fit_is_given_its_own_images_patients(near_copies):
    rows, labels, groups = near_copies
    agreements, calls = [], []

    class Spy(LogisticRegression):
        def fit(self, X, y, groups=None):
            agreements.append(np.array_equal(X[:, 0], groups))
            return super().fit(X, y)

    rows[:, 0] = groups
    evaluate(Spy(), rows, labels, groups, on_fold=lambda *call: calls.append(call))
    assert agreements == [True] * 5
    assert calls == [(number, 5) for number in range(1, 6)]


def test_a_given_split_scores_only_its_test_part(near_copies):
    rows, labels, groups = near_copies
    split = np.flatnonzero(groups >= 20), np.flatnonzero(groups < 20)
    result = evaluate(LogisticRegression(), rows, labels, groups, [split])
    np.testing.assert_array_equal(result.indices, split[1])
    np.testing.assert_array_equal(result.labels, labels[split[1]])
    assert (result.n_patients, result.folds[0].n_train) == (20, 320)


@pytest.mark.parametrize(
    ("splits", "cause"),
    [
        ([([0, 2, 3], [1])], "1 of a split's patients are in both"),
        ([([0, 1], [2])], r"no training images of the classes \['b'\]"),
        ([([0, 1, 2], [])], "no test images"),
        ([([0, 1, 2], [3]), ([0, 1, 2], [3])], "more than one split"),
        ([([0, 1, 2], [3]), ([0, 1], [4])], "same classes"),
    ],
)
def test_untrustworthy_splits_are_refused(splits, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(
            LogisticRegression(), np.eye(5), list("aabba"), [1, 1, 2, 3, 4], splits
        )


def test_a_model_without_probabilities_is_refused(near_copies):
    with pytest.raises(ValueError, match="no probabilities"):
        evaluate(SVC(), *near_copies)


def test_folds_follow_the_seed(near_copies):
    _, labels, groups = near_copies
    first, again, other = (make_folds(labels, groups, 3, seed) for seed in (1, 1, 2))
    assert first[0][1].tolist() == again[0][1].tolist() != other[0][1].tolist()


@pytest.mark.parametrize(
    ("labels", "groups", "cause"),
    [
        ("aaaaaa", None, "only one class, 'a'"),
        ("aaabbb", [1, 2, 3, 4, 4, 5], "Too few patients for 3 folds: class 'b' has 2"),
        ("aaaaab", None, "Too few images for 3 folds: class 'b' has 1"),
    ],
)
def test_too_little_data_for_the_folds(labels, groups, cause):
    with pytest.raises(ValueError, match=cause):
        make_folds(list(labels), groups, n_folds=3)


@pytest.mark.parametrize(
    ("knows_patients", "augments"), [(True, False), (False, False), (False, True)]
)
def test_copies_with_random_labels_score_at_chance(
    copied_phantoms, knows_patients, augments
):
    images, labels, groups = copied_phantoms
    model = nearest_picture()
    if augments:
        model = cfrcf.Augmented(
            model, [cfrcf.RandomAffine(random_state=0), cfrcf.EqualizedCopy()]
        )
    result = evaluate(model, images, labels, groups if knows_patients else None)
    low, high = result.scores.intervals["balanced_accuracy"]
    assert low < 0.5 < high < 0.75
    assert len(set(zip(groups, result.fold_numbers, strict=True))) == 60


def test_the_same_copies_do_leak_when_allowed(copied_phantoms):
    images, labels, _ = copied_phantoms
    result = evaluate(nearest_picture(), images, labels, None, copies=None)
    assert result.scores.balanced_accuracy > 0.75


def test_a_given_split_does_not_train_on_a_test_images_copy(rng):
    images = rng.random((8, 20, 20))
    images[6] = images[0] ** 2
    split = range(6), [6, 7]
    patients = list("ppqrstuv")
    result = evaluate(nearest_picture(), images, list("aaabbbab"), patients, [split])
    assert (result.folds[0].n_train, result.folds[0].n_left_out) == (4, 2)
    with pytest.raises(ValueError, match=r"classes \['a'\].*copies"):
        evaluate(nearest_picture(), images, list("aabbbbab"), patients, [split])


def test_an_outside_set_shares_only_real_ids():
    train, test = (cfrcf.make_phantoms(n, 8) for n in (6, 2))
    _, (kept, tested) = with_outside_set(train, test)
    assert set(train.groups[kept]) == set(train.groups) - set(test.groups)
    assert tested.tolist() == list(range(len(train), len(train) + len(test)))
    train.groups = test.groups = None
    both, (kept, _) = with_outside_set(train, test)
    assert (both.groups, len(kept)) == (None, len(train))


class Watchful(LogisticRegression):
    """Fails if it is not told its patients, or is asked about one whom it has seen."""

    def fit(self, X, y, groups=None):
        np.testing.assert_array_equal(X[:, 0], groups)
        self.seen_ = set(groups)
        return super().fit(X, y)

    def decision_function(self, X):
        assert not self.seen_ & set(X[:, 0])
        return super().decision_function(X)


def search(model, parameter, **options):
    return GridSearchCV(model, {parameter: [1, 2]}, error_score="raise", **options)


UNCHANGED = StandardScaler(with_mean=False, with_std=False)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(UNCHANGED, Watchful()),
        search(Watchful(), "C"),
        search(make_pipeline(UNCHANGED, Watchful()), "watchful__C", cv=KFold(3)),
        make_pipeline(UNCHANGED, search(Watchful(), "C", cv=2)),
        CalibratedClassifierCV(Watchful(), cv=2),
    ],
)
def test_inner_splits_are_by_patient_too(near_copies, model):
    rows, labels, groups = near_copies
    rows[:, 0] = groups
    before = repr(model)
    assert len(evaluate(model, rows, labels, groups, 2).indices) == 400
    assert repr(model) == before


def test_scores_per_patient_and_of_the_majority():
    class Echo(LogisticRegression):
        def predict_proba(self, X):
            return np.c_[1 - X[:, 0], X[:, 0]]

        def predict(self, X):
            return self.classes_[(X[:, 0] > 0.5).astype(int)]

    # Patient 3 is right on average, though wrong twice. Patient 4 has both labels.
    of_b = np.c_[[0, 1, 0.4, 0.4, 0.9, 0.2, 0.3]]
    labels, patients = list("abbbbab"), [1, 2, 3, 3, 3, 4, 4]
    result = evaluate(Echo(), of_b, labels, patients, [([0, 1], range(2, 7))])
    assert result.scores.confusion == [[1, 0], [3, 1]]
    assert result.per_patient.confusion == [[1, 0], [1, 1]]
    majority = result.majority
    assert (majority.accuracy, majority.balanced_accuracy, majority.auc) == (
        0.8,
        0.5,
        0.5,
    )
