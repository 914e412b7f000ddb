"""Photos, from a file or from memory, as the RGB pixels that a viewer would show."""

import os
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from headwise.crops import Pixels
from headwise.errors import InputError, UnreadableError, check_size, reading

type Photo = str | os.PathLike[str] | Image.Image | Pixels

_HEIF_SUFFIXES = {".heic", ".heif", ".hif"}
PHOTO_SUFFIXES = _HEIF_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".tif", ".tiff", ".bmp"),
    *(".ppm", ".pgm", ".jp2"),
}
# Named, because Pillow hands some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000")
# Above any camera's photo; Pillow's own limit is below a 200-megapixel phone's.
MOST_PIXELS = 250_000_000
# Some decoders read the whole file before they look at it.
MOST_BYTES = 2**30
_DAMAGE = (ValueError, SyntaxError, EOFError, RuntimeError)
_TOO_LARGE = (Image.DecompressionBombError, Image.DecompressionBombWarning)


def allow_large_photos() -> None:
    """Set Pillow's limit, which holds for the whole process, to the command's."""
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    warnings.filterwarnings("ignore", module="PIL")
    warnings.simplefilter("error", Image.DecompressionBombWarning)


def to_pixels(photo: Photo) -> Pixels:
    """An array (height, width, 3) from a path, a Pillow image or such an array."""
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.shape[2:] != (3,) or not photo.size:
            raise InputError(
                f"the picture is a {photo.dtype} array of shape {photo.shape}; "
                "expected RGB uint8 of shape (height, width, 3)"
            )
        return np.ascontiguousarray(photo)
    if isinstance(photo, Image.Image):
        return _as_displayed(photo.copy())
    if isinstance(photo, str | os.PathLike):
        return read_photo(Path(photo))
    raise TypeError(f"expected a path, a Pillow image or an array, not {type(photo).__name__}")


def read_photo(path: Path) -> Pixels:
    """Decode a photo."""
    formats: tuple[str, ...] = _FORMATS
    if path.suffix.lower() in _HEIF_SUFFIXES:
        from pillow_heif import register_heif_opener

        register_heif_opener()
        formats += ("HEIF",)
    with reading(path, *_DAMAGE, *_TOO_LARGE):
        check_size(path, MOST_BYTES)
        try:
            with Image.open(path, formats=formats) as photo:
                return _as_displayed(photo)
        except UnidentifiedImageError:
            cause = "not a photo in a known format" if path.stat().st_size else "the file is empty"
            raise UnreadableError(f"{path}: {cause}") from None


def _as_displayed(photo: Image.Image) -> Pixels:
    ImageOps.exif_transpose(photo, in_place=True)
    if photo.mode[0] in "IF":
        # Pillow's own conversion clips deep greys at 255, which leaves a white picture.
        deep = np.asarray(photo, np.float32)
        white = next((level for level in (1, 255) if deep.max() <= level), 65535)
        photo = Image.fromarray((deep * (255 / white)).clip(0, 255).round().astype(np.uint8))
    elif photo.has_transparency_data:
        paper = Image.new("RGBA", photo.size, "white")
        photo = Image.alpha_composite(paper, photo.convert("RGBA"))
    return np.asarray(photo if photo.mode == "RGB" else photo.convert("RGB"))
