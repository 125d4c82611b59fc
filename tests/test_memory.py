import errno
import pickle
import sys
import tempfile
import threading
import tracemalloc
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from sklearn.preprocessing import FunctionTransformer

from cfrcf import (
    Augmented,
    CFRCFClassifier,
    ConvReducer,
    CubeUnion,
    FirstComponent,
    GaborCube,
    MorphologicalProfile,
    RandomAffine,
    memory,
)
from cfrcf.features import LazyCubes, _keeping, _lazy, keep
from cfrcf.io import limits
from cfrcf.networks import _batches
from cfrcf.reduction import WholeCube

IMAGES = np.random.default_rng(0).integers(0, 256, (21, 12, 14), np.uint8)
LABELS = np.arange(21) % 2


@pytest.fixture
def small_slabs(monkeypatch):
    monkeypatch.setattr(_lazy, "_CHUNK_PIXELS", 2 * IMAGES[0].size)
    monkeypatch.setattr(_lazy, "_CHUNKS_PER_SLAB", 4)


@pytest.fixture
def squeeze(monkeypatch, tmp_path, small_slabs):
    """Call it to leave no memory for cubes; it returns the files that get opened."""
    files, make = [], tempfile.TemporaryFile

    def apply(disk):
        monkeypatch.setattr(_keeping, "SMALL", 0)
        monkeypatch.setattr(_keeping, "available_memory", lambda: 0)
        monkeypatch.setattr(
            _keeping, "_folder_with_room", lambda _: tmp_path if disk else None
        )
        monkeypatch.setattr(
            tempfile,
            "TemporaryFile",
            lambda dir: files.append(make(dir=dir)) or files[-1],
        )
        return files

    return apply


def lazy(extractor, **options):
    return LazyCubes(IMAGES, extractor.fit(IMAGES), **options)


@pytest.mark.parametrize("disk", [True, False])
@pytest.mark.parametrize(
    "extractor",
    [
        GaborCube(1, 3, 5),
        MorphologicalProfile(),
        FunctionTransformer(),
        FunctionTransformer(lambda x: np.stack([x, ~x], -1).swapaxes(1, 2)[:, ::-1]),
    ],
)
def test_kept_cubes_are_the_cubes(extractor, disk, squeeze):
    cubes, files = lazy(extractor), squeeze(disk)
    expected = extractor.transform(IMAGES)
    expected = expected.reshape(*expected.shape[:3], -1)
    with keep(cubes) as kept:
        assert not isinstance(kept, np.ndarray)
        assert len(files) == disk
        for name in "shape", "dtype", "nbytes":
            assert getattr(kept, name) == getattr(expected, name)
        for chosen in slice(None), slice(17, 99), np.array([20, 0, 9, 9]):
            assert_array_equal(kept[chosen], expected[chosen], strict=True)


@pytest.mark.parametrize("architecture", ["compact", "paper"])
def test_a_fit_is_the_same_wherever_its_cubes_are(architecture, squeeze, monkeypatch):
    model = ConvReducer(4, architecture, epochs=2, device="cpu", random_state=0)
    cubes = lazy(GaborCube(1, 3, 5))
    expected = model.fit_transform(cubes, LABELS)
    for disk in False, True:
        squeeze(disk)
        assert_array_equal(model.fit_transform(cubes, LABELS), expected)
    monkeypatch.setattr(_batches, "_fits_on_gpu", lambda images, device: True)
    monkeypatch.setattr(_batches, "_UPLOAD_BYTES", 5000)
    assert_array_equal(model.fit_transform(cubes, LABELS), expected)


def test_the_file_goes_after_an_error(squeeze):
    files = squeeze(disk=True)
    with pytest.raises(KeyboardInterrupt), keep(lazy(MorphologicalProfile())):
        raise KeyboardInterrupt
    assert [file.closed for file in files] == [True]


@pytest.mark.skipif(sys.platform == "win32", reason="it has a name until it is closed")
def test_the_file_has_no_name_for_a_kill_to_leave_behind(squeeze, tmp_path):
    files = squeeze(disk=True)
    with keep(lazy(MorphologicalProfile())):
        assert files[0].tell() == 5 * IMAGES.nbytes  # Still 8 bits a value.
        assert not list(tmp_path.iterdir())


