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
