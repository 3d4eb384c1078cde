"""Writing labels out. Each file appears whole or not at all, and never in place of a project or its media."""

import os
import re
import secrets
import zlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from kinegraph.core.bulk import collector_paused, slices
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.media import whereabouts
from kinegraph.core.formats.motion.joints import distinct
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.registry import FORMATS, WRITERS, Format, named, suffix_of
from kinegraph.core.formats.source import Source
from kinegraph.core.progress import Progress, Pulse, silent
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Media
from kinegraph.core.project.store import SUFFIX, Project

_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|%(?=[0-9a-f]{2})|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:$|\.)).',
    re.IGNORECASE,
)


class Exported(NamedTuple):
    place: Path
    """The file or folder that was written."""
    notes: list[str]
    """What was left out."""


@collector_paused()
def export(
    project: Project,
    out: Path,
    format: str | None = None,
    predicted: bool = False,
    progress: Progress = silent,
    recordings: Collection[int] | None = None,
) -> Exported:
    """Write every recording, or only `recordings`.

    A format that has a file for each recording writes a folder, unless there is only one such file.
    """
    out = Path(out)
    if suffix_of(out) == ".xlsx":
        raise KinegraphError(
            f"{out}: workbooks are read but not written. Export a .csv, which any spreadsheet opens."
        )
    refuse_precious(project, [out])
    with project.database.reading():
        scheme = project.scheme()
        chosen = [data for data in project.load_all(progress) if recordings is None or data.id in recordings]
        have = project.results.predicted()
    entry = named(format, WRITERS) if format else _usual(out, chosen)

    @lru_cache(maxsize=1)
    def prediction(data: RecordingData) -> Prediction:
        return project.results.prediction(scheme, data)

    outgoing = Outgoing(scheme, chosen, prediction if predicted else None, progress)
    outgoing.delimiter = "\t" if suffix_of(out) == ".tsv" else ","
    if predicted and (lacking := sum(data.id not in have for data in chosen)):
        outgoing.notes.append(
            f"{lacking} of {len(chosen)} recordings have no predictions yet. Train and predict first."
        )
    files = list(entry.module().write(outgoing))
    if not files:
        raise KinegraphError(
            f"{out}: the project has nothing that {entry.title} can hold. Choose another format."
        )
    if len(files) == 1 and not out.is_dir():
        place, targets = out, [out]
    else:
        place = out.with_suffix("") if out.suffix.lower() in entry.suffixes and not out.is_dir() else out
        targets = [place / (name + entry.suffixes[0]) for name in _file_names([name for name, _ in files])]
        refuse_precious(project, targets)
    pulse = partial(progress, 1.0, f"Writing {out.name}")
    contents = (_packed(path, data, pulse) for path, (_, data) in zip(targets, files, strict=True))
    write_whole(zip(targets, contents, strict=True), make_folder=targets != [out])
    return Exported(place, list(dict.fromkeys(outgoing.notes)))


def _usual(out: Path, recordings: Sequence[RecordingData]) -> Format:
    suffix = suffix_of(out)
    only_boxes = any(data.tracked for data in recordings) and not any(data.wearers for data in recordings)
    if suffix in (".csv", ".tsv"):
        return FORMATS["people" if only_boxes else "segments"]
    if suffix == ".txt":
        return FORMATS["mot" if only_boxes else "audacity"]
    for entry in WRITERS:
        if entry.suffixes[0].lower() == suffix:
            return entry
    raise KinegraphError(
        f"{out}: its suffix does not tell the format. Give --format: {', '.join(e.name for e in WRITERS)}."
    )


def _packed(path: Path, data: bytes, pulse: Pulse) -> bytes:
    """Gzipped, if the name asks for that."""
    pulse()
    if path.suffix.lower() != ".gz":
        return data
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS | 16)  # 16 asks for gzip's header
    return b"".join(
        [*(packer.compress(data[part]) for part in slices(len(data), pulse, 1 << 20)), packer.flush()]
    )


def _file_names(names: Sequence[str]) -> list[str]:
    """Names that are safe, and distinct, on any file system. Import undoes their escapes."""
    safe = [
        _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name).encode()[:200].decode(errors="ignore") or "_"
        for name in names
    ]
    folded = distinct([name.lower() for name in safe])
    return [name + unique[len(name.lower()) :] for name, unique in zip(safe, folded, strict=True)]


def refuse_precious(project: Project, targets: Iterable[Path]) -> None:
    """Refuse to write in place of any project, or of this one's media, by whatever path or link."""
    places = [(whereabouts(project.path.parent, m), FORMATS.get(m.format)) for m in project.records(Media)]
    media = {_identity(place): format for place, format in places if place}
    for target in targets:
        with Source(target).explained():
            if re.search(
                rf"{re.escape(SUFFIX)}(-journal)?$", target.resolve().name, re.IGNORECASE
            ) or _is_database(target):
                raise KinegraphError(
                    f"{target}: an export never takes the place of a project. Choose another name."
                )
            holder = media.get(_identity(target.resolve().parent))
            if (target.is_file() and _identity(target) in media) or (
                holder and target.suffix.lower() in holder.members
            ):
                raise KinegraphError(f"{target}: this is one of the project's media. Choose another name.")


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else None


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"


def write_whole(files: Iterable[tuple[Path, bytes]], make_folder: bool = False) -> None:
    """Write each beside its place, and rename them only once all are on disk."""
    drafts: dict[Path, Path] = {}
    target, made = Path(), []
    try:
        for target, data in files:
            if target.exists() and not target.is_file():
                raise KinegraphError(f"{target}: this is not a file. Choose another name.")
            target = target.resolve()
            if make_folder and not target.parent.is_dir():
                target.parent.mkdir()
                made.append(target.parent)
            drafts[target] = target.with_name(f".{secrets.token_hex(8)}.part")
            with drafts[target].open("xb") as file:
                if target.exists():
                    drafts[target].chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise KinegraphError(
            f"{target}: it cannot be written ({error.strerror or error}). Choose another place."
        ) from error
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
        for folder in made:
            with suppress(OSError):  # it is empty only if the writing failed
                folder.rmdir()
