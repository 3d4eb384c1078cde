"""Edits to the scheme, which carry the segments that use it along."""

import re
from typing import Literal

import numpy as np

from kinegraph.core.editing.draft import Draft, together
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import Progress, each, part, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import LaneKey, labels_at
from kinegraph.core.project.palette import KEYS, new_label
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Label, Record, Rule, Segment, Tier, new_id
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project
from kinegraph.core.wording import counted

_CHECKING = "Checking the labels"


def add_tier(
    scheme: Scheme, name: str, owner: Literal["person", "scene"] = "person", parent: int = NOBODY
) -> Edit:
    """A child tier has the owner of its parent."""
    owner = scheme.tiers[scheme.labels[parent].tier].owner if parent else owner
    position = max((tier.position + 1 for tier in scheme.tiers.values()), default=0)
    tier = Tier(new_id(), _free(name, [tier.name for tier in scheme.tiers.values()]), position, owner, parent)
    return Edit.of(f"Add the tier {tier.name}", added=[tier])


def add_labels(scheme: Scheme, tier: int, names: list[str]) -> Edit:
    edit = Edit(f"Add {', '.join(name.strip() for name in names)}")
    for name in names:
        now = scheme.after(edit)
        label = new_label(now, tier, _free(name, [label.name for label in now.labels_of(tier)]))
        edit = edit.then(Edit.of("", added=[label]))
    return edit


def rename(scheme: Scheme, record: Tier | Label, name: str) -> Edit:
    name = _free(name, [other.name for other in _siblings(scheme, record) if other.id != record.id])
    return Edit.of(f"Rename {record.name} to {name}", [record], [record._replace(name=name)])


def recolour(label: Label, colour: str) -> Edit:
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise KinegraphError(f"“{colour}” is not a colour. Write it like #1f9e89.")
    return Edit.of(f"Recolour {label.name}", [label], [label._replace(colour=colour)])


def rekey(scheme: Scheme, label: Label, key: str) -> Edit:
    """Give a label a key. Any label that had it gets this one's old key."""
    key = key.strip().lower()
    if key and key not in list(KEYS):
        raise KinegraphError("A label's key is one letter or digit.")
    holders = [other for other in scheme.labels.values() if key and other.key == key and other.id != label.id]
    swapped = [other._replace(key=label.key) for other in holders]
    return Edit.of(f"Change the key of {label.name}", [label, *holders], [label._replace(key=key), *swapped])


def move(scheme: Scheme, record: Tier | Label, by: int) -> Edit:
    old = _siblings(scheme, record)
    order = [other for other in old if other.id != record.id]
    order.insert(max(0, old.index(record) + by), record)
    return Edit.of(f"Move {record.name}", old, [other._replace(position=i) for i, other in enumerate(order)])


def set_given(tier: Tier, given: bool) -> Edit:
    return Edit.of(f"Change whether {tier.name} is given", [tier], [tier._replace(given=given)])


def set_owner(
    project: Project, tier: Tier, owner: Literal["person", "scene"], progress: Progress = silent
) -> Edit:
    """Hand a tier to the scene or to each person. Its segments follow where only one person can be meant."""
    scheme = project.scheme()
    if tier.parent or any(
        t.parent and scheme.labels[t.parent].tier == tier.id for t in scheme.tiers.values()
    ):
        raise KinegraphError(
            f"{tier.name} has a parent or child tier, and they must belong to the same owner. Part them first."
        )
    segments = project.records(Segment, tier=tier.id)
    owners = {}
    for recording in each({segment.recording for segment in segments}, progress, _CHECKING):
        data = project.load(recording)
        if len(data.people) != 1:
            raise KinegraphError(
                f"{data.name} has labels on {tier.name}, and not just one person to tie them to. "
                "Delete those labels first, or add a new tier."
            )
        owners[recording] = NOBODY if owner == "scene" else next(iter(data.people))
    moved = [segment._replace(person=owners[segment.recording]) for segment in segments]
    return Edit.of(
        f"Give {tier.name} to the {owner}", [tier, *segments], [tier._replace(owner=owner), *moved]
    )


def possible_parents(scheme: Scheme, tier: Tier) -> list[Label]:
    return [
        label
        for label in scheme.labels.values()
        if scheme.tiers[label.tier].owner == tier.owner
        and all(up.tier != tier.id for up in scheme.implied(label.id))
    ]


