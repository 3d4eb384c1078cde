"""Edits to recordings as wholes."""

from collections.abc import Sequence

from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Media, Record, Recording
from kinegraph.core.project.store import Project


def rename(project: Project, recording: Recording, name: str) -> Edit:
    name = name.strip()
    if not name or any(other.id != recording.id for other in project.records(Recording, name=name)):
        raise KinegraphError("A recording needs a name that no other has.")
    return Edit.of(f"Rename {recording.name} to {name}", [recording], [recording._replace(name=name)])


def set_subject(recordings: Sequence[Recording], subject: str) -> Edit:
    return Edit.of(
        "Set the subject", recordings, [one._replace(subject=subject.strip()) for one in recordings]
    )


def remove(recordings: Sequence[RecordingData]) -> Edit:
    """Take recordings out of the project with all their annotations. Their files are not touched."""
    records: list[Record] = []
    for data in recordings:
        records += [data.recording, *data.media, *data.people.values(), *data.segments, *data.links]
        records += [box for track in data.tracks.values() for box in track.boxes]
    what = recordings[0].name if len(recordings) == 1 else f"{len(recordings)} recordings"
    return Edit.of(f"Remove {what}", records)


def shift(data: RecordingData, media: Media, by: float) -> Edit:
    """Move one file along the recording's clock. Labels stay; boxes and links are of pictures, and go with them."""
    old: list[Record] = [media]
    new: list[Record] = [media._replace(offset=media.offset + by)]
    if media.kind == "pictures":
        boxes = [box for track in data.tracks.values() for box in track.boxes]
        old += [*boxes, *data.links]
        new += [box._replace(time=box.time + by, until=box.until + by) for box in boxes]
        new += [link._replace(start=link.start + by, end=link.end + by) for link in data.links]
    return Edit.of(f"Shift {media.relative.rpartition('/')[2]} by {by:+.3f} s", old, new)
