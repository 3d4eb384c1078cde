"""A still image: a recording of one frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Footage
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.pictures import Pictures
from kinegraph.core.formats.source import Source
from kinegraph.core.project.records import DEFAULT_RATE

Image.MAX_IMAGE_PIXELS = limits.PIXELS
_DECODERS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_FAILURES = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    source = Source(path)
    with source.explained(*_FAILURES, expected="an image"), Image.open(path, formats=_DECODERS) as image:
        if image.width * image.height > limits.PIXELS:
            raise source.error(f"it has more than {limits.PIXELS:,} pixels")
        yield image


def size_of(path: Path) -> tuple[int, int]:
    """The width and height once upright."""
    with _opened(path) as image:
        # Pillow has already turned the size of a TIFF.
        turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else image.size


def load(path: Path) -> Array:
    """(H, W, 3) uint8 RGB, upright, with white behind whatever is transparent."""
    with _opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            grey = np.nan_to_num(np.asarray(image, np.float32))
            white = 65535 if image.mode.startswith("I;16") else max(float(grey.max()), 1.0)
            image = Image.fromarray(np.rint(grey.clip(0) * (255 / white)).astype(np.uint8))
        elif image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def thumbnail(path: Path, side: int) -> Array:
    """(side, side) grey levels, for comparing pictures."""
    return np.asarray(Image.fromarray(load(path)).convert("F").resize((side, side), Image.Resampling.BOX))


class Images(Pictures):
    def __init__(self, path: Path, files: list[Path]) -> None:
        super().__init__(path, len(files))
        self._files = files

    def _read(self, frame: int) -> Array:
        return load(self._files[frame])


def read(source: Source, options: ImportOptions) -> Contents:
    return Contents(footage=Footage(1, 1 / DEFAULT_RATE, *size_of(source.path)))


def open_pictures(path: Path, digest: str) -> Pictures:
    return Images(path, [path])
