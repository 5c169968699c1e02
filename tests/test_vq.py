import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs import make, seeds
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import covey as cv


@pytest.mark.parametrize("refine", [False, True])
def test_levels(refine):
    X = make("normal", 2000, 3)
    X -= X.mean(axis=0)
    book = cv.lbg(X, 21, refine=refine)
    sizes, distortions = zip(*book.history, strict=True)
    assert sizes == (1, 2, 4, 8, 16, 21)
    assert (np.diff(distortions) < 0).all()
    assert distortions[0] == pytest.approx(X.var())
    assert book.distortion == pytest.approx(np.mean((book.decode(book.encode(X)) - X) ** 2))
    assert len(np.unique(book.encode(X))) == 21


def test_refinement_helps():
    X = make("blobs", 3000, 2)
    assert cv.lbg(X, 32).distortion < cv.lbg(X, 32, refine=False).distortion


@given(st.integers(1, 40), st.sampled_from("fd"), st.booleans(), seeds)
def test_few_distinct_rows_get_an_exact_codebook(distinct, dtype, refine, seed):
    X = np.repeat(make("normal", distinct, 2, seed), np.arange(distinct) * 7 + 3, axis=0).astype(
        dtype
    )
    book = cv.lbg(X, 40, refine=refine)
    assert (len(book.vectors), book.distortion) == (distinct, 0)
    assert_array_equal(book.decode(book.encode(X)), X)


@pytest.mark.parametrize(("name", "least"), [("peppers.pgm", 31.35), ("camera.png", 29.85)])
def test_image_quality(outside, name, least):
    image = cv.read_image(outside / "images" / name)
    codec = cv.ImageCodec.train(image)
    encoded = codec.encode(image)
    assert cv.psnr(image, codec.decode(encoded)) >= least
    assert encoded.bits_per_pixel == 0.5
    assert len(encoded.to_bytes()) == 512 * 512 // 16 + 33


@given(
    st.integers(1, 20),
    st.integers(1, 20),
    st.sampled_from([(), (1,), (3,), (4,)]),
    st.sampled_from([(1, 1), (2, 3), (4, 4)]),
    st.sampled_from(["u1", "u2"]),
    seeds,
)
def test_a_large_enough_codebook_is_lossless(height, width, channels, block, dtype, seed):
    image = np.random.default_rng(seed).integers(
        np.iinfo(dtype).max + 1, size=(height, width, *channels), dtype=dtype
    )
    codec = cv.ImageCodec.train([image, image], 400, block)
    assert_array_equal(codec.decode(codec.encode(image).to_bytes()), image, strict=True)


NOISE = np.random.default_rng(0).integers(256, size=(16, 16), dtype="u1")
CODEC = cv.ImageCodec.train(NOISE, 5)


@given(st.integers(0, 37), st.integers(1, 255), st.booleans())
def test_damage_is_an_error(position, change, resealed):
    data = bytearray(CODEC.encode(NOISE).to_bytes())
    with pytest.raises(ValueError, match="image"):
        CODEC.decode(bytes(data[:position]))
    data[position] ^= change
    if resealed:
        data[-4:] = zlib.crc32(data[:-4]).to_bytes(4, "little")
    try:
        image = CODEC.decode(bytes(data))
    except ValueError as error:
        assert "image" in str(error)
    else:
        assert resealed
        assert image.ndim in (2, 3)


def test_mismatches():
    with pytest.raises(ValueError, match="another codebook"):
        cv.ImageCodec.train(255 - NOISE, 5).decode(CODEC.encode(NOISE))
    with pytest.raises(ValueError, match="3 channels"):
        CODEC.encode(np.dstack([NOISE] * 3))
    with pytest.raises(ValueError, match="codes must be from 0 to 1, not -1"):
        cv.lbg([1, 2], 2).decode([-1])
    with pytest.raises(ValueError, match="peak"):
        cv.psnr(NOISE / 255, NOISE / 255)


def test_image_files(tmp_path):
    colour = np.dstack([NOISE, NOISE.T, 255 - NOISE])
    palette = Image.fromarray(colour).quantize(8)
    palette.save(tmp_path / "palette.png")
    assert_array_equal(cv.read_image(tmp_path / "palette.png"), palette.convert("RGB"))
    for image in (np.dstack([colour, NOISE]), NOISE * np.uint16(257)):
        cv.write_image(image, tmp_path / "copy.png")
        assert_array_equal(cv.read_image(tmp_path / "copy.png"), image, strict=True)
    ramp, exif = np.tile(np.arange(0, 240, 10, dtype="u1"), (8, 1)), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(ramp).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    assert_allclose(cv.read_image(tmp_path / "turned.jpg"), np.rot90(ramp, -1).astype(int), atol=4)


def test_one_channel_files_and_masks(tmp_path):
    image, path = np.arange(12, dtype="u1").reshape(3, 4, 1), tmp_path / "grey.png"
    cv.write_image(image, path)
    assert cv.psnr(path, image[:, :, 0]) == np.inf
    with pytest.raises(ValueError, match="masked"):
        cv.psnr(np.ma.masked_equal(image, 5), image)
