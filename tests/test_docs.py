import re
import runpy
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

import cfrcf
from cfrcf.cli import main
from cfrcf.evaluation import auditing, occlusion

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES.remove(ROOT / "docs/cluster.md")  # Its examples run among the cluster's tests.
make_phantoms = cfrcf.make_phantoms


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def commands(page):
    lines = "".join(examples(page, "sh")).splitlines()
    return [shlex.split(line, comments=True) for line in lines if line[:6] == "cfrcf "]


def pages_with(find):
    pages = list(filter(find, PAGES))
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def small_world(tmp_path, monkeypatch):
    """A folder with the files that the examples name, and small images throughout."""
    monkeypatch.chdir(tmp_path)
    for seed, folder in enumerate(["scans", "other-site", "new-scans"]):
        data = make_phantoms(2 if seed else 10, 16, seed)
        rows = ["file,label,patient"]
        Path(folder).mkdir()
        for index, image in enumerate(data.images):
            Image.fromarray(image).save(f"{folder}/{index}.png")
            rows.append(f"{index}.png,{data.labels[index]},{seed}{data.groups[index]}")
        Path(folder, "labels.csv").write_text("\n".join(rows))
    shutil.copy("new-scans/0.png", "extra.dcm")

    def small_phantoms(n_patients=10, size=24, random_state=0):
        return make_phantoms(10, min(size, 40), random_state)

    monkeypatch.setattr(cfrcf, "make_phantoms", small_phantoms)
    monkeypatch.setitem(cfrcf.CFRCFClassifier.__init__.__kwdefaults__, "size", 12)
    monkeypatch.setitem(cfrcf.ConvReducer.__init__.__kwdefaults__, "epochs", 1)
    monkeypatch.setitem(cfrcf.CXRVN.__init__.__kwdefaults__, "max_steps", 1)
    monkeypatch.setattr(occlusion, "_N_STEPS", 2)
    monkeypatch.setattr(auditing, "probe_shortcuts", lambda *_: {})


@pages_with(partial(examples, language="python"))
def test_python_examples_run(page, small_world, capsys):
    namespace = {}
    for example in examples(page, "python"):
        exec(example, namespace)
        assert capsys.readouterr().out or "report.plot_" in example


@pages_with(commands)
def test_commands_run(page, small_world):
    for command in commands(page):
        assert main(command[1:]) == 0, command


def test_the_api_page_is_current():
    script = runpy.run_path(ROOT / "docs/write_api.py")
    assert script["PAGE"].read_text("utf-8") == script["page"]()


def test_links_lead_somewhere():
    for page in ROOT / "README.md", *ROOT.glob("d*s/*.md"):
        text = page.read_text("utf-8")
        for file, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / (file or page.name)
            assert target.exists(), f"{page.name}: {file}"
            if section:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                anchors = [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
                assert section in map(str.lower, anchors), f"{page.name}: {section}"
