"""Who is with whom: the user's links laid over the predicted edges."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.grouping import groups_of
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, Link

Pair = tuple[int, int]
"""Two people, the lower id first."""


class Edge(NamedTuple):
    pair: Pair
    strength: float
    said: bool | None
    """The user's word: together, apart, or none."""


class Group(NamedTuple):
    members: tuple[int, ...]
    """Two or more, in the order of the recording's people."""
    own: bool
    """Whether the user's links alone hold it together."""


class Stretch(NamedTuple):
    """A group for as long as it lasts."""

    group: Group
    start: float
    end: float
    level: int
    """A number that no other group has meanwhile: its place on the timeline, and its colour."""


class Graphs:
    """The graph of a recording at any time."""

    def __init__(self, data: RecordingData, prediction: Prediction) -> None:
        self._data, self._prediction = data, prediction
        self._spans = np.array([(link.start, link.end) for link in data.links]).reshape(-1, 2).T

    def links_at(self, time: float) -> list[Link]:
        holding = (self._spans[0] <= time + HAIR) & (time + HAIR < self._spans[1])
        return [self._data.links[i] for i in np.flatnonzero(holding).tolist()]

    def predicted_at(self, time: float) -> dict[Pair, float]:
        rows = self._prediction.edges_at(time).tolist()
        return {(min(one, other), max(one, other)): strength for one, other, _, _, strength in rows}

    def over_time(self, progress: Progress = silent) -> list[Stretch]:
        """In order of start."""
        edges, order = self._prediction.edges, {person: i for i, person in enumerate(self._data.people)}
        marks = np.unique(np.r_[self._spans.ravel(), edges["start"], edges["end"]].round(7)).tolist()
        found: list[Stretch] = []
        lasting: dict[Group, int] = {}
        for done, (start, end) in enumerate(pairwise(marks)):
            progress(done / len(marks), "Finding groups")
            links, predicted = self.links_at(start), self.predicted_at(start)
            involved = {
                person for pair in (*predicted, *((k.one, k.other) for k in links)) for person in pair
            }
            now = groups(sorted(involved & order.keys(), key=order.__getitem__), links, predicted)
            for group, level in zip(now, levels(now, [found[i] for i in lasting.values()]), strict=True):
                if group in lasting:
                    found[lasting[group]] = found[lasting[group]]._replace(end=end)
                else:
                    lasting[group] = len(found)
                    found.append(Stretch(group, start, end, level))
            lasting = {group: lasting[group] for group in now}
        return found


def levels(now: Sequence[Group], known: Sequence[Stretch]) -> list[int]:
    """A distinct number for each group: that of the known group that it shares most people with, if it is free."""
    overlaps = [
        (len(set(group.members) & set(old.group.members)), old.level, group) for group in now for old in known
    ]
    found: dict[Group, int] = {}
    for shared, level, group in sorted(overlaps, key=lambda overlap: -overlap[0]):
        if shared and level not in found.values():
            found.setdefault(group, level)
    free = (level for level in count() if level not in found.values())
    return [found[group] if group in found else next(free) for group in now]


def groups(people: Sequence[int], links: Sequence[Link], predicted: dict[Pair, float]) -> list[Group]:
    strongest = sorted(predicted, key=predicted.__getitem__, reverse=True)
    return _groups(tuple(people), tuple((k.one, k.other, k.together) for k in links), tuple(strongest))


@lru_cache(maxsize=8)
def _groups(
    people: tuple[int, ...], links: tuple[tuple[int, int, bool], ...], edges: tuple[Pair, ...]
) -> list[Group]:
    own = groups_of(people, [link for link in links if link[2]], [])
    members: dict[int, list[int]] = {}
    for person, (number, _) in groups_of(people, links, edges).items():
        members.setdefault(number, []).append(person)
    return [Group(tuple(who), len({own[p][0] for p in who}) == 1) for who in members.values() if who[1:]]


def edges(
    found: Sequence[Group],
    links: Sequence[Link],
    predicted: dict[Pair, float],
    distance: Callable[[Pair], float],
) -> list[Edge]:
    """The edges worth drawing, for links between people who are in view.

    An imported group is a link between every two people, so of those only the shortest that hold it together show.
    """
    home = {person: group for group in found for person in group.members}
    said = {(link.one, link.other): bool(link.together) for link in links}
    shown = {
        pair: Edge(pair, 1.0 if pair in said else strength, said.get(pair))
        for pair, strength in predicted.items()
        if pair[0] in home and pair[1] in home[pair[0]].members and said.get(pair, True)
    }
    for pair in ((link.one, link.other) for link in links if link.source == "drawn"):
        shown[pair] = Edge(pair, 1.0, said[pair])
    reach = {person: {person} for person in home}
    joined = [pair for pair, edge in shown.items() if edge.said is not False]
    for pair in (*joined, *sorted((pair for pair in said if said[pair]), key=distance)):
        if pair[1] not in reach[pair[0]]:
            united = reach[pair[0]] | reach[pair[1]]
            reach |= dict.fromkeys(united, united)
            shown.setdefault(pair, Edge(pair, 1.0, True))
    return list(shown.values())
