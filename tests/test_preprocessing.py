import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from cfrcf import Grey, MorphologicalProfile, Resize
from cfrcf.preprocessing import StandardImages, shrink
from cfrcf.scale import scale_is_settled

RGB = np.random.default_rng(0).integers(0, 256, (4, 20, 30, 3), np.uint8)
GREY = RGB[..., 0]


@pytest.mark.parametrize("seed", range(20))
def test_resize_equals_pillow(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 90, 2).tolist()
    image = rng.random(rng.integers(1, 200, 2), np.float32)
    expected = Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR)
    assert_allclose(
        Resize((height, width)).fit_transform([image])[0], expected, atol=1e-6
    )


def test_resize_rounds_each_channel_to_its_dtype():
    resized = Resize((7, 41)).fit_transform(RGB)
    exact = [Resize((7, 41)).fit_transform(RGB[..., k] * 1.0) for k in range(3)]
    assert resized.dtype == np.uint8
    assert_allclose(resized, np.stack(exact, axis=-1), atol=0.501)


def test_resize_joins_files_dtypes_and_colours(tmp_path):
    Image.fromarray(RGB[0]).save(tmp_path / "a.png")
    images = Resize((20, 30)).fit_transform(
        [tmp_path / "a.png", GREY[1] * np.uint16(257)]
    )
    expected = np.array([RGB[0], RGB[1, ..., [0, 0, 0]].transpose(1, 2, 0)], np.uint16)
    assert_array_equal(images, expected * np.uint16(257), strict=True)


def test_colour_in_a_list_is_made_grey_for_a_grey_model():
    resize = Resize((20, 30)).fit(GREY)
    assert_array_equal(resize.transform(list(RGB)), Grey().fit_transform(RGB))


def test_one_path_is_not_a_list():
    with pytest.raises(ValueError, match="list of images or paths"):
        Resize().fit("scan.png")


def test_grey_equals_pillow():
    expected = [Image.fromarray(image).convert("L") for image in RGB]
    assert_allclose(Grey().fit_transform(RGB), np.array(expected, int), atol=1)


def test_standard_images_do_not_depend_on_storage():
    standard = StandardImages(13)
    expected = standard.fit_transform(GREY)
    forms = [
        GREY * np.uint16(257),
        GREY / 255,
        GREY / np.float32(255),
        np.stack([GREY] * 3, axis=-1),
        [shrink(image, 13) for image in GREY],
    ]
    for form in forms:
        assert_array_equal(standard.transform(form), expected, strict=True)
        assert_array_equal(
            StandardImages(13).fit_transform(form), expected, strict=True
        )


def test_twelve_bits_in_sixteen_keep_their_levels():
    twelve = np.rint(GREY / 255 * 4095).astype(np.uint16)
    assert_array_equal(StandardImages((20, 30)).fit_transform(twelve), GREY)


@pytest.mark.parametrize(
    ("fitted", "given"),
    [
        (GREY, GREY * 1.0),
        (GREY, GREY.astype(np.uint16)),
        (GREY, GREY * np.uint16(16)),
        (GREY, GREY // 128),
        (GREY * np.uint16(16), GREY),
        (GREY * np.uint16(64), GREY),
    ],
)
def test_another_scale_is_refused(fitted, given):
    with pytest.raises(ValueError, match="scale"):
        StandardImages((20, 30)).fit(fitted).transform(given)


def test_dark_and_black_pictures_are_accepted():
    dark = [GREY[0] // 20, GREY[0] * 0]
    assert_array_equal(StandardImages((20, 30)).fit(GREY).transform(dark), dark)


def test_a_dark_file_or_a_dark_picture_in_company_is_accepted(tmp_path):
    standard = StandardImages((20, 30)).fit(GREY)
    dark = GREY[0] // 128
    Image.fromarray(dark).save(tmp_path / "dark.png")
    assert_array_equal(standard.transform([tmp_path / "dark.png"])[0], dark)
    assert_array_equal(standard.transform([dark, GREY[0]])[0], dark)
    with scale_is_settled():
        assert_array_equal(standard.transform([dark])[0], dark)


def test_the_indices_of_a_palette_are_refused():
    with pytest.raises(ValueError, match="mode P"):
        Resize().fit([Image.fromarray(RGB[0]).quantize()])


@pytest.mark.parametrize("shape", [RGB[0].shape, (28, 28, 1), (28, 28, 3), (64, 48, 4)])
@pytest.mark.parametrize("part", [Resize(), MorphologicalProfile()], ids=repr)
def test_the_rows_of_one_picture_are_not_taken_for_images(part, shape):
    with pytest.raises(ValueError, match=f"one image of {shape[2]} band.*pass it as"):
        part.fit(np.zeros(shape, np.uint8))


def test_colour_is_kept_only_if_most_pictures_have_it():
    assert StandardImages(9).fit_transform([*RGB, GREY[0]]).shape == (5, 9, 9, 3)
    assert StandardImages(9).fit_transform([RGB[0], *GREY]).shape == (5, 9, 9)


def test_standard_images_name_the_channels_that_they_keep():
    for images, n_channels in (RGB, 3), (np.stack([GREY] * 3, axis=-1), 1):
        assert len(StandardImages(8).fit(images).get_feature_names_out()) == n_channels
