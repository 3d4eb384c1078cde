"""The bridge between a scheme's ids and the indices that the models use."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.project.prediction import SEGMENT
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.structure import UNKNOWN, Structure


@dataclass(frozen=True)
class Layout:
    """Some tiers and their labels, in a fixed order. It holds ids, so a model outlives a rename."""

    tiers: tuple[int, ...]
    labels: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, scheme: Scheme, tiers: Iterable[int]) -> "Layout":
        chosen = tuple(tiers)
        return cls(chosen, tuple(tuple(label.id for label in scheme.labels_of(tier)) for tier in chosen))

    def to_json(self) -> list[Any]:
        return [[tier, list(labels)] for tier, labels in zip(self.tiers, self.labels, strict=True)]

    @classmethod
    def from_json(cls, rows: list[Any]) -> "Layout":
        return cls(tuple(tier for tier, _ in rows), tuple(tuple(labels) for _, labels in rows))

    def split(self, last: int) -> tuple["Layout", "Layout"]:
        """All but the `last` tiers, and those."""
        cut = len(self.tiers) - last
        return Layout(self.tiers[:cut], self.labels[:cut]), Layout(self.tiers[cut:], self.labels[cut:])

    def structure(self, scheme: Scheme) -> Structure:
        """The hierarchy and rules among these tiers, as the scheme now has them."""
        where = {label: (k, i) for k, labels in enumerate(self.labels) for i, label in enumerate(labels)}
        parents = {k: scheme.tiers[tier].parent for k, tier in enumerate(self.tiers) if tier in scheme.tiers}
        return Structure(
            tuple(map(len, self.labels)),
            {k: where[parent] for k, parent in parents.items() if parent in where},
            tuple(
                (where[r.one], where[r.other]) for r in scheme.rules if r.one in where and r.other in where
            ),
        )

    def read(self, scheme: Scheme, data: RecordingData, person: int, times: Array) -> Array:
        """(T, tiers): the index of the user's label at each time, or `UNKNOWN`."""
        indices = np.full((len(times), len(self.tiers)), UNKNOWN)
        for k, tier in enumerate(self.tiers):
            if tier in scheme.tiers and self.labels[k]:
                found = data.labels_at(_owner(scheme, tier, person), tier, times)
                known = np.array(self.labels[k])
                order = np.argsort(known)
                nearest = order[np.minimum(np.searchsorted(known, found, sorter=order), len(known) - 1)]
                indices[:, k] = np.where(known[nearest] == found, nearest, UNKNOWN)
        return indices

    def segments(
        self, scheme: Scheme, person: int, starts: Array, ends: Array, labels: Array, confidence: Array
    ) -> Array:
        """Predicted segments from steps `[starts, ends)` (T,) with label indices and their confidence (T, tiers).

        A negative index gives no segment, and a gap between steps ends one.
        """
        parts = [np.zeros(0, SEGMENT)]
        stretch = np.cumsum(np.r_[False, starts[1:] > ends[:-1] + HAIR])[: len(starts)]
        for k, tier in enumerate(self.tiers):
            if tier not in scheme.tiers or not len(starts):
                continue
            first, last = runs(stretch * (len(self.labels[k]) + 2) + labels[:, k])
            mean = np.add.reduceat(confidence[:, k], first) / (last - first)
            kept = labels[first, k] >= 0
            rows = np.zeros(kept.sum(), SEGMENT)
            rows["person"], rows["tier"] = _owner(scheme, tier, person), tier
            rows["label"] = np.array(self.labels[k])[labels[first[kept], k]]
            rows["start"], rows["end"] = starts[first[kept]], ends[last[kept] - 1]
            rows["confidence"] = mean[kept]
            parts.append(rows)
        return np.concatenate(parts)


def overlapping(starts: Array, ends: Array, spans: Array) -> Array:
    """(T,): whether each step `[starts, ends)` meets any of `spans` (N, 2)."""
    begun, over = np.searchsorted(np.sort(spans[:, 0]), ends), np.searchsorted(np.sort(spans[:, 1]), starts)
    return np.asarray(begun > over)


def _owner(scheme: Scheme, tier: int, person: int) -> int:
    return NOBODY if scheme.tiers[tier].owner == "scene" else person
