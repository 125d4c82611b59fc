"""A real cluster of two worker processes. The tests that end workers come last."""

import importlib.metadata
import operator
import os
import re
import socket
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import joblib
import numpy as np
import pytest
import sklearn
from PIL import Image
from sklearn.model_selection import GridSearchCV, GroupKFold

import cfrcf
from cfrcf.batches import predict_many, transform_many
from cfrcf.cli import main
from cfrcf.evaluation import compare, evaluate
from cfrcf.parallel import Tasks, on_cluster
from cfrcf.recipes import RECIPES
from cfrcf.scale import is_settled, scale_is_settled
from tests.parallel.spies import (
    Centroids,
    LoggedImages,
    count_library_threads,
    count_threads,
)

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
LOOPBACK["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
DATA = cfrcf.make_phantoms(8, 16)
COLUMNS = DATA.images, DATA.labels, DATA.groups


def tiny(classifier="svm"):
    steps = cfrcf.MorphologicalProfile(), cfrcf.ConvReducer(4, epochs=1), classifier
    return cfrcf.CFRCFClassifier(*steps, size=12, random_state=0)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, **LOOPBACK
        ) as local,
        distributed.Client(local) as client,
    ):
        yield client


@pytest.fixture
def on_dask(client):
    """Return joblib's own way to the cluster."""
    return lambda: joblib.parallel_config(backend="dask", client=client)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Relative paths, which lead nowhere from the workers' folder."""
    monkeypatch.chdir(tmp_path)
    paths = [Path("scans", label, f"{i:02}.png") for i, label in enumerate(DATA.labels)]
    for path, image in zip(paths, DATA.images, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path)
    return paths


def probabilities(predictions):
    return np.array([prediction.probabilities for prediction in predictions])


def test_folds_of_files_equal_the_local_ones(on_dask, files):
    arguments, calls = (tiny().set_params(verbose=True), files, *COLUMNS[1:], 2), []
    with on_dask():
        remote = evaluate(*arguments, on_fold=lambda *call: calls.append(call))
    local = evaluate(*arguments)
    np.testing.assert_array_equal(remote.probabilities, local.probabilities)
    assert remote.scores == local.scores
    assert sorted(calls) == [(1, 2), (2, 2)]
    assert [model.verbose for model in remote.models] == [False, False]


def test_recipes_share_a_reducer_and_resume(on_dask, tmp_path):
    models, fitted, saved = {"svm": tiny(), "centroid": tiny(Centroids())}, {}, []
    with on_dask():
        remote = compare(
            models,
            *COLUMNS,
            2,
            folder=tmp_path,
            on_model=lambda name, number, model: fitted.update({(name, number): model}),
        )
    assert fitted["svm", 1].reducer_ is fitted["centroid", 1].reducer_
    assert fitted["svm", 1].reducer_ is not fitted["svm", 2].reducer_
    compare(models, *COLUMNS, 2, folder=tmp_path, on_cell=lambda *c: saved.append(c[3]))
    assert saved == [True] * 4
    for name, local in compare(models, *COLUMNS, 2).evaluations.items():
        found = remote.evaluations[name].probabilities
        np.testing.assert_array_equal(found, local.probabilities)


def test_a_grid_search_by_patient_equals_the_local_one(on_dask):
    grid = {"features__radii": [(1,), (1, 2)]}
    search = GridSearchCV(tiny(), grid, cv=GroupKFold(2), scoring="neg_log_loss")
    with sklearn.config_context(enable_metadata_routing=True):
        local = search.fit(*COLUMNS[:2], groups=DATA.groups).cv_results_
        with on_dask():
            remote = search.fit(*COLUMNS[:2], groups=DATA.groups).cv_results_
    np.testing.assert_array_equal(remote["mean_test_score"], local["mean_test_score"])


def test_the_commands_write_what_they_write_locally(client, files, monkeypatch):
    monkeypatch.setitem(RECIPES, "cfrcf", tiny)
    monkeypatch.setattr("cfrcf.evaluation.auditing.probe_shortcuts", lambda *_: {})
    cfrcf.save_model(tiny().fit(*COLUMNS), "model")
    Path("broken.png").write_text("?")
    for command, output in {
        "evaluate scans --folds 2 --mistakes 0 -o {}": "predictions.csv",
        "compare scans --folds 2 --recipe cfrcf -o {}": "comparison.csv",
        "predict model broken.png scans -o {}/labels.csv": "labels.csv",
        "extract scans --model model -o {}/features.csv": "features.csv",
        "extract scans --size 12 -o {}/cubes.npz": "cubes.npz",
    }.items():
        status = main(command.format("local").split())
        arguments = *command.format("remote").split(), "--scheduler"
        with distributed.get_task_stream(client) as stream:
            assert main([*arguments, client.scheduler.address]) == status
        assert status == command.startswith("predict")
        assert stream.data
        assert Path("remote", output).read_bytes() == Path("local", output).read_bytes()