def test_a_full_disk_means_rebuilding(squeeze, monkeypatch):
    def refuse(dir):
        raise OSError(errno.ENOSPC, "No space left on device")

    squeeze(disk=True)
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    cubes = lazy(MorphologicalProfile())
    with keep(cubes) as kept:
        assert_array_equal(kept[:], cubes.whole())


def test_a_folder_in_memory_or_without_room_is_passed_over(monkeypatch, tmp_path):
    mount = SimpleNamespace(mountpoint=str(tmp_path.resolve().parent), fstype="ext4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [mount])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert _keeping._folder_with_room(1) == str(tmp_path)
    assert _keeping._folder_with_room(2**60) is None
    mount.fstype = "tmpfs"
    assert _keeping._folder_with_room(1) != str(tmp_path)


@pytest.mark.parametrize("use", [LazyCubes.whole, WholeCube().fit_transform])
def test_lazy_cubes_are_built_on_threads(use, small_slabs):
    threads, met = set(), threading.Event()

    def build(images):
        threads.add(threading.get_ident())
        if len(threads) > 1:
            met.set()
        if len(images) > 1:  # Leave the next chunk to another thread.
            assert met.wait(10)
        return images

    result = use(lazy(FunctionTransformer(build), n_jobs=2))
    assert len(threads) == 2
    assert_array_equal(result, use(lazy(FunctionTransformer())))


@pytest.mark.parametrize(
    ("step", "needed"),
    [
        (GaborCube(), "162.00"),
        (CubeUnion([MorphologicalProfile(), GaborCube()]), "207.00"),
        (WholeCube(), "9.00"),
        (FirstComponent(), "9.00"),
    ],
)
def test_what_cannot_fit_is_refused(step, needed, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 2 * 10**9)
    images = np.broadcast_to(np.uint8(0), (100_000, 150, 150))
    monkeypatch.setattr("cfrcf.reduction._base.peak", lambda cubes: 0)
    message = f"need {needed} GB of memory, but 2.00 GB is .* Use CFRCFClassifier"
    with pytest.raises(MemoryError, match=message) as caught:
        step.fit(images[:2]).transform(images)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), ValueError)


def test_small_calls_do_not_ask_the_system(monkeypatch):
    monkeypatch.delattr(memory, "available_memory")
    assert CubeUnion([GaborCube()]).fit_transform(IMAGES).shape == (21, 12, 14, 18)


def test_a_containers_limit_counts(monkeypatch, tmp_path):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(memory, "_LIMIT_FILES", [limit, tmp_path / "absent"])
    limit.write_text("max\n")
    assert memory.available_memory() > 10**8
    limit.write_text(f"{psutil.Process().memory_info().rss + 5 * 10**7}\n")
    assert memory.available_memory() == pytest.approx(5 * 10**7, rel=0.2)


def test_reading_too_much_stops_early(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    radiographs = [np.broadcast_to(np.uint16(0), (3000, 3000))] * 100
    assert len(list(map(limits.within_memory(np.asarray, 20), radiographs[:20]))) == 20
    unread = iter(radiographs)
    with pytest.raises(MemoryError, match=r"100 images .* 3\.53 GB .* prepare="):
        list(map(limits.within_memory(np.asarray, 100), unread))
    assert len(list(unread)) == 96


def test_large_files_are_shrunk_as_they_are_read(tmp_path):
    scan = np.tile(np.arange(1000, dtype=np.uint16) * 60, (1000, 1))
    Image.fromarray(scan).save(path := tmp_path / "scan.tif")
    plain = CFRCFClassifier(MorphologicalProfile(), FirstComponent(), size=8, n_jobs=1)
    for model in plain, Augmented(plain, RandomAffine(n_copies=1)):
        model.fit([path] * 6, LABELS[:6])  # Imports and compiles.
        tracemalloc.start()
        model.fit([path] * 21, LABELS).predict([path] * 21)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 10 * scan.nbytes
