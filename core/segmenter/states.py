"""The labels of all tiers as columns, and the chains whose states combine them."""

from collections.abc import Sequence
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError
from kinegraph.core.structure import ABSENT, UNKNOWN, Structure

MOST_JOINT_STATES = 320
"""Above this, a step of exact inference costs more than the sweeps of mean field."""


class Columns:
    """Lays the labels of K tiers side by side, in L columns."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = np.array(sizes, np.int64)
        self.first = np.cumsum(self.sizes) - self.sizes
        self.tier_of = np.repeat(np.arange(len(sizes)), self.sizes)
        self.count = len(self.tier_of)
        self.same_tier = self.tier_of[:, None] == self.tier_of

    def of(self, labels: Array) -> Array:
        """(N, K): the column of each label, or -1."""
        return np.where(labels >= 0, labels + self.first, -1).astype(np.int32)

    def one_hot(self, labels: Array) -> Array:
        """(N, L): 1 in the column of each label."""
        hot: Array = labels[:, self.tier_of] == np.arange(self.count) - self.first[self.tier_of]
        return hot.astype(np.float32)

    def normalised(self, weights: Array) -> Array:
        """(N, L): `weights` scaled to sum to 1 on each tier."""
        scaled: Array = weights / (weights @ self.same_tier.astype(weights.dtype))
        return scaled

    def softmax(self, scores: Array) -> Array:
        """(N, L): probabilities in proportion to exp(`scores`) on each tier."""
        mean = scores @ (self.same_tier / self.sizes[self.tier_of]).astype(scores.dtype)
        return self.normalised(np.exp(np.clip(scores - mean, -30, 40)))

    def split(self, values: Array) -> list[Array]:
        """The columns of each tier."""
        return np.split(values, self.first[1:], axis=-1)


class Chain(NamedTuple):
    """Whole families of tiers that inference treats as one variable with S states."""

    families: list[list[int]]
    states: Array
    """(S, K): the label on each tier, `UNKNOWN` on the tiers of other chains."""
    member: Array
    """(S, L): 1 where a state has a label."""

    @property
    def tiers(self) -> list[int]:
        return [tier for family in self.families for tier in family]

    def differs(self) -> Array:
        """(K, S, S): at the root tier of each family, whether that family differs between two states."""
        found = np.zeros((self.states.shape[1], len(self.states), len(self.states)), np.float32)
        for family in self.families:
            found[family[0]] = (self.states[:, None, family] != self.states[None, :, family]).any(2)
        return found


class StateSpace:
    """The chains of a structure: one over its joint states if `exact`, or else one for each family.

    With `exact` left at None, the cheaper of the two is chosen.
    """

    def __init__(self, structure: Structure, exact: bool | None = None) -> None:
        self.structure, self.columns = structure, Columns(structure.sizes)
        self.families = [self._chain([family]) for family in structure.families()]
        if exact is None:
            exact = prod(len(chain.states) for chain in self.families) <= MOST_JOINT_STATES
        self.chains = [self._chain(structure.families())] if exact else self.families
        if self.best_allowed(np.zeros(self.columns.count)) is None:
            raise KinegraphError("The scheme's rules forbid every combination of labels. Remove a rule.")

    def _chain(self, families: list[list[int]]) -> Chain:
        states = self.structure.states([tier for family in families for tier in family])
        return Chain(families, states, self.columns.one_hot(states))

    @cached_property
    def forbidden(self) -> Array:
        """(L, L): the pairs of labels that a rule forbids."""
        pairs = np.zeros((self.columns.count, self.columns.count), bool)
        for (tier, label), (other, other_label) in self.structure.forbidden:
            pairs[self.columns.first[tier] + label, self.columns.first[other] + other_label] = True
        both: Array = pairs | pairs.T
        return both

    @cached_property
    def across(self) -> Array:
        """(L, L): the pairs of labels that lie in different chains."""
        owner = np.argmax([np.isin(self.columns.tier_of, chain.tiers) for chain in self.chains], axis=0)
        apart: Array = owner[:, None] != owner
        return apart

    def barred(self, labels: Array) -> Array:
        """(N, L): the labels that cannot hold where `labels`, from `reconciled`, do."""
        barred: Array = (labels != UNKNOWN)[:, self.columns.tier_of] & (self.columns.one_hot(labels) == 0)
        return barred

    def reconciled(self, labels: Array) -> Array:
        """`labels` (N, K) with the parents that they imply, and without any that contradict an earlier tier."""
        labels = np.array(labels, np.int64)
        if not (self.structure.parents or self.structure.forbidden) or not len(labels):
            return labels
        first = np.flatnonzero(np.r_[True, (labels[1:] != labels[:-1]).any(1)])
        distinct, inverse = np.unique(labels[first], axis=0, return_inverse=True)
        settled = np.array([self._reconciled_row(row) for row in distinct])
        return np.repeat(settled[inverse.ravel()], np.diff(np.r_[first, len(labels)]), axis=0)

    def _reconciled_row(self, row: Array) -> Array:
        if self.best_allowed(np.zeros(self.columns.count), row) is None:
            given, row = row, np.full(len(row), UNKNOWN)
            for tier in (tier for chain in self.families for tier in chain.tiers):
                row[tier] = given[tier]
                if self.best_allowed(np.zeros(self.columns.count), row) is None:
                    row[tier] = UNKNOWN
        row = row.copy()
        for chain in self.families:
            for tier in reversed(chain.tiers[1:]):
                if row[tier] >= 0:
                    row[self.structure.parents[tier][0]] = self.structure.parents[tier][1]
            for tier in chain.tiers[1:]:
                parent, label = self.structure.parents[tier]
                if row[parent] not in (label, UNKNOWN):
                    row[tier] = ABSENT
        return row

    def best_allowed(self, scores: Array, known: Array | None = None) -> Array | None:
        """The allowed labels (K,) with the highest sum of `scores` (L,) among those that agree with `known`.

        Branch and bound over the families. None if nothing is allowed.
        """
        options = []
        for chain in self.families:
            fits = np.ones(len(chain.states), bool)
            if known is not None:
                fits = ((chain.states == known) | (known == UNKNOWN))[:, chain.tiers].all(1)
            options.append((chain.states[fits], chain.member[fits], chain.member[fits] @ scores))
        best: list[tuple[float, Array | None]] = [(-np.inf, None)]

        def extend(depth: int, row: Array, total: float, banned: Array) -> None:
            left = [np.where(member @ banned > 0, -np.inf, gain) for _, member, gain in options[depth:]]
            if not left:
                best[0] = (total, row)
                return
            rest = sum(gain.max(initial=-np.inf) for gain in left[1:])
            states, member, _ = options[depth]
            for s in np.argsort(-left[0], kind="stable"):
                if total + left[0][s] + rest <= best[0][0] + 1e-9:
                    return
                chosen = np.where(states[s] == UNKNOWN, row, states[s])
                extend(depth + 1, chosen, total + left[0][s], banned + member[s] @ self.forbidden)

        extend(0, np.full(len(self.structure.sizes), UNKNOWN), 0.0, np.zeros(self.columns.count))
        return best[0][1]
