"""The labels that hold at given times, for the exports that have a row for each frame."""

from collections.abc import Sequence

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.bulk import grouped, paced
from kinegraph.core.progress import Pulse
from kinegraph.core.project.filled import filled
from kinegraph.core.project.lane import SPAN, labels_at
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.scheme import Scheme


class Sampler:
    """A label's *code* is its id if it is the user's, minus its id if it is the model's, and 0 if unknown."""

    def __init__(
        self, scheme: Scheme, data: RecordingData, prediction: Prediction | None, pulse: Pulse
    ) -> None:
        self._scheme = scheme
        segments = (s for s, _ in paced(filled(data, prediction, True, pulse), pulse) if s.end > s.start)
        self._lanes = {
            key: np.array([(s.start, s.end, s.label if s.id else -s.label) for s in lane], SPAN)
            for key, lane in grouped(segments, lambda s: (s.person, s.tier)).items()
        }

    def codes(self, person: int, times: Array) -> Array:
        """(tiers, times): the person's labels, and the scene's."""
        codes = np.zeros((len(self._scheme.tiers), len(times)), np.int64)
        for row, tier in zip(codes, self._scheme.tiers.values(), strict=True):
            if (lane := self._lanes.get((NOBODY if tier.owner == "scene" else person, tier.id))) is not None:
                row[:] = labels_at(lane, times)
        return codes

    def named(self, codes: Sequence[int]) -> tuple[dict[str, str], list[str]]:
        """For the codes of one time: the label of each tier that has one, and the tiers that a model filled."""
        known = [
            (tier.name, code) for tier, code in zip(self._scheme.tiers.values(), codes, strict=True) if code
        ]
        labels = {tier: self._scheme.labels[abs(code)].name for tier, code in known}
        return labels, [tier for tier, code in known if code < 0]


def changes(codes: Array) -> Array:
    """(times,): whether each column of `codes` differs from the one before. The first does."""
    changed = np.ones(codes.shape[1], bool)
    changed[1:] = (codes[:, 1:] != codes[:, :-1]).any(axis=0)
    return changed
