import csv
import re

import openpyxl
import pytest

from cfrcf.datasets import load_dataset

NAMES = "img/a.png img/b.v2.png img/é.png"
SHEET = "file,label,patient\nimg/a.png,01,p1\nimg/b.v2.png,1,p1\nimg/é.png,NA,p2\n"
EXPECTED = [
    ("img/a.png", "01", "p1"),
    ("img/b.v2.png", "1", "p1"),
    ("img/é.png", "NA", "p2"),
]


def rows_of(data):
    return list(zip(data.names, data.labels, data.groups, strict=True))


def with_column(name, cells, sheet=SHEET):
    lines = zip(sheet.splitlines(), [name, *cells], strict=True)
    return "".join(f"{line},{cell}\n" for line, cell in lines)


def with_header(header):
    return SHEET.replace("file,label,patient", header)


SPELLINGS = {
    "clean": SHEET,
    "other names": with_header("Image Name, DIAGNOSIS ,Patient_ID (coded)"),
    "foreign file column": with_header("Bild,Diagnosis,Patientennummer"),
    "title": "Labels\nChecked,March\n\n" + SHEET,
    "blank rows": SHEET.replace("\n", "\n,,\n\n"),
    "joined twice": SHEET + SHEET,
    "windows paths": SHEET.replace("img/", ".\\img\\"),
    "another computer": SHEET.replace("img/", "C:\\Users\\me\\scans\\"),
    "bare names": SHEET.replace("img/", ""),
    "no extensions": SHEET.replace("img/", "").replace(".png", ""),
    "other case": SHEET.replace("img/a.png", "IMG/A.PNG"),
    "macos accents": SHEET.replace("é", "e\u0301"),
    "name and path": with_column("filename", ["a", "b.v2", "é"]),
    "image number": with_column("image_id", "789"),
    "cases of patients": with_column("case_id", "123"),
    "findings in detail": with_column("finding", ["SARS", "ARDS", "none"]),
    "age": with_column("patient age", ["50", "51", "50"]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_data(make_folder, spelling):
    root = make_folder(NAMES, SPELLINGS[spelling])
    assert rows_of(load_dataset(root)) == EXPECTED
    assert rows_of(load_dataset(root / "labels.csv")) == EXPECTED


def test_rows_in_any_order_meet_their_own_image(make_folder, rng):
    names = [f"{'ab'[n % 2]}/{n // 2}.png" for n in range(30)]
    rows = [f"{n // 2},{'ab'[n % 2]},p{n}\n" for n in rng.permutation(30)]
    data = load_dataset(make_folder(names, "file,label,patient\n" + "".join(rows)))
    assert data.groups.tolist() == [f"p{level}" for level in data.images[:, 0, 0]]
    assert len(data) == 30


def test_relative_path_and_sheet_beside_the_images(make_folder, monkeypatch):
    root = make_folder(NAMES)
    (root / "meta").mkdir()
    (root / "meta/a.tsv").write_text(
        SHEET.replace("img/", "../img/").replace(",", "\t")
    )
    monkeypatch.chdir(root)
    assert rows_of(load_dataset(".")) == EXPECTED
    assert load_dataset("meta/a.tsv").names == [f"../{row[0]}" for row in EXPECTED]
    assert load_dataset("img", sheet="meta/a.tsv").labels.tolist() == ["01", "1", "NA"]


def test_workbook_with_several_worksheets(make_folder):
    root = make_folder(NAMES)
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title in ("first", "second"):
        worksheet = book.create_sheet(title)
        for row in csv.reader(["Study 7", "", *SHEET.splitlines()]):
            worksheet.append([None, *row])
        book.save(root / "study.xlsx")
        if title == "first":
            assert rows_of(load_dataset(root)) == EXPECTED
    with pytest.raises(ValueError, match=r"--worksheet\) to one of: 'first', 'second'"):
        load_dataset(root)
    with pytest.raises(ValueError, match="no worksheet 'third'"):
        load_dataset(root, worksheet="third")
    assert rows_of(load_dataset(root, worksheet="Second")) == EXPECTED


@pytest.mark.parametrize(
    ("sheet", "message", "options"),
    [
        (
            with_column("diagnosis", "xxy"),
            "label_column (--label-column) to one of: 'label', 'diagnosis'",
            {"label_column": "LABEL"},
        ),
        (
            with_column("subject", "122"),
            "(--patient-column) to one of: 'patient', 'subject'",
            {"patient_column": "patient"},
        ),
        (
            with_column("patient name", ["Anonymous"] * 3),
            "(--patient-column) to one of: 'patient', 'patient name'",
            {"patient_column": "patient"},
        ),
        (
            with_column("path", ["é", "a", "b.v2"]),
            "(--file-column) to one of: 'file', 'path'",
            {"file_column": "file"},
        ),
        (
            with_header("file,Befund,patient"),
            "(--label-column) to one of: 'file', 'Befund', 'patient'",
            {"label_column": "Befund"},
        ),
    ],
)
def test_ambiguous_sheet_lists_the_candidates(make_folder, sheet, message, options):
    root = make_folder(NAMES, sheet)
    with pytest.raises(ValueError, match=re.escape(message)):
        load_dataset(root)
    assert rows_of(load_dataset(root, **options)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "ids"), [("study_id", "1123"), ("who", ["A1", "A1", "A2", "A3"])]
)
def test_patients_under_an_unusual_name_are_not_missed(make_folder, name, ids):
    sheet = with_column(name, ids, "file,label\nw,a\nx,a\ny,b\nz,b\n")
    root = make_folder("w.png x.png y.png z.png", sheet)
    with pytest.raises(ValueError, match=f"one of: '{name}', 'none'"):
        load_dataset(root)
    assert load_dataset(root, patient_column=name).groups.tolist() == list(ids)
    assert load_dataset(root, patient_column="none").groups is None


def test_sheet_without_a_header_is_not_passed_over(make_folder):
    root = make_folder("a/1.png a/2.png b/3.png", "1.png,x\n2.png,x\n3.png,y\n")
    with pytest.raises(ValueError, match="has no header"):
        load_dataset(root)


@pytest.mark.parametrize("sheet", ["", "file,label\n"])
def test_empty_sheet_is_refused(make_folder, sheet):
    with pytest.raises(ValueError, match="no rows below its header"):
        load_dataset(make_folder(NAMES, sheet) / "labels.csv")


def test_named_column_must_exist(make_folder):
    root = make_folder(NAMES, SHEET)
    with pytest.raises(ValueError, match=r"no column 'dx'.*'file', 'label', 'patient'"):
        load_dataset(root, label_column="dx")
    with pytest.raises(ValueError, match="no sheet to take the column 'dx'"):
        load_dataset(root, label_column="dx", sheet="none")


def test_two_sheets_with_labels_need_a_choice(make_folder):
    root = make_folder(NAMES, SHEET)
    (root / "old.csv").write_text("file,label\na.png,x\n")
    with pytest.raises(
        ValueError, match=r"--sheet\) to one of: 'labels.csv', 'old.csv'"
    ):
        load_dataset(root)
    data = load_dataset(root, sheet="labels.csv")
    assert rows_of(data) == EXPECTED
    assert data.sheets == [root / "labels.csv"]


def test_sheets_for_each_split_and_for_patients_are_joined(make_folder):
    root = make_folder("1.png 2.png 3.png")
    (root / "train.csv").write_text("file,label\n1.png,a\n2.png,b\n")
    (root / "test.csv").write_text("file,label\n3.png,a\n")
    (root / "patients.txt").write_text("file\tpatient\n1\tx\n2\tx\n3\ty\n", "utf-16")
    (root / "out.csv").write_text("file,label,probability_b\n1.png,b,0.9\n")
    (root / "rows.csv").write_text("file,label,feature_0\n1.png,b,0.9\n")
    (root / "scanners.csv").write_text("make,year\nold,1999\n")
    data = load_dataset(root)
    assert rows_of(data) == [
        ("1.png", "a", "x"),
        ("2.png", "b", "x"),
        ("3.png", "a", "y"),
    ]
    assert data.splits.tolist() == ["train", "train", "test"]
    assert "No column names the images in 'scanners.csv'." in data.notes


def test_row_for_each_patient_folder(make_folder):
    root = make_folder("1/1.png 1/2.png 2/1.png", "patient,label\n1,a\n2,b\n")
    assert rows_of(load_dataset(root)) == [
        ("1/1.png", "a", "1"),
        ("1/2.png", "a", "1"),
        ("2/1.png", "b", "2"),
    ]


def test_split_column(make_folder):
    root = make_folder(NAMES, with_column("Set", ["Training", "validation", "TEST"]))
    assert load_dataset(root).splits.tolist() == ["train", "val", "test"]
    data = load_dataset(make_folder(NAMES, with_column("split", ["train", "", "test"])))
    assert data.splits is None
    assert "none of train, val and test: 'img/b.v2.png'" in data.notes[-1]


def test_images_with_no_row_are_counted(make_folder):
    data = load_dataset(make_folder(NAMES + " img/x.png", SHEET))
    assert rows_of(data) == EXPECTED
    assert "Left out 1 image with no row in the sheet: 'img/x.png'." in data.notes


def test_all_problems_come_in_one_error(make_folder):
    sheet = (
        "file,label\na/1.png,a\nb/1.png,b\na/2.png,a\na/2.png,b\nb/3.png,a\nb/4.png,b\n"
        "b/5.png,\n6.png,c\nb/7.png,b,shifted\n,a\n"
    )
    names = "a/1.png a/2.png b/3.png b/4.png b/5.png a/6.png b/6.png b/7.png"
    root = make_folder(names, sheet)
    (root / "b/4.png").write_bytes(b"")
    with pytest.raises(ValueError, match="8 problems") as error:
        load_dataset(root)
    assert str(error.value).split("\n  ")[1:] == [
        "labels.csv, row 10: it has more cells than the header",
        "labels.csv, row 3: there is no image file 'b/1.png'",
        "labels.csv, row 5: a/2.png has two labels, 'a' and 'b'",
        "labels.csv, row 8: 'b/5.png' has no label",
        "labels.csv, row 9: '6.png' could be any of 'a/6.png', 'b/6.png'",
        "labels.csv, row 11: it names no file",
        "b/3.png has two labels, 'b' by its folder and 'a' in the sheet",
        f"Cannot read {root / 'b/4.png'}: the file is empty",
    ]


def test_labels_that_fit_no_image_do_not_make_discs_the_classes(make_folder):
    files = "cd1/pa0/1.png cd1/pa1/1.png cd2/pa2/1.png"
    root = make_folder(files, "accession,diagnosis\nA70,ill\nA71,well\nA72,ill\n")
    with pytest.raises(ValueError, match="labels in 'diagnosis', but no column that"):
        load_dataset(root)
    assert set(load_dataset(root, sheet="none").labels) == {"cd1", "cd2"}
    make_folder([], "class,total\ncd1,20\ncd2,10\n")
    assert set(load_dataset(root).labels) == {"cd1", "cd2"}
    make_folder([], "Folder,diagnosis\nPA0,ill\nPA1,well\nPA2,ill\n")
    assert load_dataset(root).labels.tolist() == ["ill", "well", "ill"]
