"""Labels with a row for each frame or sample, and a column for each tier."""

from collections.abc import Iterator

from kinegraph.core.arrays import Array
from kinegraph.core.formats.media import MissingMedia, load_channels
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.sheet import written
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY

_FIXED = ("recording", "person", "frame", "time")


def _times(outgoing: Outgoing, data: RecordingData, person: int) -> Array:
    if not data.pictures and person in data.wearers:
        try:
            return load_channels(data, person).time
        except MissingMedia:
            outgoing.notes.append(
                f"A file of {data.name} is missing, so its samples were taken to be evenly spaced."
            )
    return data.frame_times


def _rows(outgoing: Outgoing) -> Iterator[list[str | float]]:
    tiers = outgoing.columns((*_FIXED, PREDICTED))
    yield [*_FIXED, *tiers, *[PREDICTED] * outgoing.predicted]
    for data in outgoing:
        times = {person: _times(outgoing, data, person) for person in data.people or [NOBODY]}
        for person, rows in outgoing.labels_at(data, times).items():
            name = data.people[person].name if person else ""
            for frame, (time, said) in enumerate(zip(times[person].tolist(), rows, strict=True)):
                labels = [said[tier][0] if tier in said else "" for tier in tiers]
                guessed = [";".join(tier for tier in said if said[tier][1])] if outgoing.predicted else []
                yield [data.name, name, str(frame), time, *labels, *guessed]


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    yield "frames", written(_rows(outgoing), outgoing.delimiter)
    outgoing.left_out("boxes", "links", "point events", "notes", "recipients", "raters")
