"""A scheme as the models see it: tiers and labels are indices."""

from dataclasses import dataclass, field

import numpy as np

from kinegraph.core.arrays import Array

UNKNOWN = -1
"""No one has said which label holds."""
ABSENT = -2
"""A child tier does not apply, because its parent has another label."""

Choice = tuple[int, int]
"""A tier and one of its labels."""


@dataclass(frozen=True)
class Structure:
    """The number of labels on each tier, the parent label of each child tier, and the forbidden pairs."""

    sizes: tuple[int, ...]
    parents: dict[int, Choice] = field(default_factory=dict)
    forbidden: tuple[tuple[Choice, Choice], ...] = ()

    def allows(self, labels: Array) -> Array:
        """Which rows of complete `labels` (rows, tiers) keep the hierarchy and the rules."""
        allowed = np.ones(len(labels), bool)
        for tier in range(len(self.sizes)):
            parent = self.parents.get(tier)
            applies = True if parent is None else labels[:, parent[0]] == parent[1]
            allowed &= np.where(applies, labels[:, tier] >= 0, labels[:, tier] == ABSENT)
        for (tier, label), (other_tier, other_label) in self.forbidden:
            allowed &= (labels[:, tier] != label) | (labels[:, other_tier] != other_label)
        return allowed

    def family(self, tier: int) -> list[int]:
        """The tier and all that descend from it, parents before their children."""
        children = [child for child, (parent, _) in sorted(self.parents.items()) if parent == tier]
        return [tier, *(member for child in children for member in self.family(child))]

    def families(self) -> list[list[int]]:
        """The family of each tier that has no parent."""
        return [self.family(tier) for tier in range(len(self.sizes)) if tier not in self.parents]

    def states(self, tiers: list[int] | None = None) -> Array:
        """The allowed joint states (states, tiers), with `ABSENT` where a child tier does not apply.

        With `tiers` (whole families, parents first) only those columns are filled and the rest are `UNKNOWN`.
        """
        states = np.full((1, len(self.sizes)), UNKNOWN)
        for tier in [tier for family in self.families() for tier in family] if tiers is None else tiers:
            parent = self.parents.get(tier)
            applies = np.ones(len(states), bool) if parent is None else states[:, parent[0]] == parent[1]
            choices = [np.arange(self.sizes[tier]) if holds else np.array([ABSENT]) for holds in applies]
            states = np.repeat(states, [len(choice) for choice in choices], axis=0)
            states[:, tier] = np.concatenate([np.zeros(0, int), *choices])
            for (one, label), (other, other_label) in self.forbidden:
                states = states[(states[:, one] != label) | (states[:, other] != other_label)]
        return states
