"""Labels with a row for each frame or sample, and a column for each tier."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats.media import MissingMedia, load_channels
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.syntax.cells import shown
from kinegraph.core.formats.syntax.sheet import written
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY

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


def _lines(outgoing: Outgoing) -> Iterator[str]:
    """Labels change seldom, so the cells around `frame` and `time` are written once for each run of rows."""
    tiers, between = outgoing.columns((*_FIXED, PREDICTED)), outgoing.delimiter

    def line(*cells: str) -> str:
        return written([cells], between).decode()

    yield line(*_FIXED, *tiers, *[PREDICTED] * outgoing.predicted)
    for data in outgoing:
        times = {person: _times(outgoing, data, person) for person in data.people or [NOBODY]}
        changes = np.array([(span.start, span.end) for span, _ in outgoing.spans(data)]).ravel()
        cuts = {
            p: np.union1d([0, len(own)], np.searchsorted(own + HAIR, changes)) for p, own in times.items()
        }
        for person, runs in outgoing.labels_at(data, {p: times[p][cuts[p][:-1]] for p in times}).items():
            before = line(data.name, data.people[person].name if person else "", "").rstrip("\r\n")
            for (first, last), said in zip(pairwise(cuts[person].tolist()), runs, strict=True):
                labels = [said[tier][0] if tier in said else "" for tier in tiers]
                guessed = [";".join(tier for tier in said if said[tier][1])] * outgoing.predicted
                after = line("0", *labels, *guessed).removeprefix("0")
                moments = enumerate(map(shown, times[person][first:last].tolist()), first)
                yield "".join([f"{before}{frame}{between}{time}{after}" for frame, time in moments])


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    yield "frames", "".join(_lines(outgoing)).encode()
    outgoing.left_out("boxes", "links", "point events", "notes", "recipients", "raters")
