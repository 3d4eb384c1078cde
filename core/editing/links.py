"""Edits that say who is with whom. The newest word counts: links that contradict it give way."""

from collections.abc import Collection
from itertools import combinations, pairwise

from kinegraph.core.editing import people
from kinegraph.core.editing.draft import Draft
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import gaps
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, Link, new_id
from kinegraph.core.project.scheme import Scheme


def link(
    scheme: Scheme,
    data: RecordingData,
    chosen: Collection[int],
    together: bool | None,
    start: float,
    end: float | None = None,
) -> Edit:
    """Say that people are together, that they are apart, or (`None`) nothing.

    With no `end`, it holds for each pair until their next link begins or ends, or one of them leaves.
    """
    if len(chosen) < 2:
        raise KinegraphError("Select two or more people, or click an edge.")
    draft = Draft(scheme, data)
    for one, other in combinations(sorted(chosen), 2):
        span = _onwards(data, one, other, start) if end is None else (start, end)
        if together is None:
            _cut(draft, (one, other), *span)
        else:
            write(draft, Link(new_id(), data.id, one, other, *span, together))
    verb = {True: "Link", False: "Part", None: "Unlink"}[together]
    edit = draft.edit(f"{verb} {people.named(data, [p for p in data.people if p in chosen])}")
    return edit.then(people.accept(data, chosen)) if edit else edit


def _onwards(data: RecordingData, one: int, other: int, start: float) -> tuple[float, float]:
    ours = [(old.start, old.end) for old in data.links if (old.one, old.other) == (one, other)]
    if not (span := people.onwards(data, (one, other), start, ours)):
        raise KinegraphError("Go to a frame in which they are all in view, or select a range.")
    return span


def write(draft: Draft, new: Link) -> None:
    """Make a link hold over its span."""
    _cut(draft, (new.one, new.other), new.start, new.end)
    near = _overlapping(draft.data, new.start, new.end)
    marks = {time for old in near for time in (old.start, old.end) if new.start < time < new.end}
    against: dict[Link, list[tuple[float, float]]] = {}
    for start, end in pairwise(sorted({new.start, *marks, new.end})):
        for old in _contradicting([old for old in near if old.start <= start < old.end], new):
            against.setdefault(old, []).append((start, end))
    draft.change(against, [new, *(piece for old, spans in against.items() for piece in _pieces(old, spans))])


def clear(draft: Draft, person: int, start: float, end: float) -> None:
    """Take back all that was said of whom someone is with, over a span."""
    for pair in {(old.one, old.other) for old in draft.data.links if person in (old.one, old.other)}:
        _cut(draft, pair, start, end)


def _contradicting(links: list[Link], new: Link) -> list[Link]:
    """Of the links at one moment, those that must go.

    To join two groups, whatever parts them. To part two people, whatever ties the one with the
    fewer such links to the group of the other.
    """
    if new.together:
        ours, theirs = _group(links, new.one), _group(links, new.other)
        return [old for old in links if not old.together and _between(old, ours, theirs)]
    ways = []
    for leaver, stayer in ((new.one, new.other), (new.other, new.one)):
        rest = _group([old for old in links if leaver not in (old.one, old.other)], stayer)
        ways.append([old for old in links if old.together and _between(old, {leaver}, rest)])
    return min(ways, key=len)


def _between(link: Link, ours: set[int], theirs: set[int]) -> bool:
    return (link.one in ours and link.other in theirs) or (link.other in ours and link.one in theirs)


def _group(links: list[Link], person: int) -> set[int]:
    group, ties = {person}, [{link.one, link.other} for link in links if link.together]
    while reached := [tie for tie in ties if len(tie & group) == 1]:
        group.update(*reached)
    return group


def _overlapping(data: RecordingData, start: float, end: float) -> list[Link]:
    return [old for old in data.links if old.start < end - HAIR and old.end > start + HAIR]


def _cut(draft: Draft, pair: tuple[int, int], start: float, end: float) -> None:
    going = [old for old in _overlapping(draft.data, start, end) if (old.one, old.other) == pair]
    draft.change(going, [piece for old in going for piece in _pieces(old, [(start, end)])])


def _pieces(old: Link, without: list[tuple[float, float]]) -> list[Link]:
    return [old._replace(id=new_id(), start=a, end=b) for a, b in gaps(without, old.start, old.end)]
