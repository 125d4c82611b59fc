from enum import Enum

import numpy as np
import pandas as pd
import pytest

from cfrcf.labels import assign_folds, encode_groups, encode_labels, hold_out


@pytest.fixture(params=range(20))
def patients(request):
    """Random targets and groups, where a patient may have several labels."""
    rng = np.random.default_rng(request.param)
    n = rng.integers(6, 200)
    groups = encode_groups(rng.integers(0, rng.integers(2, 60), n), n)
    labels = np.where(rng.random(n) < 0.05, rng.integers(0, 4, n), groups % 3)
    return np.unique(labels, return_inverse=True)[1], groups, rng


def test_folds_keep_patients_whole_and_leave_every_class(patients):
    targets, groups, rng = patients
    folds = assign_folds(targets, groups, 4, rng)
    for fold in range(4):
        assert not set(groups[folds == fold]) & set(groups[folds != fold])
        assert set(targets[folds != fold]) == set(targets)


def test_hold_out_keeps_patients_whole_and_leaves_every_class(patients):
    targets, groups, rng = patients
    held = hold_out(targets, groups, 0.2, rng)
    assert not set(groups[held]) & set(groups[~held])
    assert set(targets[~held]) == set(targets)


def test_splits_are_stratified(rng):
    targets, groups = np.repeat([0, 1], [160, 40]), np.arange(200) // 2
    folds = assign_folds(targets, groups, 4, rng)
    assert np.bincount(2 * folds + targets).tolist() == [40, 10] * 4
    assert np.bincount(targets[hold_out(targets, groups, 0.1, rng)]).tolist() == [16, 4]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "a", "a"], "only one class, 'a'"),
        ([0, 1], "3 images but 2 labels"),
        ([0, 1, np.nan], "NaN"),
        (["a", "b", None], "None"),
        (["a", "b", np.nan], "NaN"),
        (pd.array([0, 1, None]), "NaN"),
        ([0.1, 0.2, 0.3], "continuous"),
    ],
)
def test_bad_labels(labels, message):
    with pytest.raises(ValueError, match=message):
        encode_labels(labels, 3)


Side = Enum("Side", "LEFT RIGHT")


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series([10, 9, 10], dtype=object),
        pd.Series([10, 9, 10], dtype="Int64"),
        pd.Series(["b", "a", "b"], dtype="category"),
        [b"b", b"a", b"b"],
        [True, False, True],
        [Side.RIGHT, Side.LEFT, Side.RIGHT],
        list(map(Enum("Word", {"B": "b", "A": "a"}, type=str), "bab")),
        ["a", 1, "a"],
    ],
)
def test_labels_of_any_type_come_back_as_they_were(labels):
    classes, targets = encode_labels(labels, 3)
    assert targets.tolist() == encode_groups(labels, 3).tolist() == [1, 0, 1]
    assert classes[targets].tolist() == list(labels)
    assert classes.dtype != float
