"""How far raters agree, wherever two of them have both labelled a tier."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from kinegraph.core.evaluation.align import Aligned, align, truth_of
from kinegraph.core.evaluation.scores import TierScore, score_tiers
from kinegraph.core.project.prediction import SEGMENT, Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Segment
from kinegraph.core.project.scheme import Scheme


class Agreement(NamedTuple):
    one: str
    other: str
    """Raters. Blank is the project's own user."""
    tier: int
    score: TierScore

    def to_json(self, scheme: Scheme) -> dict[str, Any]:
        return {
            "rater": self.one,
            "other": self.other,
            "tier": scheme.tiers[self.tier].name,
            "seconds": self.score.seconds,
            "agreement": self.score.accuracy,
            "kappa": self.score.kappa,
            "segment_f1": self.score.segment_f1(),
        }


def agreement(scheme: Scheme, recordings: Sequence[RecordingData]) -> list[Agreement]:
    """For each pair of raters and each tier that they share. Labels accepted from a model are no rater's."""
    raters = sorted({key.rater for data in recordings for key in data.lanes})
    return [
        Agreement(one, other, tier, score)
        for one, other in combinations(raters, 2)
        for tier, score in score_tiers(scheme, _aligned(scheme, recordings, one, other), both=True).items()
    ]


def _aligned(
    scheme: Scheme, recordings: Sequence[RecordingData], one: str, other: str
) -> Iterator[tuple[int, Aligned]]:
    for data in (data for data in recordings if other in data.raters):
        lanes = [lane for key, lane in truth_of(data).lanes.items() if key.rater == other]
        rows = [(s.person, s.tier, s.label, s.start, s.end, 1) for lane in lanes for s in lane.segments]
        ours = data.keeping(lambda annotation: isinstance(annotation, Segment) and annotation.rater == one)
        for part in align(scheme, ours, Prediction(np.array(rows, SEGMENT)), out_of_view=True):
            yield data.id, part
