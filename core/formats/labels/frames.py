"""Labels with a row for each frame or sample, and a column for each tier."""

import io
from collections.abc import Iterator
from functools import cache
from itertools import count

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.bulk import slices
from kinegraph.core.formats.media import MissingMedia, load_channels
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.sampling import Sampler, changes
from kinegraph.core.formats.syntax.cells import all_shown
from kinegraph.core.formats.syntax.sheet import ROW_END, stretch, written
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


def _lines(outgoing: Outgoing, data: RecordingData, tiers: list[str]) -> Iterator[str]:
    """Labels change seldom, so the cells after `time` are made once for each run of rows."""
    sampler = Sampler(outgoing.scheme, data, outgoing.prediction(data), outgoing.pulse)
    between = outgoing.delimiter

    @cache
    def ending(*codes: int) -> str:
        labels, predicted = sampler.named(codes)
        guessed = [";".join(predicted)] * outgoing.predicted
        return stretch(between, *(labels.get(tier, "") for tier in tiers), *guessed) + ROW_END

    for person in data.people or [NOBODY]:
        times = _times(outgoing, data, person)
        start = stretch(between, data.name, data.people[person].name if person else "")[1:]
        for rows in slices(len(times), outgoing.pulse):
            codes = sampler.codes(person, times[rows])
            changed = changes(codes)
            endings = np.array([ending(*run) for run in codes[:, changed].T.tolist()], object)
            cells = zip(count(rows.start), all_shown(times[rows]), endings[changed.cumsum() - 1].tolist())
            yield "".join([f"{start}{between}{frame}{between}{time}{end}" for frame, time, end in cells])


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    tiers, file = outgoing.columns((*_FIXED, PREDICTED)), io.BytesIO()
    file.write(written([[*_FIXED, *tiers, *[PREDICTED] * outgoing.predicted]], outgoing.delimiter))
    for data in outgoing:
        file.writelines(map(str.encode, _lines(outgoing, data, tiers)))
    yield "frames", file.getvalue()
    outgoing.left_out("boxes", "links", "point events", "notes", "recipients", "raters")
