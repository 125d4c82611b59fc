import numpy as np
import pytest
from numpy.testing import assert_array_equal
from skimage import morphology

from cfrcf import AttributeProfile
from cfrcf.arrays import convert
from cfrcf.features._attribute import PAPER_ATTRIBUTES
from cfrcf.features._trees import flooded_trees, higra_trees
from tests import references


def random_attributes(rng):
    return {
        "area": rng.choice(np.arange(1, 400), 5, replace=False),
        "diagonal": [5, *rng.uniform(1, 40, rng.integers(1, 20))],
        "std": rng.uniform(0.001, 0.3, 2),
        "inertia": rng.uniform(0.1, 0.6, 2),
    }


def test_a_region_stays_when_it_reaches_the_threshold(maps_of):
    image = np.zeros((5, 7), np.uint8)
    image[1:4, 1:5] = 4  # Area 12, diagonal 5.
    image[0, 0] = 9  # Touches it only by a corner.
    block = np.where(image == 4, image, 0)
    maps = maps_of(AttributeProfile({"area": [12, 13], "diagonal": [5, 5.01]}), image)
    assert_array_equal(maps[[1, 3, 6, 8]], [block, 0 * block, block, 0 * block])


def test_direct_rule_keeps_a_line_inside_a_removed_square(maps_of):
    image = np.zeros((7, 7), np.uint8)
    image[1:6, 1:6] = 3  # Inertia 0.16.
    image[3, 1:6] = 8  # Inertia 0.4.
    thinning = maps_of(AttributeProfile({"inertia": [0.3]}), image)[1]
    assert_array_equal(thinning, np.where(image == 8, image, 0))


@pytest.mark.parametrize(
    "params", [{}, {"builder": "higra"}, {"self_dual": True}], ids=str
)
def test_equals_higra(maps_of, image, rng, params):
    attributes = random_attributes(rng)
    maps = maps_of(AttributeProfile(attributes, **params), image)
    expected = references.attribute_profile(image, attributes, "self_dual" in params)
    assert maps.dtype == image.dtype
    assert_array_equal(maps, expected)


def test_equals_higra_on_a_real_scan(maps_of, scan):
    expected = references.attribute_profile(scan, PAPER_ATTRIBUTES)
    assert_array_equal(maps_of(AttributeProfile(), scan), expected)


def test_area_equals_scikit_image(maps_of):
    image = np.random.default_rng(0).integers(0, 256, (30, 41), np.uint8)
    _, thinning, thickening = maps_of(AttributeProfile({"area": [20]}), image)
    assert_array_equal(thinning, morphology.area_opening(image, 20))
    assert_array_equal(thickening, morphology.area_closing(image, 20))


def test_flooding_builds_higras_trees(image):
    image = convert(image, np.uint16) if image.dtype.kind == "f" else image
    for ours, theirs in zip(flooded_trees(image), higra_trees(image), strict=True):
        n_nodes = len(theirs.parents)
        assert len(ours.parents) == n_nodes
        assert (ours.parents[:-1] > np.arange(n_nodes - 1)).all()
        # Regions may be numbered in another order: match them from the pixels up.
        match = np.arange(n_nodes)
        for node in range(n_nodes):
            match[ours.parents[node]] = theirs.parents[match[node]]
        assert_array_equal(np.sort(match), np.arange(n_nodes))
        assert_array_equal(match[ours.parents], theirs.parents[match])
        assert_array_equal(ours.levels, theirs.levels[match])


def test_self_dual_profile_treats_bright_and_dark_alike(maps_of):
    image = np.full((7, 9), 100, np.uint8)
    image[2, 2], image[4, 6] = 255, 0
    profile = AttributeProfile({"area": [2]}, self_dual=True)
    assert (maps_of(profile, image)[1] == 100).all()
    noise = np.random.default_rng(0).integers(0, 256, (20, 20), np.uint8)
    assert_array_equal(maps_of(profile, ~noise), ~maps_of(profile, noise))


def test_differential_profile(maps_of):
    row = np.array([[0, 7, 0, 5, 5, 0]], np.uint8)
    maps = maps_of(AttributeProfile({"area": [2, 3]}, differential=True), row)
    assert maps[[1, 3], 0].tolist() == [[0, 7, 0, 0, 0, 0], [0, 0, 0, 5, 5, 0]]


@pytest.mark.parametrize("side", [256, 258])
def test_floats_equal_higras_on_both_sides_of_16_bits(side, rng):
    image = rng.normal(size=(1, side, side))
    cubes = (
        AttributeProfile({"area": [9], "std": [0.7]}, builder=builder).fit_transform(
            image
        )
        for builder in ("auto", "higra")
    )
    assert np.array_equal(*cubes)


def test_std_in_grey_levels_gets_a_warning():
    with pytest.warns(UserWarning, match="Divide grey levels of uint16 by 65535"):
        AttributeProfile({"std": [20]}).fit_transform(np.ones((1, 4, 4), np.uint16))
