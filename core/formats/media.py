"""A recording's files: where they are, whether they have changed, and their channels and pictures."""

import json
import os
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.cache import cached
from kinegraph.core.channels import Channels
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.fingerprint import digest_of, relative_to, same_size, stamp_of
from kinegraph.core.formats.merging import merged
from kinegraph.core.formats.options import ImportOptions, part_of
from kinegraph.core.formats.pictures import Pictures
from kinegraph.core.formats.registry import FORMATS, READERS, named, stem_of
from kinegraph.core.formats.source import Source
from kinegraph.core.progress import Progress, each, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Media
from kinegraph.core.project.store import Project

READING = 1
"""Rises whenever a reader would give other channels for the same file."""


class MissingMedia(KinegraphError):
    """A file of a recording is not where it was."""


def whereabouts(folder: Path, media: Media) -> Path | None:
    """Where a file is, seen from the project's folder, if it is anywhere."""
    places = (Path(os.path.normpath(folder / media.relative)), Path(media.path))
    return next((place for place in places if os.path.exists(place)), None)  # noqa: PTH110 (it never raises)


def locate(data: RecordingData, media: Media) -> Path:
    if found := whereabouts(data.folder, media):
        return found
    raise MissingMedia(f"{media.path}: this file of {data.name} is missing. Put it back, or relink it.")


def current_digest(data: RecordingData, media: Media) -> str:
    """The hash of the content as it now is. It differs from `media.digest` if the file has changed."""
    path, format = locate(data, media), named(media.format, READERS)
    with Source(path).explained():
        stamp = stamp_of(path, format)
        return media.digest if stamp == media.stamp else digest_of(path, format, stamp)


def _files_of(data: RecordingData, person: int) -> list[Media]:
    files = [media for media in data.media if media.kind == "channels" and media.person == person]
    if not files:
        raise KinegraphError(f"{data.name} has no channels for this person.")
    return sorted(files, key=lambda media: (_name(media), media.digest))


def _name(media: Media) -> str:
    return stem_of(Path(media.relative))


def channels_key(data: RecordingData, person: int) -> tuple[object, ...]:
    """All that `load_channels` depends on, for the key of a cache."""
    return READING, *(
        (current_digest(data, media), media.format, media.options, float(media.offset))
        for media in _files_of(data, person)
    )


def load_channels(data: RecordingData, person: int) -> Channels:
    """A person's channels on the recording's clock. The arrays may be read-only."""
    return merged(
        [(_name(media), _shifted(_load(data, media), media.offset)) for media in _files_of(data, person)]
    )


def _load(data: RecordingData, media: Media) -> Channels:
    def parse() -> Channels:
        source, part = Source(locate(data, media)), part_of(media.options)
        options = ImportOptions().remembering(media.options)
        found = FORMATS[media.format].module().read(source, options).channels
        if part not in found:
            raise source.error("it has changed, and no longer has this person's channels. Import it again")
        return found[part]

    return kept_channels(current_digest(data, media), media.format, media.options, parse)


def kept_channels(digest: str, format: str, options: str, parse: Callable[[], Channels]) -> Channels:
    """One file's channels from the cache, where `parse` puts them if they are not there."""

    def pack() -> dict[str, Array]:
        found = parse()
        about = json.dumps([found.names, found.units, found.joints, found.bones, found.origin])
        return {"time": found.time, "values": found.values, "about": np.frombuffer(about.encode(), np.uint8)}

    arrays = cached(("channels", READING, digest, format, options), pack)
    names, units, joints, bones, origin = json.loads(arrays["about"].tobytes())
    joints = {name: tuple(axes) for name, axes in joints.items()}
    return Channels(
        arrays["time"], arrays["values"], tuple(names), tuple(units), joints, tuple(map(tuple, bones)), origin
    )


def _shifted(channels: Channels, offset: float) -> Channels:
    if not offset:
        return channels
    origin = (
        channels.origin and (datetime.fromisoformat(channels.origin) - timedelta(seconds=offset)).isoformat()
    )
    return replace(channels, time=channels.time + offset, origin=origin)


def open_pictures(data: RecordingData) -> Pictures:
    if data.pictures is None:
        raise KinegraphError(f"{data.name} has no pictures.")
    media = data.pictures
    digest = current_digest(data, media) if media.format == "video" else media.digest
    return named(media.format, READERS).module().open_pictures(locate(data, media), digest)


def missing(project: Project) -> list[Media]:
    return [media for media in project.records(Media) if not whereabouts(project.path.parent, media)]


def relink(project: Project, folder_or_file: Path, progress: Progress = silent) -> Edit:
    """Find missing media by their content, under any name, in a folder and all below it.

    Given one file, look in its folder, and wherever else the same move would have taken the others.
    """
    given, lost = Path(folder_or_file).resolve(), missing(project)
    if not given.exists():
        raise KinegraphError(f"{given}: there is no such file or folder.")
    root = given if given.is_dir() else given.parent
    candidates: dict[str, list[Path]] = {}
    for folder, _, files in os.walk(root):
        progress(0, "Looking through the folders")
        for path in (Path(folder), *(Path(folder, name) for name in files)):
            candidates.setdefault(path.name, []).append(path)
    by_size: dict[str, dict[str, list[Path]]] = {}
    moved = {}
    for media in each(lost, progress, "Comparing files"):
        parts = Path(media.path.replace("\\", "/")).parts
        likely = [
            above.joinpath(*parts[-n:]) for above in (root, *root.parents) for n in range(1, len(parts))
        ]
        likely.sort(key=lambda path: -len(path.parts))
        found = _first_match(media, likely) or _first_match(media, candidates.get(parts[-1], []))
        if not found:
            if media.format not in by_size:
                by_size[media.format] = _by_size(media.format, candidates)
            found = _first_match(media, by_size[media.format].get(media.stamp.partition(":")[0], []))
        if found:
            path, stamp = found
            moved[media] = media._replace(
                path=str(path), relative=relative_to(project.path.parent, path), stamp=stamp
            )
    return Edit.of("Relink media", moved, moved.values())


def _stamp(path: Path, format: str) -> str:
    """The stamp of a file that may not be there, or not be whole."""
    try:
        return stamp_of(path, FORMATS[format]) if path.is_file() or FORMATS[format].members else ""
    except (OSError, KinegraphError):
        return ""


def _by_size(format: str, candidates: dict[str, list[Path]]) -> dict[str, list[Path]]:
    sized: dict[str, list[Path]] = {}
    for paths in candidates.values():
        for path in paths:
            sized.setdefault(_stamp(path, format).partition(":")[0], []).append(path)
    return sized


def _first_match(media: Media, paths: list[Path]) -> tuple[Path, str] | None:
    for path in paths:
        stamp = _stamp(path, media.format)
        with Source(path).explained():
            if (
                same_size(stamp, media.stamp)
                and digest_of(path, FORMATS[media.format], stamp) == media.digest
            ):
                return path, stamp
    return None
