"""Image files in, plain 8-bit colour pictures out, or one line that says what is wrong with the file."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif

from vision.pixels import Image

MAX_MEGAPIXELS = 100
MAX_FILE_BYTES = 1_000_000_000  # more than a 100-megapixel picture takes at 16 bits with alpha
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIF")
_USE = "use a JPEG, HEIC, PNG, WebP, AVIF or BMP picture"

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class ImageError(ValueError):
    """A file is no usable picture."""


def load_image(path: Path | str) -> Image:
    """Read a picture the right way up, in blue-green-red order."""
    path = Path(path)
    try:
        if path.is_dir():
            raise ImageError(f"{path} is a folder; name the pictures in it")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ImageError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB; {_USE}")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES if not path.is_file() else -1)
    except FileNotFoundError:
        raise ImageError(f"{path} does not exist; check the name") from None
    except OSError as error:
        raise ImageError(f"{path} cannot be read: {error.strerror}") from error
    return decode_image(data, str(path))


def decode_image(data: bytes, name: str = "the picture", long_side_px: int | None = None) -> Image:
    """As `load_image`, shrunk if it is larger than `long_side_px`.

    Pillow decodes, since OpenCV fills a truncated JPEG with grey and prints to standard error.
    """
    if not data:
        raise ImageError(f"{name} is empty; {_USE}")
    too_large = ImageError(f"{name} has more than {MAX_MEGAPIXELS} megapixels; scale it down")
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(io.BytesIO(data), formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_MEGAPIXELS * 10**6:
                raise too_large
            if long_side_px and (scale := long_side_px / max(picture.size)) < 1:
                # A JPEG can be decoded straight to a half, a quarter or an eighth of its size.
                picture.draft(None, (max(1, int(scale * picture.width)), max(1, int(scale * picture.height))))
            picture.load()
            return _within(_plain_colour(_upright(picture)), long_side_px)
    except ImageError:
        raise
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except PIL.UnidentifiedImageError:
        raise ImageError(f"{name} is not an image, or is damaged; {_USE}") from None
    except Exception as error:  # Pillow's decoders raise many types
        if isinstance(error, MemoryError) or "memory" in str(error).lower():  # OpenCV and the decoders only say so
            raise ImageError(f"there is not enough memory to read {name}; scale it down") from error
        raise ImageError(f"{name} is truncated or damaged; copy or save it again") from error


def _within(image: Image, long_side_px: int | None) -> Image:
    if not long_side_px or (scale := long_side_px / max(image.shape[:2])) >= 1:
        return image
    size = [max(1, round(scale * side)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)


def _upright(picture: PIL.Image.Image) -> PIL.Image.Image:
    try:
        PIL.ImageOps.exif_transpose(picture, in_place=True)
    except (OSError, ValueError, TypeError, SyntaxError):
        return picture  # damaged notes from the camera are no reason to refuse its pixels
    return picture


def _plain_colour(picture: PIL.Image.Image) -> Image:
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        grey = (np.asarray(picture) >> 8).clip(0, 255).astype(np.uint8)
        return np.dstack([grey] * 3)
    if picture.has_transparency_data:  # what is hidden behind transparent pixels must not be read
        backing = PIL.Image.new("RGBA", picture.size, (128, 128, 128, 255))
        picture = PIL.Image.alpha_composite(backing, picture.convert("RGBA"))
    return cv2.cvtColor(np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB")), cv2.COLOR_RGB2BGR)
