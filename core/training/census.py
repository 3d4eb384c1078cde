"""What a model learned from, by name, so that versions can be compared and a model can move to another project."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation.align import Aligned
from kinegraph.core.evaluation.folds import annotations, within_one
from kinegraph.core.formats.media import load_channels
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Segment
from kinegraph.core.project.scheme import Scheme

CENSUS = "census"
"""Its key in a model's settings."""


class Census(NamedTuple):
    seconds: dict[str, float]
    """Of each `tier:label`."""
    links: int
    recordings: int
    channels: list[str]
    accuracy: dict[str, float]
    """Of each tier, on held-out labels."""
    within_one: bool = False
    """Whether those were blocks of time, and not whole recordings."""

    @staticmethod
    def of(
        kind: str, scheme: Scheme, recordings: Sequence[RecordingData], held_out: Iterable[Aligned]
    ) -> "Census":
        seconds: dict[str, float] = defaultdict(float)
        labelled = {data: found for data in recordings if (found := annotations(scheme, data))}
        for one in (one for found in labelled.values() for one in found if isinstance(one, Segment)):
            seconds[scheme.title(one.label)] += one.end - one.start
        sums: dict[str, Any] = defaultdict(lambda: np.zeros(2))
        for part in held_out:
            for tier, true, said in zip(part.tiers, part.true.T, part.predicted.T, strict=True):
                lengths = (part.end - part.start) * (true > 0)
                sums[scheme.tiers[tier].name] += lengths[true == said].sum(), lengths.sum()
        wearers = [(d, p) for d in labelled if kind == "motion" for p in d.wearers if _labelled(d, p)]
        return Census(
            {title: round(length, 3) for title, length in seconds.items()},
            sum(len(data.links) for data in labelled),
            len(labelled),
            list(dict.fromkeys(name for data, person in wearers for name in channel_names(data, person))),
            {name: float(right / total) for name, (right, total) in sums.items() if total},
            within_one(scheme, list(labelled)),
        )

    @staticmethod
    def within(settings: dict[str, Any]) -> "Census":
        return Census(**settings[CENSUS]) if CENSUS in settings else Census({}, 0, 0, [], {})


def _labelled(data: RecordingData, person: int) -> bool:
    return person not in data.tracked and any(key.person in (person, NOBODY) for key in data.lanes)


def channel_names(data: RecordingData, person: int) -> list[str]:
    """A person's joints, and their channels that belong to no joint. Empty if their files cannot be read."""
    try:
        channels = load_channels(data, person)
    except KinegraphError:
        return []
    taken = {column for axes in channels.joints.values() for column in axes}
    return [*channels.joints, *(name for column, name in enumerate(channels.names) if column not in taken)]
