import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cfrcf


@pytest.mark.parametrize(
    ("options", "cube"),
    [
        ("", "MorphologicalProfile"),
        ("--cube emap", "AttributeProfile"),
        ("--cube gabor", "GaborCube"),
        ("--cube lbp", "LocalBinaryPattern"),
    ],
)
def test_cubes_come_with_their_names(run, scans, options, cube):
    assert (
        run("extract", scans, "--size", 20, *options.split(), "-o", "out.npz").status
        == 0
    )
    dataset, extractor = cfrcf.load_dataset(scans), getattr(cfrcf, cube)()
    expected = extractor.fit_transform(cfrcf.Resize(20).fit_transform(dataset.paths))
    with np.load("out.npz") as archive:
        np.testing.assert_array_equal(archive["features"], expected, strict=True)
        assert list(archive["maps"]) == list(extractor.get_feature_names_out())
        assert list(archive["files"]) == dataset.names
        assert list(archive["labels"]) == list(dataset.labels)
        assert list(archive["patients"]) == list(dataset.groups)


def test_a_models_features_as_a_table(run, scans, model_file):
    assert run("extract", scans, "--model", model_file, "-o", "out.csv").status == 0
    with Path("out.csv").open() as file:
        header, *rows = csv.reader(file)
    assert header[:4] == ["file", "label", "patient", "feature_0"]
    expected = cfrcf.load_model(model_file).transform([scans / row[0] for row in rows])
    features = np.array([row[3:] for row in rows], expected.dtype)
    np.testing.assert_array_equal(features, expected)


def test_mistakes(refused, scans, model_file):
    with_model = "extract", scans, "--model", model_file
    assert ".npz" in refused("extract", scans, "-o", "out.csv")
    assert "its own --cube" in refused(*with_model, "--size", 9, "-o", "out.npz")
    assert "one of the inputs" in refused(*with_model, "-o", model_file)
    assert "one of the inputs" in refused(*with_model, "-o", scans / "labels.csv")


@pytest.mark.parametrize("sheet", ["", "file,patient\n0.png,a\n1.png,a\n2.png,b"])
def test_unlabelled_images_of_mixed_kinds(run, rng, sheet):
    Path("new/images").mkdir(parents=True)
    paths = [Path("new/images" if sheet else "new", f"{n}.png") for n in range(3)]
    kinds = ((9, 9), np.uint8), ((30, 20, 3), np.uint8), ((9, 12), np.uint16)
    for path, (shape, dtype) in zip(paths, kinds, strict=True):
        Image.fromarray(rng.integers(np.iinfo(dtype).max, None, shape, dtype)).save(
            path
        )
    Path("new/notes.csv").write_text(sheet or "colour,taste\nred,sweet")
    assert run("extract", "new", "--size", 8, "-o", "out/cubes.npz").status == 0
    images = cfrcf.Resize(8).fit_transform(paths)
    expected = cfrcf.MorphologicalProfile().fit_transform(images)
    with np.load("out/cubes.npz") as archive:
        np.testing.assert_array_equal(archive["features"], expected, strict=True)
        assert ("labels" in archive, "patients" in archive) == (False, bool(sheet))
    assert sorted(path.name for path in Path().iterdir()) == ["new", "out"]
