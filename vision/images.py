"""Image files in, plain 8-bit colour pictures out, or one line that says what is wrong with the file."""

import io
import warnings
from pathlib import Path
from typing import IO

import cv2
import numpy as np
import PIL.ExifTags
import PIL.Image
import pillow_heif

from vision.pixels import Image

MAX_MEGAPIXELS = 100
MAX_SIDE_PX = 65_535
MAX_FILE_BYTES = 1_000_000_000  # more than a 100-megapixel picture takes at 16 bits with alpha
# Only a plain JPEG can be decoded small. To be shrunk, the rest must first fit whole in about 200 MB.
MEGAPIXELS_TO_SHRINK = {
    **dict.fromkeys(("PNG", "BMP"), 36),
    **dict.fromkeys(("progressive JPEG", "HEIF"), 25),
    **dict.fromkeys(("HDR, transparent or full-colour HEIF", "WEBP", "AVIF", "TIFF"), 13),
}
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIF")
BAND_PIXELS = 1_000_000  # converted at a time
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


def decode_image(data: bytes | IO[bytes], name: str = "the picture", long_side_px: int | None = None) -> Image:
    """As `load_image`. Given `long_side_px`, it is shrunk to that, in little memory or not at all.

    Pillow decodes, since OpenCV fills a truncated JPEG with grey and prints to standard error.
    """
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    if not file.read(1):
        raise ImageError(f"{name} is empty; {_USE}")
    too_large = ImageError(f"{name} has more than {MAX_MEGAPIXELS} megapixels; scale it down")
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(file, formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_MEGAPIXELS * 10**6:
                raise too_large
            if max(picture.size) > MAX_SIDE_PX:
                raise ImageError(f"{name} is more than {MAX_SIDE_PX:,} pixels long; scale it down")
            step = _prepare_to_shrink(picture, long_side_px, name) if long_side_px else 1
            return _upright(_within(_pixels(picture, step), long_side_px), picture)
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


def _prepare_to_shrink(picture: PIL.Image.Image, long_side_px: int, name: str) -> int:
    """Returns how many pixels each way can be averaged into one as it is converted."""
    kind = _kind(picture)
    limit = MEGAPIXELS_TO_SHRINK.get(kind, MAX_MEGAPIXELS)
    if picture.width * picture.height > limit * 10**6:
        raise ImageError(
            f"{name} has more than {limit} megapixels, the limit for {kind}; scale it down, or use a plain JPEG"
        )
    if (scale := long_side_px / max(picture.size)) < 1:  # a JPEG is decoded to a half, a quarter or an eighth
        picture.draft(None, (max(1, int(scale * picture.width)), max(1, int(scale * picture.height))))
    return max(1, max(picture.size) // long_side_px)


def _kind(picture: PIL.Image.Image) -> str:
    notes = picture.info
    if picture.format == "HEIF" and (notes["bit_depth"] > 8 or notes.get("chroma") == 444 or "A" in picture.mode):
        return "HDR, transparent or full-colour HEIF"
    return "progressive JPEG" if notes.get("progressive") else picture.format or ""


def _pixels(picture: PIL.Image.Image, step: int) -> Image:
    """A band at a time, since each conversion makes a copy."""
    picture.load()
    width, height = picture.size
    image = np.empty((-(-height // step), -(-width // step), 3), np.uint8)
    rows = max(1, BAND_PIXELS // (width * step))
    for top in range(0, len(image), rows):
        band = _plain_colour(picture.crop((0, top * step, width, min(height, (top + rows) * step))))
        cv2.cvtColor(np.asarray(band.reduce(step) if step > 1 else band), cv2.COLOR_RGB2BGR, image[top : top + rows])
    return image


def _plain_colour(picture: PIL.Image.Image) -> PIL.Image.Image:
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).clip(0, 255).astype(np.uint8))
    if picture.has_transparency_data:  # what is hidden behind transparent pixels must not be read
        backing = PIL.Image.new("RGBA", picture.size, (128, 128, 128, 255))
        picture = PIL.Image.alpha_composite(backing, picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _upright(image: Image, picture: PIL.Image.Image) -> Image:
    """Pillow would turn the whole picture, before it is shrunk."""
    try:
        orientation = picture.getexif().get(PIL.ExifTags.Base.Orientation)
    except (OSError, ValueError, TypeError, SyntaxError):
        return image  # damaged notes from the camera are no reason to refuse its pixels
    if orientation in (5, 6, 7, 8):
        image = cv2.transpose(image)
    flip = {2: 1, 6: 1, 3: -1, 7: -1, 4: 0, 8: 0}.get(orientation or 1)
    return image if flip is None else cv2.flip(image, flip)
