"""The figures that say how well one set of labels matches another. Frames count by their length in seconds."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.bulk import unheard
from kinegraph.core.evaluation.align import Aligned
from kinegraph.core.progress import Pulse
from kinegraph.core.project.lane import SPAN
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.review.item import Item

OVERLAPS = (0.1, 0.25, 0.5)
"""The intersections over union at which segment F1 is taken."""
_EXAMPLES = 50


class LabelScore(NamedTuple):
    precision: float | None
    recall: float | None
    f1: float | None
    seconds: float

    @staticmethod
    def of(hit: float, true: float, said: float) -> "LabelScore":
        return LabelScore(ratio(hit, said), ratio(hit, true), ratio(2 * hit, true + said), float(true))


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


@dataclass
class TierScore:
    labels: list[int]
    confusion: Array
    """(L, L + 1) seconds, the true label down and the predicted across. The last column is for no prediction."""
    hits: Array = field(default_factory=lambda: np.zeros(len(OVERLAPS)))
    segments: int = 0
    """True and predicted together."""
    edits: list[float] = field(default_factory=list)
    examples: dict[tuple[int, int], list[Item]] = field(default_factory=lambda: defaultdict(list))
    """By cell of `confusion`, the longest first."""

    @property
    def seconds(self) -> float:
        return float(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.seconds)

    @property
    def kappa(self) -> float | None:
        """Cohen's. There is none if both sides use one and the same label throughout."""
        chance = float(self.confusion.sum(axis=1) @ self.confusion.sum(axis=0)[:-1]) / self.seconds**2
        return (self.accuracy - chance) / (1 - chance) if chance < 1 - 1e-12 else None

    @property
    def by_label(self) -> dict[int, LabelScore]:
        sums = zip(self.confusion.diagonal(), self.confusion.sum(1), self.confusion.sum(0), strict=False)
        return {label: LabelScore.of(*row) for label, row in zip(self.labels, sums, strict=True)}

    @property
    def macro_f1(self) -> float:
        """Over the labels that truly occur."""
        return float(np.mean([one.f1 or 0 for one in self.by_label.values() if one.seconds]))

    def segment_f1(self, overlap: float = 0.5) -> float:
        return float(2 * self.hits[OVERLAPS.index(overlap)] / self.segments)

    @property
    def edit_score(self) -> float:
        return float(np.mean(self.edits))

    def add(self, lane: Item, start: Array, end: Array, true: Array, said: Array, slack: float) -> None:
        """Count ordered stretches of one lane, all of which have a true label."""
        place = {label: i for i, label in enumerate([*self.labels, 0])}
        width = len(place)
        rows, columns = (
            np.array([place.get(one, width - 1) for one in ids.tolist()]) for ids in (true, said)
        )
        np.add.at(self.confusion, (rows, columns), end - start)
        for first, last, cell in merged(start, end, rows * width + columns, slack).tolist():
            examples = self.examples[divmod(cell, width)]
            insort(examples, lane._replace(start=first, end=last), key=lambda item: item.start - item.end)
            del examples[_EXAMPLES:]
        wanted, found = merged(start, end, true, slack), merged(start, end, said, slack)
        found = found[found["label"] > 0]
        self.hits += [matches(wanted, found, overlap) for overlap in OVERLAPS]
        self.segments += len(wanted) + len(found)
        self.edits.append(1 - edit_distance(wanted["label"], found["label"]) / max(len(wanted), len(found)))

    def to_json(self, scheme: Scheme) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "segment_f1": {f"{overlap:g}": self.segment_f1(overlap) for overlap in OVERLAPS},
            "edit_score": self.edit_score,
            "seconds": self.seconds,
            "labels": {scheme.labels[label].name: one._asdict() for label, one in self.by_label.items()},
            "confusion": self.confusion.round(6).tolist(),
        }


def score_tiers(
    scheme: Scheme, aligned: Iterable[tuple[int, Aligned]], both: bool = False, pulse: Pulse = unheard
) -> dict[int, TierScore]:
    """By tier, over recordings' ids and their aligned labels. With `both`, only where neither side is blank."""
    found: dict[int, TierScore] = {}
    for recording, part in aligned:
        pulse()
        for tier, true, said in zip(part.tiers, part.true.T, part.predicted.T, strict=True):
            kept = (true > 0) & ((said > 0) | (not both))
            if kept.any():
                labels = [label.id for label in scheme.labels_of(tier)]
                score = found.setdefault(tier, TierScore(labels, np.zeros((len(labels), len(labels) + 1))))
                lane = Item(recording, part.person, tier, 0, 0, 0)
                score.add(lane, part.start[kept], part.end[kept], true[kept], said[kept], part.slack)
    return {tier: found[tier] for tier in scheme.tiers if tier in found}


def merged(start: Array, end: Array, labels: Array, slack: float) -> Array:
    """Ordered stretches as spans, joined wherever they touch and have one label."""
    breaks = np.r_[False, (start[1:] > end[:-1] + slack) | (labels[1:] != labels[:-1])]
    first, last = runs(np.cumsum(breaks)[: len(start)])
    spans = np.zeros(len(first), SPAN)
    spans["start"], spans["end"], spans["label"] = start[first], end[last - 1], labels[first]
    return spans


def matches(wanted: Array, found: Array, overlap: float) -> int:
    """How many `found` spans have a `wanted` one of their own with that label and overlap (Lea et al., 2017)."""
    taken = set()
    for start, end, label in found.tolist():
        first = int(wanted["end"].searchsorted(start, "right"))
        near = wanted[first : wanted["start"].searchsorted(end)]
        shared = np.minimum(near["end"], end) - np.maximum(near["start"], start)
        shares = (near["label"] == label) * shared / (near["end"] - near["start"] + end - start - shared)
        if len(near) and shares.max() >= overlap - 1e-9:
            taken.add(first + int(shares.argmax()))
    return len(taken)


def edit_distance(one: Array, other: Array) -> int:
    """Levenshtein's, a row at a time."""
    row = ramp = np.arange(len(other) + 1)
    for done, label in enumerate(one, 1):
        row = np.r_[done, np.minimum(row[1:] + 1, row[:-1] + (other != label))]
        row = np.minimum.accumulate(row - ramp) + ramp
    return int(row[-1])
