import subprocess
import sys

import pytest

from cfrcf.recipes import RECIPES


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "cfrcf", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip().split(".")[0] for line in lines.splitlines()}


def test_help_loads_no_numerical_library():
    imported = imported_by("evaluate", "--help")
    assert "typer" in imported
    assert not {"numpy", "torch", "numba"} & imported


def test_predict_loads_nothing_for_reports_sheets_or_dicom(model_file, scans):
    imported = imported_by("predict", model_file, scans / "clear" / "00.png")
    assert "sklearn" in imported
    assert not {"matplotlib", "jinja2", "openpyxl", "pydicom"} & imported


def test_with_no_arguments_the_commands_are_listed(run):
    listing = run().out
    commands = "demo audit evaluate compare train predict explain extract recipes"
    for command in commands.split():
        assert command in listing


def test_each_recipe_is_listed_with_a_summary(run):
    lines = [line.split(maxsplit=1) for line in run("recipes").out.splitlines()]
    assert [name for name, summary in lines] == list(RECIPES)


def test_version(run):
    assert run("--version").out.startswith("cfrcf 0.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evalute", "Did you mean 'evaluate'"),
        ("evaluate missing", "'missing' does not exist"),
        ("evaluate .", "no images"),
        ("evaluate . --window 40", "such as -600,1500"),
        ("evaluate . --window 40,0", "width"),
        ("evaluate . --folds 1", "--folds"),
        ("demo --recipe best", "cfrcf-mp-rf"),
        ("demo --set size__C=1", "inside 150"),
        ("demo --recipe hho-cnn --set thresholds=3", "thresholds is a step"),
        ("demo --recipe hho-cnn --set equalize=off", "cannot be False"),
        ("train .", "--output"),
        ("predict model .", "no images"),
        ("predict model scan.png", "model: No such file"),
    ],
)
def test_a_mistake_gets_one_line(run, tmp_path, arguments, cause):
    result = run(*arguments.split())
    assert result.status != 0
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert cause in result.err
    assert not any(tmp_path.iterdir())
