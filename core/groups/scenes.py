"""What the group model reads: frames of people as arrays, and the tiers that label them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError
from kinegraph.core.features.geometry.bodies import DIRECTIONS, Bodies
from kinegraph.core.features.geometry.tracks import Layout
from kinegraph.core.structure import UNKNOWN, Structure

TOGETHER, APART = 1, -1
RULED_OUT = -1e6
"""The score of what the user or the scheme excludes. Finite, so that contradictions still have an answer."""
MOST_STATES = 2000


@dataclass(frozen=True)
class Scenes:
    """Frames in order of recording and time, and their people in order of frame: one *row* each."""

    recording: Array
    """(frames,): the index of each frame's recording."""
    times: Array
    """(frames,): seconds."""
    frame: Array
    """(rows,): the index of each row's frame."""
    person: Array
    """(rows,): an integer that a person keeps throughout a recording."""
    boxes: Array
    """(rows, 4): x, y, width and height."""
    actions: Array
    """(rows, person tiers): labels, or `UNKNOWN`."""
    activities: Array
    """(frames, scene tiers): labels, or `UNKNOWN`."""
    links: Array | None = None
    """(links, 3): two rows of one frame, then `TOGETHER` or `APART`."""
    sizes: Array | None = None
    """(frames, 2): the picture's width and height, or NaN."""
    appearance: Array | None = None
    """(rows, columns): features of each box's pixels, or NaN."""
    motion: Array | None = None
    """(rows, columns): features of each person's skeleton or sensors, or NaN."""

    def __post_init__(self) -> None:
        later = np.diff(self.recording)
        if (
            (np.diff(self.frame) < 0).any()
            or (later < 0).any()
            or (np.diff(self.times)[later == 0] < 0).any()
        ):
            raise KinegraphError("Rows must be in order of frame, and frames in order of recording and time.")
        if not np.isfinite(self.boxes).all():
            raise KinegraphError("Every box needs a finite x, y, width and height.")

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.recording, self.times, self.frame, self.person)

    @cached_property
    def bodies(self) -> Bodies:
        sizes = np.full((len(self.times), 2), np.nan) if self.sizes is None else self.sizes
        return Bodies(self.layout, self.boxes, sizes)

    @cached_property
    def pair_links(self) -> Array:
        """(pairs,): `TOGETHER`, `APART` or 0."""
        links = np.zeros(len(self.layout.first), np.int8)
        if self.links is not None:
            links[self.layout.pair(self.links[:, 0], self.links[:, 1])] = self.links[:, 2]
        return links

    @cached_property
    def labels(self) -> Array:
        """(rows, tiers): each row's actions, then its frame's activities."""
        return np.hstack([self.actions, self.activities[self.frame]]).astype(np.int64)


@dataclass(frozen=True)
class Tiers:
    """The scheme: `structure` lists the person tiers and then `scene_tiers` scene tiers."""

    structure: Structure
    scene_tiers: int = 1
    given: tuple[int, ...] = ()
    """The tiers that are inputs, and are never predicted."""
    facing: int | None = None
    """The person tier that says which way people face."""
    directions: tuple[int, ...] = tuple(range(8))
    """For each label of that tier, its eighths of a turn from right towards front, or −1."""

    @property
    def person_tiers(self) -> int:
        return len(self.structure.sizes) - self.scene_tiers

    @property
    def vectors(self) -> Array:
        """(labels of the facing tier, 2): their directions on the ground."""
        return np.vstack([DIRECTIONS, np.zeros(2)])[list(self.directions)]

    def implied(self, labels: Array) -> Array:
        """`labels` (rows, tiers) with the parent of each child label filled in."""
        labels = labels.copy()
        for tier in [tier for family in self.structure.families() for tier in family[:0:-1]]:
            parent, label = self.structure.parents[tier]
            labels[(labels[:, tier] >= 0) & (labels[:, parent] == UNKNOWN), parent] = label
        return labels


class States:
    """The joint states that the scheme allows on the `scored` tiers: the paper's h and y."""

    def __init__(self, tiers: Tiers, scored: list[int]) -> None:
        self.tiers, self.scored = tiers, scored
        self.person_tiers = [tier for tier in scored if tier < tiers.person_tiers]
        self.scene_tiers = [tier for tier in scored if tier >= tiers.person_tiers]
        sizes = tiers.structure.sizes
        ends = np.cumsum([sizes[tier] for tier in scored], dtype=int)
        self.columns = {tier: slice(end - sizes[tier], end) for tier, end in zip(scored, ends, strict=True)}
        """Where each tier's labels lie among the labels of all scored tiers."""
        self.width = sum(sizes[tier] for tier in scored)
        self._whole = self._enumerate()
        self.actions, self._action = self._project(self.person_tiers)
        """(H, tiers), with `UNKNOWN` on the other tiers."""
        self.activities, self._activity = self._project(self.scene_tiers)
        """(Y, tiers), likewise."""
        if max(len(self.actions), len(self.activities)) > MOST_STATES:
            raise KinegraphError(
                f"The scheme allows over {MOST_STATES:,} combinations of labels for a person or a scene. "
                "Add rules, or make some tiers children of others."
            )
        self.clash = np.full((len(self.activities), len(self.actions)), RULED_OUT)
        """(Y, H): 0 where the scheme allows the two together."""
        self.clash[self._activity, self._action] = 0

    def _enumerate(self) -> Array:
        """The allowed states of the scored tiers and of all that a rule or a parent ties to another."""
        structure = self.tiers.structure
        tied = {*self.scored, *(tier for rule in structure.forbidden for tier, _ in rule)}
        families = [family for family in structure.families() if tied.intersection(family)]
        return structure.states([tier for family in families for tier in family])

    def _project(self, tiers: list[int]) -> tuple[Array, Array]:
        kept = np.where(np.isin(np.arange(self._whole.shape[1]), tiers), self._whole, UNKNOWN)
        states, index = np.unique(kept, axis=0, return_inverse=True)
        return states, index.ravel()

    def one_hot(self, labels: Array) -> Array:
        """(rows, `width`): which scored labels hold in `labels` (rows, tiers)."""
        sizes = self.tiers.structure.sizes
        parts = [labels[:, [tier]] == np.arange(sizes[tier]) for tier in self.scored]
        return np.hstack([np.zeros((len(labels), 0)), *parts])

    def action_evidence(self, labels: Array) -> Array:
        """(rows, H): 0 for the actions that agree with `labels` (rows, tiers), else `RULED_OUT`."""
        return self._evidence(labels, self._action, len(self.actions))

    def activity_evidence(self, activities: Array) -> Array:
        """(frames, Y): the same for `activities` (frames, scene tiers)."""
        blank = np.full((len(activities), self.tiers.person_tiers), UNKNOWN)
        return self._evidence(np.hstack([blank, activities]), self._activity, len(self.activities))

    def _evidence(self, labels: Array, index: Array, size: int) -> Array:
        """Labels that break the scheme keep the states that disagree with them least."""
        key = np.zeros(len(labels), np.int64)
        for column in labels.T:
            key = np.unique(key * (column.max(initial=0) + 3) + column + 2, return_inverse=True)[1]
        examples = np.zeros(key.max(initial=-1) + 1, int)
        examples[key] = np.arange(len(key))
        scores = np.full((len(examples), size), RULED_OUT)
        for row, known in zip(scores, labels[examples], strict=True):
            misses = ((known != UNKNOWN) & (self._whole != known)).sum(axis=1)
            row[index[misses == misses.min()]] = 0
        evidence: Array = scores[key]
        return evidence
