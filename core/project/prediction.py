"""What a model says of one recording. It is never mixed with the user's labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.records import HAIR

SEGMENT = np.dtype(
    [("person", "i8"), ("tier", "i8"), ("label", "i8"), ("start", "f8"), ("end", "f8"), ("confidence", "f4")]
)
EDGE = np.dtype([("one", "i8"), ("other", "i8"), ("start", "f8"), ("end", "f8"), ("strength", "f4")])
STEP = np.dtype([("person", "i8"), ("start", "f8"), ("confidence", "f4")])


@dataclass(frozen=True, eq=False)
class Prediction:
    segments: Array = field(default_factory=lambda: np.zeros(0, SEGMENT))
    """People, tiers and labels are ids. The person of a scene tier is `NOBODY`."""
    edges: Array = field(default_factory=lambda: np.zeros(0, EDGE))
    """The graph: each edge with the span over which it holds, and a strength from 0 to 1."""
    steps: Array = field(default_factory=lambda: np.zeros(0, STEP))
    """For each person and step of the model, the probability that all their predicted labels are right."""

    @classmethod
    def joined(cls, parts: Iterable["Prediction"]) -> "Prediction":
        every = [cls(), *parts]
        return cls(*(np.concatenate([part.arrays()[name] for part in every]) for name in every[0].arrays()))

    def arrays(self) -> dict[str, Array]:
        return {"segments": self.segments, "edges": self.edges, "steps": self.steps}

    @cached_property
    def lanes(self) -> dict[tuple[int, int], Array]:
        """The segments of each person and tier, in order."""
        rows = self.segments[np.lexsort([self.segments[name] for name in ("start", "tier", "person")])]
        cuts = np.flatnonzero((np.diff(rows["person"]) != 0) | (np.diff(rows["tier"]) != 0)) + 1
        return {(int(p["person"][0]), int(p["tier"][0])): p for p in np.split(rows, cuts) if len(p)}

    def lane(self, person: int, tier: int) -> Array:
        return self.lanes.get((person, tier), self.segments[:0])

    def edges_at(self, time: float) -> Array:
        return self.edges[(self.edges["start"] <= time + HAIR) & (time + HAIR < self.edges["end"])]

    def within(self, people: Iterable[int], labels: Iterable[int]) -> "Prediction":
        """Without what it says of people and labels that have since been deleted."""
        living, segments, edges = [0, *people], self.segments, self.edges
        return Prediction(
            segments[np.isin(segments["person"], living) & np.isin(segments["label"], list(labels))],
            edges[np.isin(edges["one"], living) & np.isin(edges["other"], living)],
            self.steps[np.isin(self.steps["person"], living)],
        )
