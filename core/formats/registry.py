"""The formats. Each is one line here and one module in the folder for what it holds, imported when first needed.

A module that reads has `read(source, options) -> Contents` and, unless the suffix tells, `recognises(source) -> bool`.
One that writes has `write(outgoing)`, which yields a name and the bytes of each file.
One that holds pictures also has `open_pictures(path, digest) -> Pictures`.
"""

import importlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, cast

from kinegraph.core.errors import KinegraphError

if TYPE_CHECKING:
    from pathlib import Path

    from kinegraph.core.formats.contents import Contents
    from kinegraph.core.formats.options import ImportOptions
    from kinegraph.core.formats.outgoing import Outgoing
    from kinegraph.core.formats.pictures import Pictures
    from kinegraph.core.formats.source import Source


class Module(Protocol):
    def recognises(self, source: "Source") -> bool: ...
    def read(self, source: "Source", options: "ImportOptions") -> "Contents": ...
    def write(self, outgoing: "Outgoing") -> Iterator[tuple[str, bytes]]: ...
    def open_pictures(self, path: "Path", digest: str) -> "Pictures": ...


_FOLDERS = {
    "channels": "motion",
    "pictures": "footage",
    "segments": "labels",
    "scheme": "labels",
    "people": "boxes",
}


class Format(NamedTuple):
    name: str
    title: str
    holds: Literal["scheme", "pictures", "channels", "segments", "people"]
    suffixes: tuple[str, ...]
    """The first is the one that is written. A file is matched in lower case, so each must be here in that too."""
    reads: bool = True
    writes: bool = False
    members: tuple[str, ...] = ()
    """If a whole folder can have this format, the suffixes of the files that count."""
    companion: str = ""
    """The suffix of a second file that is needed to read it."""

    def module(self) -> Module:
        return cast(
            Module, importlib.import_module(f"kinegraph.core.formats.{_FOLDERS[self.holds]}.{self.name}")
        )

    def recognises(self, source: "Source") -> bool:
        module = self.module()
        return not hasattr(module, "recognises") or module.recognises(source)


TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".dat", ".tab")
IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
VIDEOS = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".wmv")

FORMATS = {
    entry.name: entry
    for entry in (  # A file has the first format here that has its suffix and recognises it.
        Format("scheme", "Scheme file", "scheme", (".toml",), writes=True),
        Format("segments", "Segments table", "segments", TABLES, writes=True),
        Format("people", "People table", "people", TABLES, writes=True),
        Format("collective", "Collective Activity annotations", "people", (".txt",)),
        Format("volleyball", "Volleyball annotations", "people", (".txt",)),
        Format("frames", "One row a frame", "segments", (".csv", ".tsv"), reads=False, writes=True),
        Format("boris", "BORIS events", "segments", TABLES, writes=True),
        Format("eaf", "ELAN", "segments", (".eaf",), writes=True),
        Format("textgrid", "Praat TextGrid", "segments", (".TextGrid", ".textgrid"), writes=True),
        Format("audacity", "Audacity labels", "segments", (".txt", ".csv", ".tsv"), writes=True),
        Format("cvat", "CVAT XML", "people", (".xml",), writes=True),
        Format("openpose", "OpenPose folder", "channels", (".json",), members=(".json",)),
        Format("coco", "COCO", "people", (".json",), writes=True),
        Format("labelme", "labelme", "people", (".json",)),
        Format("mot", "MOT", "people", (".txt", ".csv"), writes=True),
        Format("yolo", "YOLO", "people", (".txt",)),
        Format("edges", "Edge table", "people", (".csv", ".tsv"), reads=False, writes=True),
        Format("graphml", "GraphML", "people", (".graphml",), reads=False, writes=True),
        Format("bvh", "BVH", "channels", (".bvh",)),
        Format("amc", "ASF/AMC", "channels", (".amc",), companion=".asf"),
        Format("c3d", "C3D", "channels", (".c3d",)),
        Format("trc", "TRC", "channels", (".trc",)),
        Format("deeplabcut", "DeepLabCut CSV", "channels", TABLES),
        Format("phone", "phyphox or Sensor Logger export", "channels", (".zip",), members=(".csv",)),
        Format("arrays", "NumPy arrays", "channels", (".npy", ".npz")),
        Format("table", "Channel table", "channels", TABLES),
        Format("video", "Video", "pictures", VIDEOS),
        Format("clip", "Folder of frames", "pictures", (), members=IMAGES),
        Format("image", "Image", "pictures", IMAGES),
    )
}
READERS = [entry for entry in FORMATS.values() if entry.reads]
WRITERS = [entry for entry in FORMATS.values() if entry.writes]
SUFFIXES = frozenset(suffix for entry in READERS for suffix in entry.suffixes)


def named(name: str, among: list[Format]) -> Format:
    for entry in among:
        if entry.name == name.casefold():
            return entry
    raise KinegraphError(
        f"There is no format {name!r} for this. Choose from {', '.join(e.name for e in among)}."
    )


def suffix_of(path: PurePath) -> str:
    """In lower case, and from under `.gz`."""
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: PurePath) -> str:
    """A file's name less the suffixes that tell its format: `walk.2.csv.gz` is `walk.2`."""
    while path.suffix.lower() in SUFFIXES or path.suffix.lower() == ".gz":
        path = PurePath(path.stem)
    return path.name
