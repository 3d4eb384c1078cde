"""Who is in a group with whom, over time."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.grouping import groups_of
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Link


class Moment(NamedTuple):
    """A stretch over which no one comes or goes, and no link or edge changes."""

    seconds: float
    people: list[int]
    """Those in view, in the order of their ids."""
    links: list[Link]
    edges: list[tuple[int, int]] | None
    """The strongest first. None where no model has spoken of the groups."""

    def joined(self, with_links: bool = True) -> set[tuple[int, int]]:
        """The pairs who are in one group, by the edges and links."""
        links = [(link.one, link.other, link.together) for link in self.links if with_links]
        return _pairs(groups_of(self.people, links, self.edges or []))

    def stated(self) -> dict[tuple[int, int], bool]:
        """Whether each pair is together, where that follows from the links alone."""
        groups = groups_of(self.people, [(link.one, link.other, link.together) for link in self.links], [])
        apart = {
            frozenset((groups[link.one][0], groups[link.other][0]))
            for link in self.links
            if not link.together and link.one in groups and link.other in groups
        }
        found = {
            (a, b): False for a, b in combinations(self.people, 2) if {groups[a][0], groups[b][0]} in apart
        }
        return found | dict.fromkeys(_pairs(groups), True)


def _pairs(groups: dict[int, tuple[int, bool]]) -> set[tuple[int, int]]:
    return {(a, b) for a, b in combinations(groups, 2) if groups[a][0] == groups[b][0]}


def moments(data: RecordingData, prediction: Prediction | None) -> Iterator[Moment]:
    """Those at which two people or more are in view."""
    people = sorted(data.tracked)
    if len(people) < 2:
        return
    speaks = prediction and (
        len(prediction.edges) or np.isin(prediction.steps["person"], [NOBODY, *people]).any()
    )
    edges = np.sort((prediction or Prediction()).edges, order="strength")[::-1]
    visits = [(p, *span) for p in people for span in data.tracks[p].stays.tolist()]
    spans = [
        np.array(rows, float).reshape(-1, 2).round(6)
        for rows in (
            [visit[1:] for visit in visits],
            [(link.start, link.end) for link in data.links],
            edges[["start", "end"]].tolist(),
        )
    ]
    cuts, pairs = np.unique(np.concatenate(spans)), edges[["one", "other"]].tolist()
    for seconds, here, links, drawn in zip(np.diff(cuts), *(_during(cuts, s) for s in spans), strict=True):
        if len(here) > 1:
            graph = [pairs[i] for i in drawn] if speaks else None
            yield Moment(float(seconds), [visits[i][0] for i in here], [data.links[i] for i in links], graph)


def _during(cuts: Array, spans: Array) -> Sequence[list[int]]:
    """For each stretch between `cuts`, the indices of the spans that hold it."""
    found: list[list[int]] = [[] for _ in cuts[1:]]
    for index, (first, last) in enumerate(cuts.searchsorted(spans).tolist()):
        for holders in found[first:last]:
            holders.append(index)
    return found
