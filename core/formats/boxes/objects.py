"""What the formats of computer vision share: boxes of any kind of thing, with a class and attributes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kinegraph.core.formats.boxes.people import ACTIVITY, modelled
from kinegraph.core.formats.contents import DEFAULT_TIER, Contents, Figure, Named, Shot, TierSpec
from kinegraph.core.formats.outgoing import PREDICTED
from kinegraph.core.formats.sightings import GROUP, Said, Sightings
from kinegraph.core.project.recording import RecordingData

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

    @cache  # most boxes have the same attributes as many others
    def understood(kind: str, *attributes: tuple[str, str]) -> tuple[str, tuple[Named, ...], str]:
        """The person's name, their labels and their group."""
        given = {name.strip(): value for name, value in attributes if name.strip()}
        if guessed := given.get(PREDICTED, ""):
            contents.notes.append("values that a model filled were left out")
        own = {name: value for name, value in given.items() if value and not modelled(guessed, name)}
        labels = {} if has_people or not kind else {DEFAULT_TIER: kind}
        labels |= {name: value for name, value in own.items() if name not in RESERVED}
        return given.get(PERSON, ""), tuple(labels.items()), own.get(GROUP, "")

    for shot, kind, box, identity, attributes, until, line in things:
        if has_people and kind.lower() not in _PEOPLE:
            others[kind] += 1
            continue
        name, labels, group = understood(
            kind, *zip(attributes, map(text_of, attributes.values()), strict=True)
        )
        contents.figures.append(Figure(shot, name or identity, box, labels, group, until, line))
    if _one_activity_at_a_time(contents.figures):
        contents.tiers.append(TierSpec(ACTIVITY, owner="scene"))
    if others:
        contents.notes.append(
            f"boxes that are not of people were left out: {', '.join(name for name, _ in others.most_common(8))}"
        )
    return contents


def _one_activity_at_a_time(figures: Sequence[Figure]) -> bool:
    """Whether `activity` can be a tier of the scene."""
    said = [(f.shot, label, f.until) for f in figures for tier, label in f.labels if tier == ACTIVITY]
    latest: dict[tuple[str, str], tuple[str, int]] = {}
    for shot, label, until in sorted(said, key=lambda entry: entry[0].frame):
        before, end = latest.get((shot.scene, shot.picture), (label, 0))
        if before != label and shot.frame < end:
            return False
        latest[shot.scene, shot.picture] = label, max(end, until or shot.frame + 1)
    return True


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


def identities(rows: Sightings, least: int) -> dict[str, int]:
    """A number for each person, as they first appear: their name, if all names are such numbers."""
    names = rows.names
    if all(re.fullmatch(r"0|[1-9][0-9]{0,8}", name) and int(name) >= least for name in names):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate(names, least)}


def size_of(data: RecordingData, rows: Sightings) -> tuple[int, int]:
    """Of the pictures or, without any, enough to hold every box."""
    if data.pictures:
        return data.pictures.width, data.pictures.height
    width, height = np.ceil((rows.boxes[:, :2] + rows.boxes[:, 2:]).max(axis=0, initial=1))
    return int(width), int(height)
