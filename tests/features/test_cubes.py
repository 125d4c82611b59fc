"""What the cubes share: channels, threads, unions and memory safety."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage
from sklearn.base import clone

from cfrcf import (
    AttributeProfile,
    CubeUnion,
    GaborCube,
    Grey,
    LocalBinaryPattern,
    MorphologicalProfile,
)
from cfrcf.compiled import _kernel, for_each

RGB = np.random.default_rng(0).integers(0, 256, (5, 21, 34, 3), np.uint8)


@pytest.fixture(
    params=[MorphologicalProfile, AttributeProfile, GaborCube, LocalBinaryPattern]
)
def cube(request):
    return request.param()


def test_sizes_of_the_papers_cubes():
    cubes = MorphologicalProfile(), GaborCube(), AttributeProfile()
    assert [cube.fit_transform(RGB).shape[-1] for cube in cubes] == [15, 54, 66]


def test_each_channel_is_filtered_alone(cube):
    images = RGB[..., [0, 1, 0, 2, 1]]
    images[3, 0, 0, 2] += 1  # All but equal to the first channel.
    alone = [clone(cube).fit_transform(images[..., k]) for k in range(5)]
    assert_array_equal(cube.fit_transform(images), np.concatenate(alone, axis=-1))


def test_equal_channels_are_computed_once():
    planes = []

    class Counting(MorphologicalProfile):
        def _plane_filter(self, shape, dtype):
            return lambda plane, maps: planes.append(plane)

    Counting().fit_transform(RGB[..., [0, 0, 1, 0, 1]])
    assert len(planes) == 2 * len(RGB)


@pytest.mark.parametrize("n_jobs", [2, 7, -1])
def test_threads_change_nothing(cube, n_jobs):
    expected = cube.fit_transform(RGB)
    assert_array_equal(cube.set_params(n_jobs=n_jobs).transform(RGB), expected)


@pytest.mark.parametrize(
    ("cube", "change"),
    [
        (GaborCube(), {"window": 3}),
        (AttributeProfile(self_dual=True), {"self_dual": False}),
        (LocalBinaryPattern(4, output="histogram"), {"n_points": 24}),
    ],
)
def test_kernels_never_run_on_stale_settings(cube, change):
    changed = cube.fit(RGB).set_params(**change).transform(RGB)
    assert_array_equal(changed, clone(cube).fit_transform(RGB))


def test_indices_are_never_taken_from_a_stored_state():
    cube, loaded = GaborCube().fit(RGB), GaborCube()
    loaded.__setstate__(vars(cube) | {"pairs_": cube.pairs_ + 10**6})
    assert_array_equal(loaded.transform(RGB), cube.transform(RGB))


def test_an_error_on_any_thread_is_raised():
    with pytest.raises(ZeroDivisionError):
        for_each(lambda index: 1 / (index - 50), 100, n_jobs=3)


def test_scratch_memory_does_not_grow_with_the_images(cube):
    def scratch(images):
        tracemalloc.start()
        size = cube.transform(images).nbytes
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - size

    cube.fit_transform(RGB)
    assert scratch(np.tile(RGB, (40, 1, 1, 1))) < 1.5 * scratch(RGB)


def test_union_keeps_a_common_dtype():
    parts = [MorphologicalProfile(), AttributeProfile()]
    expected = np.concatenate([part.fit_transform(RGB) for part in parts], axis=-1)
    assert_array_equal(CubeUnion(parts).fit_transform(RGB), expected, strict=True)


def test_union_puts_mixed_dtypes_on_one_scale(monkeypatch):
    monkeypatch.setattr("cfrcf.features._union._BATCH_PIXELS", 1)
    profile, gabor = MorphologicalProfile(), GaborCube()
    parts = [profile.fit_transform(RGB) / np.float32(255), gabor.fit_transform(RGB)]
    union = CubeUnion([profile, gabor]).fit_transform(RGB)
    assert_array_equal(union, np.concatenate(parts, axis=-1), strict=True)


def test_union_takes_a_plain_image_as_one_map():
    union = CubeUnion([Grey(), MorphologicalProfile()]).fit_transform(RGB)
    assert_array_equal(union[..., 0], Grey().fit_transform(RGB))


def test_union_parts_have_names():
    union = CubeUnion([MorphologicalProfile([1]), MorphologicalProfile(), GaborCube()])
    union.set_params(gaborcube=LocalBinaryPattern(), gaborcube__radius=2)
    union.set_params(**{"morphologicalprofile-2__radii": [3]})
    assert clone(union).fit(RGB[..., 0]).get_feature_names_out().tolist() == [
        "morphologicalprofile-1__ch0_image",
        "ch0_opening_r1",
        "ch0_closing_r1",
        "morphologicalprofile-2__ch0_image",
        "ch0_opening_r3",
        "ch0_closing_r3",
        "ch0_lbp_p16_r2",
    ]


def test_kernels_run_where_no_cache_can_be_written():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # Has no file to cache beside.
    assert _kernel.kernel(namespace["double"])(21) == 42


AWKWARD_SHAPES = """
import numpy as np
from cfrcf import *
from cfrcf.features import LazyCubes
from cfrcf.reduction._blocks import condense
cubes = [
    MorphologicalProfile((1, 3, 200)),
    AttributeProfile(dict.fromkeys(["area", "diagonal", "std", "inertia"], range(9))),
    GaborCube(2, 4, 31, aspect_ratio=0.8),
    LocalBinaryPattern(8, 1.5, output="indicators"),
    LocalBinaryPattern(8, 1e9),
    Resize((3, 40)),
]
rng = np.random.default_rng(0)
for shape in (1, 1), (1, 70), (70, 1), (2, 31), (33, 32), (59, 161):
    for images in np.zeros((1, *shape), "u1"), rng.integers(0, 256, (1, *shape), "u1"):
        for cube in cubes:
            cube.fit_transform(images)
        condense(LazyCubes(images[..., None]))
"""


def test_kernels_stay_within_their_arrays(tmp_path):
    checked = {
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_OPT": "0",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    run = subprocess.run(
        [sys.executable, "-c", AWKWARD_SHAPES],
        env=os.environ | checked,
        capture_output=True,
    )
    assert run.returncode == 0, run.stderr.decode()


@pytest.mark.filterwarnings("error")
def test_one_image_is_not_mistaken_for_a_stack_in_silence(rng):
    profile = MorphologicalProfile()
    scene = ndimage.gaussian_filter(rng.random((50, 40, 12)), (2, 2, 0))
    for cube in profile, CubeUnion([profile]):
        with pytest.raises(ValueError, match=r"one image of 3 bands: pass it as \["):
            cube.fit(scene[..., :3])
        with pytest.warns(UserWarning, match="one image of 12 bands"):
            cube.fit(scene)
    stack = ndimage.gaussian_filter(rng.random((50, 40, 12)), (0, 2, 2))
    for plain in [scene], scene[..., None], stack, rng.random((50, 40, 12)):
        profile.fit(plain)
    with pytest.raises(ValueError, match="masked"):
        profile.fit(np.ma.masked_greater(stack, 0.5))
