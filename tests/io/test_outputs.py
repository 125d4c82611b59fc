import csv
import io
import os
import stat

import numpy as np
import pytest

from cfrcf.io.outputs import (
    check_destination,
    open_text,
    whole_files,
    write_csv,
    write_npz,
)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_files_appear_only_when_all_are_written(tmp_path):
    first, second = tmp_path / "new" / "a", tmp_path / "new" / "b"
    with whole_files(first, second) as drafts:
        for draft, text in zip(drafts, "12", strict=True):
            draft.write_text(text)
        assert not first.exists()
    assert contents(first.parent) == {"a": "1", "b": "2"}


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, OSError])
def test_an_interruption_keeps_earlier_results(tmp_path, interruption):
    def write():
        with whole_files(tmp_path / "a", tmp_path / "b") as drafts:
            drafts[0].write_text("half")
            raise interruption

    (tmp_path / "a").write_text("earlier")
    with pytest.raises(interruption):
        write()
    assert contents(tmp_path) == {"a": "earlier"}


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(mode=0o600)
    link.symlink_to(private)
    with whole_files(link) as (draft,):
        draft.write_text("new")
    assert link.is_symlink()
    assert private.read_text() == "new"
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_refused_under_any_name(tmp_path, link):
    scan = tmp_path / "scan.png"
    scan.touch()
    link(scan, tmp_path / "alias")
    for name in (scan, tmp_path / "alias", tmp_path / "missing" / ".." / "scan.png"):
        with pytest.raises(ValueError, match="one of the inputs"):
            check_destination(name, [tmp_path / "gone.png", scan])


def test_unwritable_destinations_are_found_without_leaving_a_trace(tmp_path):
    (tmp_path / "file").touch()
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe", tmp_path / "file" / "below" / "out.csv"):
        with pytest.raises(OSError, match="Cannot write"):
            check_destination(path)
    check_destination(tmp_path / "new" / "out.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "pipe"]


def round_trip(cell):
    text = io.StringIO(newline="")
    write_csv(text, [[cell, "next"]])
    text.seek(0)
    ((cell, following),) = csv.reader(text)
    assert following == "next"
    return cell


@pytest.mark.parametrize(
    "formula", ["=1+1", "+A1", "-1+2", "@SUM(A1)", "\t1", "\r=1", " =1", "-1\n+2"]
)
def test_a_formula_becomes_text(formula):
    assert round_trip(formula) == f"'{formula}"


@pytest.mark.parametrize(
    "cell", ["-1", "+", "01", "a=b", 'a,"b"\r\nc', "肺炎", "", -0.5]
)
def test_other_cells_are_unchanged(cell):
    assert round_trip(cell) == str(cell)


def test_a_name_that_is_not_unicode_can_be_written(tmp_path):
    with open_text(tmp_path / "out.csv") as file:
        write_csv(file, [[b"caf\xe9".decode(errors="surrogateescape"), "é"]])
    assert (tmp_path / "out.csv").read_text("utf-8") == "caf\\udce9,é\n"


def test_numpy_reads_an_array_that_was_written_row_by_row(tmp_path, rng):
    cubes = rng.random((7, 2, 3, 4), np.float32).transpose(0, 2, 3, 1)
    path = tmp_path / "out.npz"
    write_npz(path, {"files": ["a"]}, "cubes", iter(cubes), 7)
    with np.load(path) as archive:
        np.testing.assert_array_equal(archive["cubes"], cubes, strict=True)
        assert archive["files"].tolist() == ["a"]
