import csv
import json
from functools import wraps
from pathlib import Path

import pytest

import cfrcf
from cfrcf.recipes import RECIPES


@pytest.mark.usefixtures("quick")
def test_recipes_share_evaluates_folds_and_a_second_run_trains_nothing(
    run, scans, monkeypatch
):
    default = RECIPES["cfrcf"]
    for name, params in {
        "cfrcf": {"size": 16},
        "forest": {"size": [12, 10], "classifier": "rf"},
    }.items():
        monkeypatch.setitem(RECIPES, name, lambda p=params: default().set_params(**p))
    shapes, fit = set(), cfrcf.CFRCFClassifier.fit
    monkeypatch.setattr(
        cfrcf.CFRCFClassifier,
        "fit",
        wraps(fit)(lambda m, X, *a, **k: shapes.add(X[0].shape) or fit(m, X, *a, **k)),
    )
    options = scans, "--folds", 2
    command = "compare", *options, "--recipe", "cfrcf", "--recipe", "forest"
    result = run(*command)
    assert (result.status, "Minus cfrcf" in result.out) == (0, True)
    assert shapes == {(16, 16), (12, 10)}  # None is kept at its own size.
    numbers = json.loads(Path("cfrcf-comparison/comparison.json").read_text())
    first, second = numbers["recipes"].values()
    lead = second["difference"]["auc"]["value"]
    assert lead == pytest.approx(second["auc"] - first["auc"])
    assert f"{lead:+z.3f}" in Path("cfrcf-comparison/comparison.html").read_text(
        "utf-8"
    )

    again = run(*command)
    assert (again.out, again.err.count("saved earlier")) == (result.out, 4)

    run("evaluate", *options, "--mistakes", 0)
    alone, together = (
        list(csv.reader(Path(name).read_text().splitlines()))[1:]
        for name in ("cfrcf-results/predictions.csv", "cfrcf-comparison/comparison.csv")
    )
    assert [row[1:] for row in together if row[0] == "cfrcf"] == alone
