"""Whose labels the motion model learns from, and which tiers it speaks of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.lane import SPAN, LaneKey
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.training.layout import Layout


class Wearer(NamedTuple):
    """A person who has channels and no boxes."""

    data: RecordingData
    person: int
    owners: dict[int, int]
    """By tier, whose lane is read: the person's or, for someone who is alone, the scene's."""

    def spans(self, tiers: Sequence[int]) -> list[Array]:
        """Every rater's segments on those tiers."""
        keys = [
            LaneKey(self.owners[t], t, rater) for t in tiers if t in self.owners for rater in self.data.raters
        ]
        return [np.zeros(0, SPAN), *(self.data.lane(key).spans for key in keys)]

    def labels(self, tier: int) -> set[int]:
        return set(np.concatenate(self.spans([tier]))["label"].tolist())


def wearers(scheme: Scheme, data: RecordingData) -> list[Wearer]:
    tracked = data.tracked
    people = [person for person in data.wearers if person not in tracked]
    scene = {tier.id: NOBODY for tier in scheme.owned_by("scene") if len(people) == 1 and not tracked}
    return [Wearer(data, p, {tier.id: p for tier in scheme.owned_by("person")} | scene) for p in people]


def learnable(scheme: Scheme, people: Sequence[Wearer]) -> list[int]:
    """The tiers on which two labels or more have been used, with their parents, in the scheme's order."""
    used = {label for one in people for tier in scheme.tiers for label in one.labels(tier)}
    used = {parent.id for label in used for parent in scheme.implied(label)}
    choices = {tier: [label for label in scheme.labels_of(tier) if label.id in used] for tier in scheme.tiers}
    rich = [labels[0] for tier, labels in choices.items() if len(labels) > 1 and not scheme.tiers[tier].given]
    tiers = {parent.tier for label in rich for parent in scheme.implied(label.id)}
    return [tier.id for tier in scheme.tiers.values() if tier.id in tiers and not tier.given]


def bound_tiers(scheme: Scheme, tiers: Sequence[int], one: Wearer) -> list[int]:
    """`tiers`, and then those on which a label of the user's can rule out one of theirs."""
    ties = [{scheme.labels[rule.one].tier, scheme.labels[rule.other].tier} for rule in scheme.rules]
    ties += [{tier.id, scheme.labels[tier.parent].tier} for tier in scheme.tiers.values() if tier.parent]
    used = {
        parent.tier for tier in scheme.tiers for label in one.labels(tier) for parent in scheme.implied(label)
    }
    found = list(tiers)
    for tier in found:
        found += sorted({t for tie in ties if tier in tie for t in tie if t not in found and t in used})
    return found


def source_columns(old: Layout, new: Layout) -> Array:
    """For each label of `new`, its column in `old`, or -1."""
    where = {label: i for i, label in enumerate(label for labels in old.labels for label in labels)}
    return np.array([where.get(label, -1) for labels in new.labels for label in labels])