def test_images_reach_each_worker_once(on_dask, tmp_path):
    images = LoggedImages(DATA.images, tmp_path / "log")
    models = {str(n): Centroids() for n in range(4)}
    with on_dask():
        compare(models, images, *COLUMNS[1:], 2, copies=None)
    assert set(Counter(images.log.read_text().split()).values()) == {1}


def test_a_model_reaches_each_worker_once(client, on_dask, tmp_path):
    model = Centroids(log=tmp_path / "log", home=os.getpid()).fit(*COLUMNS[:2])

    def images():
        for _ in range(30):
            client.amm.run_once()  # Takes away what idle workers seem not to need.
            yield from np.repeat(DATA.images[:1], 64, axis=0)

    with on_dask():
        assert len(list(predict_many(model, images()))) == 30 * 64
    assert list(Counter(model.log.read_text().split()).values()) == [1, 1]


def test_items_may_come_from_the_cluster_too(client):
    """Such as the slices of a Dask array, which take long enough to meet a result."""

    def numbers():
        for number in range(8):
            yield client.submit(lambda n: time.sleep(0.05) or n, number).result()

    with on_cluster(client):
        ours = list(Tasks(None).in_order(pow, 2, numbers()))
        joblibs = joblib.Parallel()(joblib.delayed(pow)(2, n) for n in numbers())
    assert ours == joblibs == [1, 2, 4, 8, 16, 32, 64, 128]


def test_one_stream_may_feed_another(client):
    with on_cluster(client):
        tens = Tasks(None).in_order(operator.mul, 10, range(20))
        found = list(Tasks(None).in_order(operator.add, 1, tens))
    assert found == list(range(1, 200, 10))


@pytest.mark.parametrize("position", [0, 5])  # joblib sends later ones from a callback.
def test_what_cannot_be_sent_is_an_error(client, position):
    values = [*range(position), threading.Lock()]
    with on_cluster(client), pytest.raises(TypeError, match="serialize"):
        joblib.Parallel(batch_size=1)(map(joblib.delayed(str), values))


def test_results_that_outlive_their_connection_are_an_error(client):
    with on_cluster(client.scheduler.address):
        results = Tasks(None).in_order(lambda s, _: time.sleep(s), 0.2, range(12))
        next(results)
    with pytest.raises(ConnectionError, match="went away"):
        list(results)


def test_settings_travel_and_threads_stay_few(on_dask):
    def probe(_, n_jobs):
        routing = sklearn.get_config()["enable_metadata_routing"]
        return is_settled(), routing, count_threads(n_jobs), count_library_threads()

    with on_dask(), scale_is_settled():
        assert count_threads(None) == 1
        counts = joblib.Parallel()(map(joblib.delayed(count_threads), (None, -1, 4)))
        with sklearn.config_context(enable_metadata_routing=True):
            found = list(Tasks(None).in_order(probe, None, (None, -1, 4)))
    assert counts == [1, 1, 1]
    assert found == [(True, True, 1, 1)] * 3


def test_the_examples_run(client, monkeypatch, capsys):
    """On this module's cluster, with a tiny model, to spare the time."""
    page = Path(__file__).parents[2] / "docs" / "cluster.md"
    examples = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
    monkeypatch.setitem(RECIPES, "cfrcf", tiny)
    monkeypatch.setattr(cfrcf, "make_phantoms", lambda *_: DATA)
    assert "127.0.0.1" in examples[0]
    compile(examples[0], page, "exec")
    namespace = {"client": client}
    for example in examples[1:]:
        exec(example, namespace)
        assert capsys.readouterr().out


@contextmanager
def version_on_a_worker(client, version):
    """Make one worker find another version of cfrcf, or with None no cfrcf."""

    def pretend(is_on):
        metadata = importlib.metadata
        real = vars(metadata).setdefault("real_version", metadata.version)
        fake = (lambda _: version) if version else (lambda _: real("not-installed"))
        metadata.version = fake if is_on else real

    workers = list(client.nthreads())[:1]
    client.run(pretend, True, workers=workers)
    yield
    client.run(pretend, False, workers=workers)


@pytest.mark.parametrize(("version", "cause"), [("9", "cfrcf 9"), (None, "no cfrcf")])
def test_a_worker_needs_this_version(client, capsys, version, cause):
    with version_on_a_worker(client, version):
        status = main(["demo", "--scheduler", client.scheduler.address])
    (line,) = capsys.readouterr().err.splitlines()
    assert status == 1
    assert re.match(f"Error: The Dask worker .* has {cause}. Install cfrcf 0", line)


