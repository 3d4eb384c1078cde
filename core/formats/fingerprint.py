"""Telling whether a file or folder is still the one that was imported."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from kinegraph.core.formats.registry import Format
from kinegraph.core.formats.source import BadFile, members


def companion_of(path: Path, suffix: str) -> Path:
    """The file beside `path` whose name starts its own, as `86.asf` does `86_01.amc`, or else the only one."""
    beside = members(path.parent, (suffix,))
    fitting = [other for other in beside if path.stem.casefold().startswith(other.stem.casefold())]
    if not fitting and len(beside) != 1:
        raise BadFile(path, f"it needs its {suffix} file beside it, with a name that starts its own")
    return max(fitting or beside, key=lambda other: len(other.stem))


def _files(path: Path, format: Format) -> list[Path]:
    if path.is_dir():
        return members(path, format.members)
    return [path, companion_of(path, format.companion)] if format.companion else [path]


def stamp_of(path: Path, format: Format) -> str:
    """The size and the time of change. It costs no reading."""
    stats = [file.stat() for file in _files(path, format)]
    changes = hashlib.sha256(repr([stat.st_mtime_ns for stat in stats]).encode()).hexdigest()[:16]
    return f"{sum(stat.st_size for stat in stats)}:{changes}"


def same_size(one: str, other: str) -> bool:
    """Whether two stamps could be those of one content."""
    return one.partition(":")[0] == other.partition(":")[0]


@lru_cache(maxsize=4096)
def digest_of(path: Path, format: Format, stamp: str) -> str:
    """A hash of the content. It is taken once for each stamp."""
    whole = hashlib.sha256()
    for file in _files(path, format):
        with file.open("rb") as content:
            whole.update(hashlib.file_digest(content, "sha256").digest())
    return whole.hexdigest()[:32]


def relative_to(folder: Path, path: Path) -> str:
    """The way from the project's folder to `path`. There is none to another drive."""
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
