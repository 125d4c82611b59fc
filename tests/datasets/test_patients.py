import numpy as np
import pytest

from cfrcf.datasets import load_dataset
from tests.io.writers import write_dicom


def patients(root, **options):
    """The groups in the order in which the images were written, with '' for no ID."""
    data = load_dataset(root, **options)
    if data.groups is None:
        return None
    groups = data.groups[np.argsort(data.images[:, 0, 0])]
    alone = [group for group in groups if group.startswith("no-id:")]
    assert len(set(alone)) == len(alone)
    return ["" if group in alone else group for group in groups]


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        ("a/x/1.png a/x/s/2.png a/y/1.png b/z/1.png b/1.png", {}, [*"xxyz", ""]),
        ("a/site/p1/1.png b/site/p1/1.png b/site/p2/1.png", {}, ["p1", "p1", "p2"]),
        ("case1/a/1.png case1/b/1.png case2/a/1.png", {}, ["case1", "case1", "case2"]),
        ("x/a/1.png x/b/1.png y/a/1.png", {"patient_level": 1}, [*"xxy"]),
        ("a/x/1.png a/y/1.png b/z/1.png", {"patient_level": 0}, None),
        ("a/PA/1.png a/AP/1.png b/PA/1.png", {}, None),
        ("a/pt1_l.png b/pt1_r.png b/pt10.png b/x.png", {}, ["pt1", "pt1", "pt10", ""]),
        ("a/case1.png a/case2.png b/case1.png", {}, None),
        (
            "a/7-l.png b/7-r.png b/x.png",
            {"patient_pattern": r"^(\d+)-"},
            ["7", "7", ""],
        ),
        ("a/X1.png b/X2.png b/Y1.png", {"patient_pattern": "[XY]"}, [*"XXY"]),
    ],
)
def test_patients_from_folders_and_names(make_folder, names, options, expected):
    root = make_folder(names)
    assert patients(root, **options) == expected
    assert set(load_dataset(root, **options).labels) == {"a", "b"}


def test_blank_ids_never_merge_and_ids_are_text(make_folder):
    cells = ["01", "1", "", " ", "N/A", "N/A", "unknown", "unknown", "P1", "p1"]
    rows = "".join(f"{n}.png,{n % 2},{cell}\n" for n, cell in enumerate(cells))
    root = make_folder([f"{n}.png" for n in range(10)], "file,label,patient\n" + rows)
    assert patients(root) == ["01", "1", *[""] * 6, "P1", "P1"]
    assert (
        "No patient ID for 6 images; each counts as a patient."
        in load_dataset(root).notes
    )


def test_batch_folders_do_not_merge_blank_ids(make_folder):
    sheet = "file,label,patient\n1,a,A\n2,a,B\n3,b,\n4,b,\n5,b,C\n6,b,D\n"
    root = make_folder("x/1.png x/2.png x/3.png x/4.png y/5.png z/6.png", sheet)
    assert patients(root) == ["A", "B", "", "", "C", "D"]


def write_dicoms(root, ids):
    for n, patient in enumerate(ids):
        (root / "ab"[n % 2]).mkdir(exist_ok=True)
        pixels = np.full((2, 2), n, "u1")
        write_dicom(root / "ab"[n % 2] / f"IM{n}", pixels, PatientID=patient)


def test_patients_from_dicom(tmp_path):
    write_dicoms(tmp_path, ["X", "X", "Y", "", "Anonymous", "Anonymous"])
    assert patients(tmp_path) == ["X", "X", "Y", "", "", ""]
    notes = load_dataset(tmp_path, window=(40, 400)).notes
    assert "2 patients, from DICOM's PatientID: 'X', 'Y'." in notes
    assert "The window changed nothing: no file is a DICOM CT." in notes


def test_a_new_dicom_id_in_every_file_does_not_split_a_patients_folder(tmp_path):
    for n in range(6):
        folder = tmp_path / "ab"[n // 4] / f"patient{n // 2}"
        folder.mkdir(parents=True, exist_ok=True)
        write_dicom(folder / f"IM{n}", np.full((2, 2), n, "u1"), PatientID=f"X{n}")
    assert patients(tmp_path) == [f"patient{n // 2}" for n in range(6)]


def test_dicom_fills_the_blanks_of_a_sheet(tmp_path):
    write_dicoms(tmp_path, ["X", "X", "Y", "Y"])
    (tmp_path / "ids.csv").write_text("file,patient\nIM0,p1\nIM1,\n")
    assert patients(tmp_path) == ["p1", "p1", "Y", "Y"]


@pytest.mark.parametrize("name", ["IM{}", "{}.dcm"])
def test_a_row_per_patient_is_matched_to_dicom(tmp_path, name):
    for n, patient in enumerate("22110"):
        pixels = np.full((2, 2), n, "u1")
        write_dicom(tmp_path / name.format(n), pixels, PatientID=patient)
    (tmp_path / "labels.csv").write_text(sheet := "patient,label\n1,a\n2,b\n")
    assert patients(tmp_path) == [*"2211"]
    assert list(load_dataset(tmp_path).labels) == [*"bbaa"]
    (tmp_path / "labels.csv").write_text(f"{sheet}9,a\n")
    with pytest.raises(ValueError, match="row 4: there is no image with the PatientID"):
        load_dataset(tmp_path)


def test_one_dicom_id_for_everyone_tells_nothing(tmp_path):
    write_dicoms(tmp_path, ["0000"] * 4)
    data = load_dataset(tmp_path)
    assert data.groups is None
    assert "Did not use DICOM's PatientID: all are '0000'." in data.notes


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"patient_pattern": "("}, r"--patient-pattern\) is not a regular expression"),
        ({"patient_pattern": "zz"}, "matches none of the file names: 'a/1.png'"),
        ({"patient_level": 2}, r"No image has a folder at patient_level"),
    ],
)
def test_options_that_find_no_patient(make_folder, options, cause):
    with pytest.raises(ValueError, match=cause):
        load_dataset(make_folder("a/1.png b/2.png"), **options)
