"""Image files as people really have them, and files that are no picture."""

import io
import struct
import subprocess
import sys
import tracemalloc
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest

from vision import images
from vision.images import ImageError, decode_image, load_image

ROWS, COLUMNS = np.indices((48, 64))
RGB = np.dstack([4 * COLUMNS, 5 * ROWS, 200 - ROWS - COLUMNS]).astype(np.uint8)  # no turn or swap leaves it the same
BGR = RGB[..., ::-1]
GREY = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)
ORIENTATION_TAG = 0x0112
FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "HEIF", "AVIF"]


def saved(pixels, kind, mode=None, **options):
    file, picture = io.BytesIO(), PIL.Image.fromarray(np.ascontiguousarray(pixels))
    (picture.convert(mode) if mode else picture).save(file, kind, **options)
    return file.getvalue()


def deep_png(pixels):
    return cv2.imencode(".png", pixels.astype(np.uint16) * 257)[1].tobytes()


def png_claiming(width, height):
    data = bytearray(saved(RGB, "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def assert_shows(image, expected):
    assert (image.shape, image.dtype) == (expected.shape, np.uint8)
    assert np.abs(image.astype(int) - expected).mean() < 4


COLOURED = {
    **{kind: saved(RGB, kind) for kind in FORMATS},
    "progressive": saved(RGB, "JPEG", progressive=True),
    "CMYK": saved(RGB, "JPEG", "CMYK"),
    "alpha": saved(RGB, "PNG", "RGBA"),
    "16-bit": deep_png(BGR),
    "16-bit alpha": deep_png(cv2.cvtColor(BGR, cv2.COLOR_BGR2BGRA)),
    "bytes after the end": saved(RGB, "JPEG") + b"a phone's motion clip",
    "damaged EXIF": saved(RGB, "JPEG", exif=b"Exif\0\0MM\0*\xff\xff\xff\xff"),
}
GREYS = {
    "JPEG": saved(GREY, "JPEG"),
    "PNG": saved(GREY, "PNG"),
    "alpha": saved(GREY, "PNG", "LA"),
    "16": deep_png(GREY),
}


@pytest.mark.parametrize("name", COLOURED)
def test_every_colour_format_gives_the_same_picture(name):
    assert_shows(decode_image(COLOURED[name]), BGR)


@pytest.mark.parametrize("name", GREYS)
def test_every_grey_format_gives_the_same_picture(name):
    assert_shows(decode_image(GREYS[name]), np.dstack([GREY] * 3))


def test_what_is_behind_transparent_pixels_does_not_show():
    image = decode_image(saved(np.dstack([RGB, np.where(COLUMNS < 32, 0, 255).astype(np.uint8)]), "PNG"))
    assert np.ptp(image[:, :32]) == 0 and np.array_equal(image[:, 32:], BGR[:, 32:])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, RGB[:, ::-1]),
        (4, RGB[::-1]),
        (5, RGB.swapaxes(0, 1)),
        (7, np.rot90(RGB)[:, ::-1]),
        (3, np.rot90(RGB, 2)),
        (6, np.rot90(RGB)),
        (8, np.rot90(RGB, -1)),
    ],
)
def test_a_turned_photo_is_set_upright(kind, orientation, stored):
    exif = PIL.Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    assert_shows(decode_image(saved(stored, kind, exif=exif.tobytes())), BGR)


@pytest.mark.parametrize("name", ["my dice (2).png", "dés à jouer.PNG", "骰子.png", "really a png.jpg", "no suffix"])
def test_the_name_makes_no_difference(tmp_path, name):
    (tmp_path / name).write_bytes(COLOURED["PNG"])
    assert np.array_equal(load_image(tmp_path / name), BGR)


BAD = {
    "empty": (b"", "is empty"),
    "text": (b"4 1 3 1 2\n", "is not an image"),
    "just too large": (png_claiming(10_001, 10_000), "more than 100 megapixels"),
    "far too large": (png_claiming(60_000, 60_000), "more than 100 megapixels"),
    **{f"half a {kind}": (COLOURED[kind][: len(COLOURED[kind]) * 3 // 4], "damaged") for kind in FORMATS},
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_gets_one_line_with_its_name_and_a_remedy(tmp_path, capfd, name):
    data, complaint = BAD[name]
    (tmp_path / "bad.jpg").write_bytes(data)
    with pytest.raises(ImageError, match=rf"^.*bad\.jpg .*{complaint.removeprefix('is ')}.*; .+$"):
        load_image(tmp_path / "bad.jpg")
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
def test_a_photo_too_large_for_the_memory_is_not_called_damaged():
    program = """
import resource, sys, psutil
from vision.images import decode_image
data = sys.stdin.buffer.read()
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 50 * 10**6,) * 2)
decode_image(data)
"""
    photo = saved(np.zeros((6000, 6000), np.uint8), "JPEG", "RGB")
    said = subprocess.run([sys.executable, "-c", program], input=photo, capture_output=True).stderr.decode()
    assert "ImageError: there is not enough memory to read the picture" in said


def test_a_large_picture_is_shrunk_as_it_is_converted():
    large = np.dstack([cv2.resize(RGB, (2601, 1951)), np.full((1951, 2601), 255, np.uint8)])
    exif = PIL.Image.Exif()
    exif[ORIENTATION_TAG] = 6
    data = saved(np.rot90(large), "PNG", exif=exif.tobytes(), compress_level=1)
    tracemalloc.start()
    image = decode_image(data, long_side_px=64)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_shows(image, BGR)
    assert peak_bytes < large.nbytes / 10


@pytest.mark.parametrize(
    ("size", "complaint"), [((7000, 6000), "more than 36 megapixels, the limit for PNG"), ((1, 10**7), "pixels long")]
)
def test_what_cannot_be_shrunk_in_little_memory_is_refused_from_its_header(size, complaint):
    with pytest.raises(ImageError, match=complaint):
        decode_image(png_claiming(*size), long_side_px=2000)


def test_the_limit_goes_by_how_a_file_is_coded(monkeypatch):
    monkeypatch.setattr(images, "MEGAPIXELS_TO_SHRINK", dict.fromkeys(images.MEGAPIXELS_TO_SHRINK, 0) | {"HEIF": 1})
    for plain in (COLOURED["JPEG"], COLOURED["HEIF"]):
        assert_shows(decode_image(plain, long_side_px=64), BGR)
    for costly in (COLOURED["progressive"], saved(RGB, "HEIF", "RGBA"), saved(RGB, "HEIF", chroma=444)):
        with pytest.raises(ImageError, match="the limit for"):
            decode_image(costly, long_side_px=64)
        assert_shows(decode_image(costly), BGR)  # from the command line, where it is wanted whole


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(ImageError, match="does not exist"):
        load_image(tmp_path / "gone.jpg")
    with pytest.raises(ImageError, match="is a folder"):
        load_image(tmp_path)


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "TIFF"])
def test_any_damage_gives_a_picture_or_our_own_error(kind):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(40):
        data = np.frombuffer(COLOURED[kind], np.uint8).copy()
        data[rng.integers(min(len(data), 200), size=4)] = rng.integers(256, size=4)
        try:
            assert decode_image(data.tobytes()).shape[2:] == (3,)
        except ImageError:
            refused += 1
    assert refused
