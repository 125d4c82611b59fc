import csv
import json
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest
from PIL import Image
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import cfrcf
from cfrcf.recipes import RECIPES

pytestmark = pytest.mark.usefixtures("quick")
QUICK = ("--size", 16, "--folds", 2, "--mistakes", 1)


def read_rows(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_folds_by_patient_and_one_result_for_one_seed(run, scans):
    result = run("evaluate", scans, *QUICK)
    assert result.status == 0
    assert "'opacity'" in result.err
    assert "2 folds by patient" in result.out
    for word in ("Recall", "Precision", "Specificity", "F1", "MCC", "Majority"):
        assert word in result.out

    sheet = {row["file"]: row for row in read_rows(scans / "labels.csv")}
    rows = read_rows("cfrcf-results/predictions.csv")
    assert sorted(row["file"] for row in rows) == sorted(sheet)
    assert len({(sheet[row["file"]]["patient"], row["fold"]) for row in rows}) == 16
    true = [sheet[row["file"]]["label"] for row in rows]
    assert [row["true_label"] for row in rows] == true
    score = balanced_accuracy_score(true, [row["label"] for row in rows])
    assert f"Balanced accuracy {score:.3f} [" in " ".join(result.out.split())

    files = contents("cfrcf-results")
    assert json.loads(files["metrics.json"])["balanced_accuracy"] == pytest.approx(
        score
    )
    for private in ("patient-0", str(scans)):
        assert private.encode() not in files["report.html"] + files["metrics.json"]
    command = shlex.split(json.loads(files["metrics.json"])["run"]["command"])
    Path("scans").symlink_to(scans)
    run(*command[1:], "--mistakes", 1, "-o", "again")
    assert contents("again") == files


def test_unknown_patients_are_said_plainly(run, scans):
    result = run("evaluate", scans, *QUICK, "--sheet", "none")
    assert "2 folds by image" in result.out
    assert "No patients are known" in result.out


def test_the_given_split_is_what_train_and_predict_give(run, scans):
    options = scans, "--size", 16, "--given-split"
    assert run("evaluate", *options, "--mistakes", 0).status == 0
    rows = read_rows("cfrcf-results/predictions.csv")
    held_out = [
        r["file"] for r in read_rows(scans / "labels.csv") if r["split"] == "test"
    ]
    assert sorted(row["file"] for row in rows) == sorted(held_out)

    run("train", *options, "-o", "model")
    predicted = run("predict", "model", *(scans / row["file"] for row in rows)).rows
    ours, theirs = (
        [r["probability_clear"] for r in both] for both in (rows, predicted)
    )
    assert ours == theirs


def test_an_outside_set_is_checked_for_overlap(run, refused, scans):
    outside = cfrcf.make_phantoms(4, 24, random_state=1)
    for image, label, name in zip(
        outside.images, outside.labels, outside.names, strict=True
    ):
        Path("outside", label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"outside/{label}/{name[-3:]}.png")
    shutil.copy(scans / "clear/00.png", "outside/clear/seen.png")
    options = "--test", "outside", "--size", 16, "--mistakes", 0
    result = run("evaluate", scans, *options)
    patients = [row["patient"] for row in read_rows(scans / "labels.csv")]
    assert "Per patient" not in result.out
    assert "No patients are known in the part 'test'" in result.out
    assert "1 picture in more than one part" in result.out
    assert f"left out {patients.count(patients[0])} images" in result.out
    assert len(read_rows("cfrcf-results/predictions.csv")) == len(outside) + 1
    assert "outside/clear/seen.png" in run("audit", scans, *options[:2]).out

    assert "in the test set too" in refused("evaluate", scans, "--test", scans)
    assert "Choose one" in refused("evaluate", scans, *options, "--given-split")
    Path("outside/clear").rename("outside/normal")
    assert "'normal'" in refused("evaluate", scans, *options)


def test_the_demo_says_that_it_is_synthetic(run, monkeypatch):
    monkeypatch.setattr(cfrcf, "make_phantoms", partial(cfrcf.make_phantoms, 16, 24))
    result = run("demo", *QUICK)
    assert (result.status, "Synthetic" in result.out) == (0, True)
    assert "not scans of people" in Path("cfrcf-demo/report.html").read_text("utf-8")


def test_mistakes_are_found_before_training(refused, scans):
    Path("file").touch()
    assert "Cannot write" in refused("evaluate", scans, "-o", "file")
    assert "Too few patients for 9 folds" in refused("evaluate", scans, "--folds", 9)
    assert "'patient'" in refused("evaluate", scans, "--label-column", "finding")
    assert "no given split" in refused(
        "evaluate", scans, "--sheet=none", "--given-split"
    )


def test_the_sheet_is_never_overwritten(refused, scans):
    sheet = Path(shutil.copy(scans / "labels.csv", "predictions.csv"))
    assert "one of the inputs" in refused(
        "evaluate", scans, "--sheet", sheet, "-o", "."
    )
    assert "one of the inputs" in refused("train", scans, "--sheet", sheet, "-o", sheet)
    assert sheet.read_text() == (scans / "labels.csv").read_text()


@pytest.mark.parametrize(
    ("command", "output"), [("evaluate", "."), ("train", "report.html")]
)
def test_ctrl_c_leaves_earlier_results(run, scans, monkeypatch, command, output):
    def interrupt(self, X, y, groups=None):
        raise KeyboardInterrupt

    monkeypatch.setattr(cfrcf.CFRCFClassifier, "fit", interrupt)
    Path("report.html").write_text("earlier")
    assert run(command, scans, "-o", output).status == 130
    assert contents(".") == {"report.html": b"earlier"}


def test_a_pipeline_as_recipe_gets_the_size_and_the_seed(run, scans, monkeypatch):
    steps = (
        cfrcf.Resize(),
        cfrcf.GaborCube(window=5),
        cfrcf.ConvReducer(4, "paper", epochs=1),
    )
    monkeypatch.setitem(RECIPES, "steps", lambda: make_pipeline(*steps, GaussianNB()))
    result = run(
        "train", scans, "--recipe=steps", "--size=16", "--seed=3", "-o", "model"
    )
    assert (result.status, result.out) == (0, "")
    resize, gabor, reducer, _ = cfrcf.load_model("model")
    assert (resize.size, gabor.window) == (16, 5)
    assert (reducer.random_state, reducer.grouped_, reducer.verbose) == (3, True, False)


class Weighted(cfrcf.SmallCNN):
    def __init__(self, weights=None, random_state=None):
        super().__init__(epochs=1, random_state=random_state)
        self.weights = weights


@pytest.mark.parametrize("path", ["~/private/w.pth", "'private/w.pth'"])
def test_no_folder_of_a_parameter_reaches_the_report(run, scans, monkeypatch, path):
    def steps(weights):
        return make_pipeline(cfrcf.Resize(), Weighted(weights))

    monkeypatch.setitem(RECIPES, "cfrcf", steps)
    Path("private").mkdir()
    Path("private/w.pth").touch()
    run("evaluate", scans, *QUICK, "--mistakes=0", f"--set=weights={path}")
    report = Path("cfrcf-results/report.html").read_text("utf-8")
    assert (report.count("w.pth"), "private" in report) == (2, False)


def test_the_data_is_read_with_the_models_window(run, scans):
    result = run("train", scans, "--size=16", "--set=window=40,400", "-o", "model")
    assert "The window changed nothing" in result.err
