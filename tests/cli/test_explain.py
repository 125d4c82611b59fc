import shutil
from pathlib import Path

from PIL import Image


def test_each_readable_image_gets_a_map_of_its_own(run, model_file, scans):
    for folder, source in [("a", "clear"), ("b", "opacity")]:
        Path("in", folder).mkdir(parents=True)
        shutil.copy(next((scans / source).iterdir()), f"in/{folder}/1.png")
    Path("in/a/broken.png").write_bytes(b"\x89PNG")
    result = run("explain", model_file, "in", "-o", "maps")
    assert (result.status, "broken.png" in result.err) == (1, True)
    maps = [Path(row["heat_map"]) for row in result.rows]
    assert maps == [Path("maps", folder, "1.png.heat.png") for folder in "ab"]
    assert {Image.open(path).format for path in maps} == {"PNG"}
    predicted = run("predict", model_file, "in").rows
    assert [row["label"] for row in result.rows] == [row["label"] for row in predicted]


def test_the_class_can_be_chosen(run, refused, model_file, scans):
    command = "explain", model_file, scans / "clear/00.png", "-o", "maps", "--label"
    assert run(*command, "opacity").rows[0]["label"] == "opacity"
    assert "no class 'ill'" in refused(*command, "ill")


def test_maps_never_land_among_the_data(refused, model_file, scans):
    assert "taken for data" in refused(
        "explain", model_file, scans, "-o", scans / "maps"
    )


def test_the_map_of_a_namesake_is_kept(run, refused, model_file, scans):
    assert run("explain", model_file, scans / "clear/00.png", "-o", "maps").status == 0
    namesake = shutil.copy(scans / "clear/01.png", "00.png")
    assert "another file" in refused("explain", model_file, namesake, "-o", "maps")
