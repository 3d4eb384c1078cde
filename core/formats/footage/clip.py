"""A folder of images that are the frames of one clip."""

import re
from pathlib import Path

import numpy as np

from kinegraph.core.formats.contents import Contents, Footage
from kinegraph.core.formats.footage import image
from kinegraph.core.formats.motion.clock import rate_of
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.pictures import Pictures
from kinegraph.core.formats.registry import IMAGES
from kinegraph.core.formats.source import Source, members

_NUMBERED = re.compile(r"(.*?)([0-9]{1,20})([^0-9]*)")
_FRAME_FOLDERS = {"img1", "img", "imgs", "images", "frames", "rgb"}
_ALIKE = 0.6
"""The correlation of small copies of two pictures above which they show one view."""


def recognises(source: Source) -> bool:
    """Frames are numbered in one series and have one size, and neighbours look alike."""
    files = members(source.path, IMAGES)
    series = {match and (match[1], match[3]) for match in (_NUMBERED.fullmatch(file.name) for file in files)}
    if len(files) < 3 or len(series) > 1 or None in series:
        return False
    firsts = sorted({int(i) for i in np.linspace(0, len(files) - 2, 5)})
    if len({image.size_of(files[i + j]) for i in firsts for j in (0, 1)}) > 1:
        return False
    numbers = [int(_NUMBERED.sub(r"\2", file.name)) for file in files]
    if "frame" in files[0].name.casefold() and len(set(np.diff(numbers))) == 1:
        return True
    return bool(np.median([_likeness(files[i], files[i + 1]) for i in firsts]) > _ALIKE)


def _likeness(one: Path, other: Path) -> float:
    a, b = (image.thumbnail(path, 24).ravel() for path in (one, other))
    a, b = a - a.mean(), b - b.mean()
    return float((a @ b + 1) / (np.linalg.norm(a) * np.linalg.norm(b) + 1))


def read(source: Source, options: ImportOptions) -> Contents:
    folder = source.path
    files = members(folder, IMAGES)
    if not files:
        raise source.error("the folder has no images")
    contents = Contents(name=folder.parent.name if folder.name.casefold() in _FRAME_FOLDERS else folder.name)
    if options.folder == "auto":
        contents.notes.append(
            "its images were taken as the frames of one clip (--folder photos keeps them apart)"
        )
    about = folder.parent / "seqinfo.ini"  # as MOTChallenge has beside its frames
    stated = about.is_file() and re.search(r"frameRate *= *([1-9][0-9]{0,3}(\.[0-9]+)?)", Source(about).head)
    contents.used = [about]
    end = len(files) / (float(stated[1]) if stated and not options.rate else rate_of(options, contents.notes))
    contents.footage = Footage(len(files), end, *image.size_of(files[0]))
    return contents


def open_pictures(path: Path, digest: str) -> Pictures:
    return image.Images(path, members(path, IMAGES))
