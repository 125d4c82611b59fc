import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from cfrcf import FrozenBackbone, load_model, make_phantoms, recipe, save_model
from cfrcf.recipes._imani import IMANI

SAVED = sorted(Path(__file__).with_name("saved").glob("*.cfrcf"))


@pytest.mark.parametrize("name", ["cfrcf", *IMANI])
def test_every_recipe_answers_identically_and_names_no_one(name, tmp_path):
    phantoms = make_phantoms(n_patients=10, size=16)
    model = recipe(name, size=16, window=(40, 400), random_state=0)
    model.fit(phantoms.images, phantoms.labels, groups=phantoms.groups)
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loaded.window == (40, 400)
    for method in ("predict", "predict_proba", "transform"):
        answers = (getattr(m, method)(phantoms.images) for m in (loaded, model))
        np.testing.assert_array_equal(*answers, strict=True)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    for encoding in ("utf-8", "utf-32-le"):
        assert "opacity".encode(encoding) in content
        assert "patient-0".encode(encoding) not in content


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_earlier_files_give_the_answers_they_gave_then(path):
    model = load_model(path)
    with np.load(path.with_suffix(".npz")) as then:
        # Another processor rounds single-precision sums differently.
        np.testing.assert_allclose(
            model.predict_proba(then["inputs"]), then["probabilities"], atol=1e-4
        )
        np.testing.assert_array_equal(model.predict(then["inputs"]), then["labels"])
        assert np.ptp(then["probabilities"], axis=0).max() > 1e-3


def test_a_backbone_keeps_no_folder_and_asks_for_its_extra(tmp_path, monkeypatch):
    pytest.importorskip("torchvision")
    model = FrozenBackbone("shufflenet_v2_x1_0", None, min_size=64)
    model.fit(make_phantoms(2, 16).images).set_params(weights=tmp_path / "w.pth")
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").weights == "w.pth"
    monkeypatch.setitem(sys.modules, "torchvision.models", None)
    with pytest.raises(ImportError, match=r"cfrcf\[backbones\]"):
        load_model(tmp_path / "model")


def test_the_first_format_is_kept():
    path = SAVED[0].with_name("cfrcf-0.1.0-default.cfrcf")
    assert json.loads(zipfile.Path(path, "model.json").read_bytes())["format"] == 1
