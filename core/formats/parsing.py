"""From the paths that were given to the contents of each file: searching folders, recognising and reading."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from kinegraph.core.bulk import unheard
from kinegraph.core.channels import Channels
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.fingerprint import digest_of, stamp_of
from kinegraph.core.formats.media import kept_channels
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import FORMATS, IMAGES, READERS, SUFFIXES, Format, named, suffix_of
from kinegraph.core.formats.source import BadFile, Source, members, visible
from kinegraph.core.progress import Progress, Pulse
from kinegraph.core.project.records import natural
from kinegraph.core.project.store import SUFFIX

MEDIA = ("pictures", "channels")
COMPANIONS = {entry.companion for entry in READERS} - {""}
_UNDECODED = re.compile("[\ud800-\udfff]")
"""What Python makes of the bytes of a file's name that are not text."""
_PATIENCE = 0.1
"""Seconds between reports while one file is being read."""


class Found(NamedTuple):
    path: Path
    asked: bool
    """It was given by name, so it may not be passed over."""
    format: Format | None = None


class Parsed(NamedTuple):
    path: Path
    format: Format
    options: ImportOptions
    contents: Contents
    stamp: str = ""
    digest: str = ""


def search(paths: Sequence[Path], options: ImportOptions, pulse: Pulse = unheard) -> list[Found]:
    """Each file once, and each folder that is one thing in itself."""
    found: dict[Path, Found] = {}
    forced = named(options.format, READERS) if options.format else None
    for path in (Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100 (a link keeps its own name)
        with Source(path).explained():
            if not path.exists():
                raise BadFile(path, "there is no such file or folder")
            path = path.parent.resolve() / path.name
            if path.is_dir():
                whole = forced and forced.members
                for entry in [Found(path, True, forced)] if whole else _walk(path, options, set()):
                    pulse()
                    found.setdefault(entry.path, entry)
            elif not path.is_file() or path.name.endswith(SUFFIX):
                raise BadFile(path, "this is not a file of media or labels")
            else:
                found[path] = Found(path, True, forced)
    return list(found.values())


def _walk(folder: Path, options: ImportOptions, seen: set[Path]) -> Iterator[Found]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    whole = _folder_format(folder, options)
    if whole:
        yield Found(folder, True, whole)
    with os.scandir(folder) as listing:
        entries = sorted(
            (entry for entry in listing if visible(entry.name)), key=lambda e: (natural(e.name), e.name)
        )
    for entry in entries:
        name = entry.name.lower()
        if SUFFIX in name or (whole and name.endswith(whole.members)):
            continue
        if entry.is_dir():
            if not (whole and whole.holds == "channels" and name == "meta"):
                yield from _walk(folder / entry.name, options, seen)
        elif entry.is_file():
            yield Found(folder / entry.name, False)


def _folder_format(folder: Path, options: ImportOptions) -> Format | None:
    for entry in READERS:
        if not entry.members or not members(folder, entry.members):
            continue
        if entry.members == IMAGES and options.folder != "auto":
            return entry if options.folder == "clip" else None
        if entry.recognises(Source(folder)):
            return entry
    return None


def recognise(source: Source) -> Format | None:
    fitting = (entry for entry in READERS if source.suffix in entry.suffixes)
    return next((entry for entry in fitting if entry.recognises(source)), None)


def parse(found: Found, options: ImportOptions) -> Parsed | None:
    """None for a file in a folder that has no known format."""
    source = Source(found.path)
    if found.path.suffix.lower() in COMPANIONS:
        return None
    with source.explained():
        if _UNDECODED.search(str(found.path)):
            raise source.error("its name is not valid text. Rename it")
        format = found.format or recognise(source)
        if format is None:
            if found.asked:
                raise source.error(_why_unknown(source))
            return None
        if format.holds not in MEDIA:
            return Parsed(found.path, format, options, format.module().read(source, options))
        stamp = stamp_of(found.path, format)
        digest = digest_of(found.path, format, stamp)
        contents = format.module().read(source, options)
    contents.channels = {
        part: _on_disk(channels, digest, format.name, options.to_json(part))
        for part, channels in contents.channels.items()
    }
    return Parsed(found.path, format, options, contents, stamp, digest)


def _on_disk(channels: Channels, digest: str, format: str, options: str) -> Channels:
    """The first call puts them in the cache and the second maps them from there, which frees their memory."""
    kept_channels(digest, format, options, lambda: channels)
    return kept_channels(digest, format, options, lambda: channels)


def _why_unknown(source: Source) -> str:
    if not source.path.stat().st_size:
        return "the file is empty. Save or copy it again"
    if suffix_of(source.path) not in SUFFIXES:
        return f"files like this are not read. These are: {' '.join(sorted(SUFFIXES))}"
    if source.suffix != ".xlsx":
        source.text()
    titles = [entry.title for entry in FORMATS.values() if entry.reads and source.suffix in entry.suffixes]
    return f"it has no rows of numbers, and no header that is known. A {source.suffix} file can be: {', '.join(titles)}"


def parse_all(
    files: Sequence[Found], options: ImportOptions, earlier: Mapping[Path, str], progress: Progress
) -> list[Parsed | None]:
    """`earlier` has the options with which the project already reads some of them."""
    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        jobs = [pool.submit(parse, file, options.remembering(earlier.get(file.path, "{}"))) for file in files]
        parsed = []
        for done, (file, job) in enumerate(zip(files, jobs, strict=True)):
            report = done / len(files), f"Reading {file.path.name}"
            progress(*report)
            while wait([job], _PATIENCE).not_done:
                progress(*report)
            parsed.append(job.result())
        return parsed
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # a reader that is under way writes only to the cache
