"""The weights that tie labels to each other, and the chain scores that follow from them."""

from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.segmenter.states import Chain, Columns, StateSpace
from kinegraph.core.structure import UNKNOWN

_BACK_OFF = 30.0
"""The tiers' own transitions count as this many steps of each joint state."""
_EXITS = 1.0
"""Each label is taken to have ended this often, beside the ends that were labelled."""
_UNSEEN_MOVE = -8.0
"""The score of a move to or from a label that is newer than the model."""


class Potentials(NamedTuple):
    """Everything in log p(Y|X) but the cues."""

    moves: Array
    """(L, L): from a label to the next one on its tier."""
    together: Array
    """(L, L), symmetric: two labels of different tiers at one step."""
    changes: Array
    """(K, K), symmetric: two families, each named by its root tier, change at one step."""
    seen: Array
    """(J, K): joint states with transitions of their own, which only exact inference can use."""
    counts: Array
    """(J, J): how often each followed each."""

    @staticmethod
    def plain(moves: Array, together: Array, changes: Array) -> "Potentials":
        """The paper's potentials, which have no transitions between joint states."""
        return Potentials(moves, together, changes, np.zeros((0, len(changes)), np.int64), np.zeros((0, 0)))

    @staticmethod
    def counted(space: StateSpace, before: Array, after: Array) -> "Potentials":
        """Potentials from the labels (N, K) on the two sides of N steps, under a Dirichlet prior."""
        columns, tiers = space.columns, before.shape[1]
        earlier, later = columns.one_hot(before), columns.one_hot(after)
        prior = np.where(
            np.eye(columns.count), 10, _EXITS / np.maximum(columns.sizes - 1, 1)[columns.tier_of]
        )
        moves = columns.normalised(earlier.T @ later + prior)
        moves = np.log(moves) * columns.same_tier
        if len(space.chains) > 1:
            known = (after != UNKNOWN)[:, columns.tier_of].astype(np.float32)
            changed = np.zeros(before.shape, np.float32)
            for chain in space.chains:
                one, other = before[:, chain.tiers], after[:, chain.tiers]
                changed[:, chain.tiers[0]] = ((one != other) & (one != UNKNOWN) & (other != UNKNOWN)).any(1)
            share = 1 / (len(space.chains) - 1)
            together = _association(later, known, 20.0) * space.across
            changes = _association(changed, (after != UNKNOWN).astype(np.float32), 2.0) * (1 - np.eye(tiers))
            return Potentials.plain(moves, 0.15 * share * together, share * changes)
        whole = (before != UNKNOWN).all(1) & (after != UNKNOWN).all(1)
        states = space.chains[0].states
        index = _find(np.vstack([before[whole], after[whole]]), states).reshape(2, -1)
        counts = np.bincount(index[0] * len(states) + index[1], minlength=len(states) ** 2)
        seen = np.unique(index)
        counts = counts.reshape(len(states), -1)[np.ix_(seen, seen)]
        return Potentials(moves, np.zeros_like(moves), np.zeros((tiers, tiers)), states[seen], counts)

    def transitions(self, chain: Chain) -> Array:
        """(S, S): the score of each move between the states of a chain."""
        scores: Array = chain.member @ self.moves @ chain.member.T
        if len(chain.families) > 1 and self.changes.any():
            differs = chain.differs()
            scores += 0.5 * (np.tensordot(self.changes, differs, 1) * differs).sum(0)
        if not len(self.seen) or len(chain.tiers) < len(self.changes):
            return scores
        counts = np.exp(scores - scores.max(1, keepdims=True))
        counts *= _BACK_OFF / counts.sum(1, keepdims=True)
        index = _find(self.seen, chain.states)
        kept = index >= 0
        counts[np.ix_(index[kept], index[kept])] += self.counts[np.ix_(kept, kept)]
        return np.asarray(np.log(counts / counts.sum(1, keepdims=True)))

    def moved(self, old: Columns, new: Columns, source: Array) -> "Potentials":
        """The potentials for other columns. `source` (L,) gives the old column of each new one, or -1."""
        kept = source >= 0
        pairs, both = np.ix_(source, source), kept[:, None] & kept
        moves = np.where(both, self.moves[pairs], _UNSEEN_MOVE * (1 - np.eye(new.count))) * new.same_tier
        tiers = np.maximum.reduceat(np.where(kept, old.tier_of[source], -1), new.first)
        changes = self.changes[np.ix_(tiers, tiers)] * np.outer(tiers >= 0, tiers >= 0)
        together = self.together[pairs] * both
        if len(tiers) != len(old.sizes) or (tiers < 0).any():
            return Potentials.plain(moves, together, changes)
        label = np.full(old.count, UNKNOWN)
        label[source[kept]] = (np.arange(new.count) - new.first[new.tier_of])[kept]
        seen = np.where(self.seen >= 0, label[old.of(self.seen)], self.seen)[:, tiers]
        return Potentials(moves, together, changes, seen, self.counts)


def _association(events: Array, known: Array, doubt: float) -> Array:
    """The log of how much more often than by chance two events coincide, where both are known."""
    each = events.T @ known
    expected = each * each.T / np.maximum(known.T @ known, 1)
    ratio: Array = np.log((events.T @ events + doubt) / (expected + doubt), dtype=np.float64)
    return ratio


def _find(rows: Array, states: Array) -> Array:
    """The index in `states` of each row, or -1."""
    ranks = np.zeros(len(states) + len(rows), np.int64)
    for column in np.vstack([states, rows]).T + 2:
        ranks = ranks * (column.max() + 1) + column
        ranks = (np.cumsum(np.bincount(ranks) > 0) - 1)[ranks]
    index = np.full(ranks.max() + 1, -1)
    index[ranks[: len(states)]] = np.arange(len(states))
    return index[ranks[len(states) :]]
