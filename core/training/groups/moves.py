"""The motion features of people who have both boxes and channels."""

from collections.abc import Sequence

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.motion.describer import Describer, Signals
from kinegraph.core.features.motion.steps import USUAL_STEP, Clock, period_of
from kinegraph.core.formats.media import load_channels
from kinegraph.core.progress import Progress
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR
from kinegraph.core.training.groups.samples import Sample

_REACH = 10
"""Steps. Smoothing along tracks supplies the longer view."""


def describer_for(recordings: Sequence[RecordingData], progress: Progress) -> Describer | None:
    """None if no one has both boxes and channels."""
    channels = []
    for data in recordings:
        for person in set(data.wearers) & set(data.tracked):
            progress(0, "Reading channels")
            channels.append(load_channels(data, person))
    if not channels:
        return None
    return Describer.fit(channels, max(USUAL_STEP, *(period_of(one.time) for one in channels)), _REACH)


def moves(sample: Sample, describer: Describer, progress: Progress) -> Array | None:
    """(rows, columns), NaN for those without channels at the time, or None if no one has any."""
    scenes, wearers, table = sample.scenes, sample.data.wearers, None
    for person, rows in sample.rows_by_person().items():
        progress(0, "Describing the motion")
        if person not in wearers or not describer.reads(channels := load_channels(sample.data, person)):
            continue
        clock, times = Clock.of(channels.time, describer.step), scenes.times[scenes.frame[rows]] + HAIR
        steps = np.searchsorted(clock.starts, times) - 1
        covered = (steps >= 0) & (times < clock.ends[steps])
        features = Signals(describer, channels, clock, np.zeros((len(clock.starts), 0))).features()[
            steps[covered]
        ]
        if table is None:
            table = np.full((len(scenes.frame), features.shape[1]), np.nan, np.float32)
        table[rows[covered]] = features
    return table
