"""Turning files into one edit of a project."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kinegraph.core.bulk import collector_paused
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.labels.untangling import untangled
from kinegraph.core.formats.options import TIME_UNITS, ImportOptions
from kinegraph.core.formats.parsing import COMPANIONS, MEDIA, Found, Parsed, parse, parse_all, search
from kinegraph.core.formats.placing.draft import Draft
from kinegraph.core.formats.placing.place_figures import place_figures
from kinegraph.core.formats.placing.place_media import KnownMedia, place_media
from kinegraph.core.formats.placing.place_scheme import place_scheme, settle_facing
from kinegraph.core.formats.placing.place_spans import place_spans
from kinegraph.core.formats.placing.shots import PictureIndex
from kinegraph.core.formats.source import BadFile
from kinegraph.core.progress import Progress, part, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.store import Project

_ORDER = ("scheme", "pictures", "channels", "people", "segments")


class Imported(NamedTuple):
    edit: Edit
    """Empty if the project has it all already."""
    notes: list[str]
    """What was assumed or left out."""
    recordings: list[int]
    """Those that the files concern."""


@collector_paused()
def plan_import(
    project: Project,
    paths: Sequence[Path],
    options: ImportOptions = ImportOptions(),  # noqa: B008 (it is frozen)
    progress: Progress = silent,
) -> Imported:
    """Read files and folders, and return the edit that adds them. The project is not changed."""
    _check(options)
    files = search(paths, options, partial(progress, 0.0, "Looking for files"))
    draft = Draft(project, options)
    known = KnownMedia(draft)
    earlier = {path: media[0].options for path, media in known.at.items()}
    results = parse_all(files, options, earlier, part(progress, 0, 0.85))
    parsed = [file for file in results if file]
    if not parsed:
        skeleton = files and files[0].path.suffix.lower() == ".asf"
        cause = (
            "this is only a skeleton. Import the .amc files beside it"
            if skeleton
            else "there is nothing here that can be imported. Choose media or label files, or a folder of them"
        )
        raise BadFile(Path(paths[0]) if paths else project.path, cause)
    parsed.sort(key=lambda file: (_ORDER.index(file.format.holds), file.format.name == "image"))
    _place(draft, _pooled(parsed), known, part(progress, 0.85, 1))
    used = {path for file in parsed for path in file.contents.used}
    for file, result in zip(files, results, strict=True):
        if not result and file.path not in used and file.path.suffix.lower() not in COMPANIONS:
            draft.notes.append((file.path, "it was passed over, as its format is not known"))
    title = f"Import {Path(paths[0]).absolute().name}" if len(paths) == 1 else f"Import {len(parsed):,} files"
    return Imported(draft.edit(title), _gathered(draft.notes), list(draft.touched))


def _check(options: ImportOptions) -> None:
    if options.rate is not None and not (math.isfinite(options.rate) and 1e-6 <= options.rate <= 1e5):
        raise KinegraphError(
            f"The rate is {options.rate:g}. It must be above 0 and at most 100,000 frames a second."
        )
    if options.time_unit not in (None, "frames", *TIME_UNITS):
        raise KinegraphError(
            f"There is no time unit {options.time_unit!r}. Choose from {', '.join(TIME_UNITS)}, frames."
        )


def _pooled(parsed: list[Parsed]) -> list[Parsed]:
    """Where a folder has a label file for each picture, they are placed as one, as they may be frames of one clip."""
    pools: dict[object, list[Parsed]] = defaultdict(list)
    for file in parsed:
        pictures = {figure.shot.picture for figure in file.contents.figures}
        pools[
            (file.format, file.path.parent) if len(pictures) == 1 and "" not in pictures else file.path
        ].append(file)
    pooled = []
    for first, *others in pools.values():
        for other in others:
            first.contents.figures += other.contents.figures
            first.contents.tiers += other.contents.tiers
            first.contents.notes += other.contents.notes
        pooled.append(first._replace(path=first.path.with_stem("*")) if others else first)
    return pooled


def _place(draft: Draft, parsed: list[Parsed], known: KnownMedia, progress: Progress) -> None:
    pictures = None
    for done, file in enumerate(parsed):
        draft.path, draft.pulse = file.path, partial(progress, done / len(parsed), f"Adding {file.path.name}")
        draft.pulse()
        if file.contents.of_video and not file.options.rate:
            file = _at_video_rate(draft, file)
        contents, holds = file.contents, file.format.holds
        if contents.may_overlap:
            contents.spans = untangled(draft.scheme, contents.spans, contents.notes, draft.pulse)
        for note in dict.fromkeys(contents.notes):
            draft.note(note)
        own = place_media(draft, file, known) if holds in MEDIA else NOBODY
        if own and not contents.spans:
            continue
        labels = place_scheme(draft, contents, overriding=holds == "scheme")
        if contents.figures:
            pictures = pictures or PictureIndex(draft)
            place_figures(draft, contents, labels, pictures, create=file.format.name == "people")
        if contents.spans or holds == "segments":
            place_spans(draft, contents, labels, own)
        if holds != "scheme" and not (contents.spans or contents.figures):
            draft.note("it has no labels")
    settle_facing(draft)


def _at_video_rate(draft: Draft, file: Parsed) -> Parsed:
    recording = draft.find(draft.options.recording or file.contents.name, near=True)
    if not recording or not (data := draft.data(recording)).pictures:
        return file
    if data.pictures.ticks:
        draft.note("its video's frames are unevenly spaced, and it was given their mean rate")
    return parse(Found(file.path, True, file.format), replace(file.options, rate=1 / data.step)) or file


def _gathered(notes: list[tuple[Path, str]]) -> list[str]:
    """A note that many files share is given once."""
    files: dict[str, dict[Path, None]] = defaultdict(dict)
    for path, text in notes:
        files[text][path] = None
    return [
        f"{next(iter(paths)).name}{f' and {len(paths) - 1:,} more' * (len(paths) > 1)}: {text}."
        for text, paths in files.items()
    ]