def set_parent(project: Project, tier: Tier, parent: int, progress: Progress = silent) -> Edit:
    """Make a tier the child of a label, which is then set wherever the tier is labelled."""
    if parent and parent not in [label.id for label in possible_parents(project.scheme(), tier)]:
        raise KinegraphError(f"{tier.name} cannot be a child of that label. Choose one of another tier.")
    edit = Edit.of(f"Change the parent of {tier.name}", [tier], [tier._replace(parent=parent)])
    _check(project, edit, part(progress, 0, 0.3))
    scheme, steps = project.scheme().after(edit), [edit]
    for data in each(project.load_all(), part(progress, 0.3, 1), "Setting the parent label"):
        draft = Draft(scheme, data)
        for segment in data.segments:
            if segment.tier == tier.id and segment.end > segment.start:
                draft.settle(segment)
        steps.append(draft.edit(""))
    return together(edit.title, steps)


def add_rule(project: Project, one: int, other: int, progress: Progress = silent) -> Edit:
    scheme = project.scheme()
    if scheme.conflict(one, other):
        raise KinegraphError(f"{scheme.title(one)} and {scheme.title(other)} already exclude each other.")
    if {one, other} & {up.id for label in (one, other) for up in scheme.implied(label)[:-1]} or one == other:
        raise KinegraphError(
            "A label cannot be forbidden with itself or with its own parent. Choose another."
        )
    _check(project, edit := Edit.of("Add a rule", added=[Rule(new_id(), one, other)]), progress)
    return edit


def merge_labels(project: Project, label: Label, into: Label, progress: Progress = silent) -> Edit:
    """Relabel every use of one label as another of its tier, and remove it."""
    if label.tier != into.tier or label.id == into.id:
        raise KinegraphError("A label can be merged only into another of its tier.")
    going = _uses(project, [label])
    coming: list[Record] = [r._replace(label=into.id) for r in going if isinstance(r, Segment)]
    coming += [r._replace(parent=into.id) for r in going if isinstance(r, Tier)]
    _check(
        project, edit := Edit.of(f"Merge {label.name} into {into.name}", [label, *going], coming), progress
    )
    return edit


def delete(project: Project, record: Tier | Label) -> Edit:
    """Remove a label or tier with its segments and rules. Its child tiers stay, without a parent."""
    labels = project.scheme().labels_of(record.id) if isinstance(record, Tier) else [record]
    going = _uses(project, labels)
    freed = [use._replace(parent=NOBODY) for use in going if isinstance(use, Tier)]
    count = sum(isinstance(use, Segment) for use in going)
    title = f"Delete {record.name}" + (f" and its {counted(count, 'segment')}" if count else "")
    return Edit.of(title, [record, *labels, *going], freed)


def _uses(project: Project, labels: list[Label]) -> list[Record]:
    scheme, ids = project.scheme(), {label.id for label in labels}
    return [
        *(segment for label in ids for segment in project.records(Segment, label=label)),
        *(rule for rule in scheme.rules if ids & {rule.one, rule.other}),
        *(tier for tier in scheme.tiers.values() if tier.parent in ids),
    ]


def _siblings(scheme: Scheme, record: Tier | Label) -> list[Tier | Label]:
    return [*(scheme.tiers.values() if isinstance(record, Tier) else scheme.labels_of(record.tier))]


def _free(name: str, taken: list[str]) -> str:
    name = name.strip()
    if not name or name in taken:
        raise KinegraphError(
            f"The name “{name}” is taken. Choose another." if name else "A name cannot be blank."
        )
    return name


def _check(project: Project, edit: Edit, progress: Progress) -> None:
    """Refuse an edit if the user's labels would break the scheme that it makes. It may relabel segments."""
    scheme, relabelled = project.scheme().after(edit), {s.id: s for s in edit.adds(Segment)}
    for data in each(project.load_all(), progress, _CHECKING):
        old = [segment for segment in data.segments if segment.id in relabelled]
        if found := _breach(scheme, data.after(Edit.of("", old, [relabelled[s.id] for s in old]))):
            one, other, time = found
            raise KinegraphError(
                f"{data.name} has {scheme.title(one)} with {scheme.title(other)} at {time:g} s, which this would "
                "forbid. Change that label first."
            )


def _breach(scheme: Scheme, data: RecordingData) -> tuple[int, int, float] | None:
    """Two labels that hold at once although they conflict. Any overlap includes the start of one of them."""
    for key, lane in data.lanes.items():
        for other in (
            LaneKey(person, tier, key.rater) for person in {key.person, NOBODY} for tier in scheme.tiers
        ):
            times = np.union1d(lane.spans["start"], data.lane(other).spans["start"])
            held = np.c_[labels_at(lane.spans, times), labels_at(data.lane(other).spans, times)]
            for (one, two), first in zip(*np.unique(held, axis=0, return_index=True), strict=True):
                if one and two and scheme.conflict(one, two):
                    return int(one), int(two), float(times[first])
    return None
