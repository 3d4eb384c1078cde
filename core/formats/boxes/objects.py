"""What the formats of computer vision share: boxes of any kind of thing, with a class and attributes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kinegraph.core.formats.boxes.people import ACTIVITY, modelled
from kinegraph.core.formats.contents import DEFAULT_TIER, Contents, Figure, Shot, TierSpec
from kinegraph.core.formats.outgoing import GROUP, PREDICTED, Said

PERSON = "person"
_PEOPLE = {PERSON, "people", "pedestrian", "human"}
RESERVED = {PERSON, GROUP, PREDICTED, "track_id", "occluded", "rotation", "keyframe"}
UNSET = "__undefined__"
"""CVAT's blank."""


class Thing(NamedTuple):
    shot: Shot
    kind: str
    box: tuple[float, float, float, float]
    identity: str | None = None
    attributes: Mapping[str, object] = {}
    until: int | None = None
    line: int = 0


def text_of(value: object) -> str:
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value).strip()
    return "" if text == UNSET else text


def between(left: float, top: float, right: float, bottom: float) -> tuple[float, float, float, float]:
    """The box with these corners, in either order."""
    return min(left, right), min(top, bottom), round(abs(right - left), 9), round(abs(bottom - top), 9)


def contents_of(things: Sequence[Thing], classes: Sequence[str] = ()) -> Contents:
    """If one class is people, the others are left out. Otherwise each box is a person, and its class a label."""
    contents = Contents()
    has_people = any(kind.lower() in _PEOPLE for kind in {*classes, *(thing.kind for thing in things)})
    others: Counter[str] = Counter()
    activities = defaultdict(set)
    for thing in things:
        if has_people and thing.kind.lower() not in _PEOPLE:
            others[thing.kind] += 1
            continue
        given = {name.strip(): text_of(value) for name, value in thing.attributes.items() if name.strip()}
        own = {
            name: value
            for name, value in given.items()
            if value and not modelled(given.get(PREDICTED, ""), name)
        }
        labels = {} if has_people or not thing.kind else {DEFAULT_TIER: thing.kind}
        labels |= {name: value for name, value in own.items() if name not in RESERVED}
        person = given.get(PERSON) or thing.identity
        contents.figures.append(
            Figure(
                thing.shot,
                person,
                thing.box,
                tuple(labels.items()),
                own.get(GROUP, ""),
                thing.until,
                thing.line,
            )
        )
        activities[thing.shot].add(labels.get(ACTIVITY))
        if given.get(PREDICTED):
            contents.notes.append("values that a model filled were left out")
    if all(len(seen - {None}) < 2 for seen in activities.values()):
        contents.tiers.append(TierSpec(ACTIVITY, owner="scene"))
    if others:
        contents.notes.append(
            f"boxes that are not of people were left out: {', '.join(name for name, _ in others.most_common(8))}"
        )
    return contents


def add_scene_labels(contents: Contents, shot: Shot, labels: Mapping[str, str]) -> None:
    known = {spec.name for spec in contents.tiers}
    contents.tiers += [TierSpec(tier, owner="scene") for tier in labels if tier not in known]
    if labels:
        contents.figures.append(Figure(shot, labels=tuple(labels.items())))


def flagged(flags: Sequence[str], tier: str) -> dict[str, str]:
    """Labels from flags that are set. `tier:label` names its tier; several bare ones are each a tier of their own."""
    pairs = [[part.strip() for part in flag.partition(":")] for flag in flags if flag.strip()]
    bare = ["".join(pair) for pair in pairs if not all(pair)]
    named = {pair[0]: pair[2] for pair in pairs if all(pair)}
    return named | ({tier: bare[0]} if len(bare) == 1 else dict.fromkeys(bare, "yes"))


def attributes_of(said: Said, tiers: Sequence[str]) -> dict[str, str]:
    values = {PERSON: said.person} | {tier: said.labels.get(tier, "") for tier in tiers} | {GROUP: said.group}
    return {name: value for name, value in (values | {PREDICTED: ";".join(said.predicted)}).items() if value}


def identities(rows: Sequence[Said], least: int) -> dict[str, int]:
    """A number for each person: their name, if all names are such numbers."""
    names = list(dict.fromkeys(said.person for said in rows))
    if all(
        name.isascii()
        and name.isdecimal()
        and len(name) < 10
        and str(int(name)) == name
        and int(name) >= least
        for name in names
    ):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate(names, least)}