def test_an_error_in_a_task_arrives_and_frees_the_cluster(client, on_dask):
    with on_dask(), pytest.raises(ValueError, match="epochs"):
        evaluate(tiny().set_params(reducer__epochs=-1), *COLUMNS, 2)
    for _ in range(600):  # The scheduler hears of it a moment later.
        if not client.cluster.scheduler.tasks:
            break
        time.sleep(0.05)
    assert not client.cluster.scheduler.tasks


def test_predictions_outlast_a_worker(on_dask, tmp_path):
    (fuse := tmp_path / "fuse").touch()
    model, images = Centroids(fuse=fuse).fit(*COLUMNS[:2]), list(DATA.images) * 30
    local = probabilities(predict_many(model, images))
    with on_dask():
        remote = probabilities(predict_many(model, images))
    assert not fuse.exists()
    np.testing.assert_array_equal(remote, local)


def test_folds_outlast_a_worker(on_dask, tmp_path):
    (fuse := tmp_path / "fuse").touch()
    local = evaluate(Centroids(fuse=fuse), *COLUMNS, 3)
    with on_dask():
        remote = evaluate(Centroids(fuse=fuse), *COLUMNS, 3)
    assert not fuse.exists()
    np.testing.assert_array_equal(remote.probabilities, local.probabilities)


def test_a_grid_search_outlasts_a_worker(client, tmp_path):
    (fuse := tmp_path / "fuse").touch()
    grid, options = {"shrink": [None, 0.1, 1]}, {"error_score": "raise"}
    search = GridSearchCV(Centroids(fuse=fuse), grid, cv=GroupKFold(2), **options)
    local = search.fit(*COLUMNS[:2], groups=DATA.groups).cv_results_
    with on_cluster(client):
        remote = search.fit(*COLUMNS[:2], groups=DATA.groups).cv_results_
    assert not fuse.exists()
    np.testing.assert_array_equal(remote["mean_test_score"], local["mean_test_score"])


def test_a_task_that_dask_gives_up_on_is_an_error(
    client, on_dask, tmp_path, monkeypatch
):
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
    (fuse := tmp_path / "fuse").touch()
    with on_dask(), pytest.raises(OSError, match="lack of memory"):
        evaluate(Centroids(fuse=fuse), *COLUMNS, 2)


def test_a_lone_worker_in_this_process_works_within_its_share(request):
    """joblib would leave a cluster of one thread idle, and it has no nanny's limits."""
    import torch

    before = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(before))
    torch.set_num_threads(2)
    options = {"processes": False, "threads_per_worker": 1, "protocol": "tcp://"}
    with (
        distributed.LocalCluster(n_workers=1, **options, **LOOPBACK) as local,
        on_cluster(local.scheduler_address),
    ):
        assert list(Tasks(None).in_order(count_library_threads, None, [0])) == [1]
        cube = cfrcf.MorphologicalProfile().fit(DATA.images)
        cubes = list(transform_many(cube, DATA.images))
    np.testing.assert_array_equal(cubes, cube.transform(DATA.images))
    assert torch.get_num_threads() == 2


def test_a_cluster_without_workers_is_refused():
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as local,
        pytest.raises(ConnectionError, match=r"no workers.*dask worker tcp://127"),
        on_cluster(local.scheduler_address, timeout=1),
    ):
        pass


def test_an_unreachable_scheduler_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
    with (
        pytest.raises(ConnectionError, match=f"^Cannot reach .* at {address}[^\n]*$"),
        on_cluster(address, timeout=0.2),
    ):
        pass


@pytest.mark.parametrize("file", [None, "missing.pem", __file__], ids=[0, 1, 2])
def test_tls_without_a_certificate_names_the_settings(client, file):
    address = client.scheduler.address.replace("tcp:", "tls:")
    names = "distributed.comm.tls.ca-file", "distributed.comm.tls.client.cert"
    with (
        dask.config.set(dict.fromkeys(names, file)),
        pytest.raises(ValueError, match=r"needs a certificate.*TLS__CLIENT__CERT"),
        on_cluster(address),
    ):
        pass


def test_a_security_loader_is_asked_for_the_certificate(client, monkeypatch):
    def load(info):
        raise PermissionError("the loader was asked")

    monkeypatch.setattr(cfrcf, "load_security", load, raising=False)
    with (
        dask.config.set({"distributed.client.security-loader": "cfrcf.load_security"}),
        pytest.raises(ConnectionError, match="the loader was asked"),
        on_cluster(client.scheduler.address.replace("tcp:", "tls:")),
    ):
        pass


def test_without_dask_the_extra_is_named(client, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["demo", "--scheduler", client.scheduler.address]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert 'pip install "cfrcf[dask]"' in line
