"""The scheme: tiers, their labels, and the rules between them."""

from collections.abc import Iterable

from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Label, Rule, Tier

FACING = "facing"
DIRECTIONS = ("right", "front-right", "front", "front-left", "left", "back-left", "back", "back-right")
"""The labels of the tier `facing`, an eighth of a turn apart. `front` is towards the camera."""


class Scheme:
    """An immutable view of a project's tiers, labels and rules, in the user's order."""

    def __init__(
        self, tiers: Iterable[Tier] = (), labels: Iterable[Label] = (), rules: Iterable[Rule] = ()
    ) -> None:
        self.tiers = {tier.id: tier for tier in sorted(tiers, key=lambda tier: tier.position)}
        self.labels = {label.id: label for label in sorted(labels, key=lambda label: label.position)}
        self.rules = tuple(rules)
        self._labels_of: dict[int, list[Label]] = {tier: [] for tier in self.tiers}
        for label in self.labels.values():
            self._labels_of[label.tier].append(label)

    def after(self, edit: Edit) -> "Scheme":
        if not edit.touches(Tier, Label, Rule):
            return self
        return Scheme(
            edit.applied(Tier, self.tiers.values()),
            edit.applied(Label, self.labels.values()),
            edit.applied(Rule, self.rules),
        )

    def labels_of(self, tier: int) -> list[Label]:
        return self._labels_of[tier]

    def tier_named(self, name: str) -> Tier | None:
        return next((tier for tier in self.tiers.values() if tier.name == name), None)

    def label_named(self, tier: int, name: str) -> Label | None:
        return next((label for label in self.labels_of(tier) if label.name == name), None)

    def owned_by(self, owner: str) -> list[Tier]:
        return [tier for tier in self.tiers.values() if tier.owner == owner]

    def implied(self, label: int) -> list[Label]:
        """The label and the parent labels that it needs, the topmost first."""
        parent = self.tiers[self.labels[label].tier].parent
        return [*(self.implied(parent) if parent else []), self.labels[label]]

    def conflict(self, one: int, other: int) -> bool:
        """Whether two labels cannot hold at once: on one tier, by a rule, or through their parents."""
        ours, theirs = self.implied(one), self.implied(other)
        forbidden = [{rule.one, rule.other} for rule in self.rules]
        return any(
            a.id != b.id if a.tier == b.tier else {a.id, b.id} in forbidden for a in ours for b in theirs
        )

    def title(self, label: int) -> str:
        """`tier:label`, as the scheme file and messages name a label."""
        return f"{self.tiers[self.labels[label].tier].name}:{self.labels[label].name}"
