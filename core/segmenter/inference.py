"""Structured mean field over the chains of a state space. With one chain it is exact."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.segmenter.chain import Posterior, forward_backward, viterbi
from kinegraph.core.segmenter.potentials import Potentials
from kinegraph.core.segmenter.states import Chain, StateSpace
from kinegraph.core.structure import UNKNOWN

RULE_PENALTY = -6.0
"""What a rule between chains costs a step while iterating. A hard zero would freeze mean field."""
_BARRED = -1e4
_SETTLED = 1e-4
"""The rise of the bound, for each step, at which sweeps stop."""
_MOST_SWEEPS = 12
_FLICKER = 1.0
"""In decoding, a change of state must gain this many expected right steps."""


class Beliefs(NamedTuple):
    """The distribution Q(Y) = Π_k q_k(Y_k)."""

    log_z: float
    """ln Z̃, the lower bound on ln Z. They are equal with one chain."""
    marginals: Array
    """(T, L): the probability of each label."""
    changes: Array
    """(T, K): at the first tier of each chain, the probability that the chain changes."""
    posteriors: list[Posterior]
    """q_k, for each chain."""


def sweeps(
    space: StateSpace,
    potentials: Potentials,
    cues: Array,
    starts: Array | None = None,
    known: Array | None = None,
    uniform: bool = True,
    learning: bool = False,
) -> Iterator[Beliefs]:
    """Q after each sweep over the chains, without end. Each reuses the arrays of the last.

    `cues` (T, L) score the labels, and `known` (T, K), reconciled, are held fixed. Q starts `uniform`, as in the
    paper, or else each chain first sees only those before it. Rules between chains press from the second sweep on,
    since against a uniform Q they would shut out every label that has one. While `learning`, the weights
    stand in for them, and moves are counted.
    """
    chains, dtype = space.chains, cues.dtype
    felt = (potentials.together * space.across).astype(dtype)
    across = felt if learning else felt + dtype.type(RULE_PENALTY) * (space.forbidden & space.across)
    within, coupled = potentials.together * ~space.across, len(chains) > 1
    both = potentials.changes.astype(dtype)
    if known is not None:
        cues = np.where(space.barred(known), dtype.type(_BARRED), cues)
    biases = [0.5 * ((chain.member @ within) * chain.member).sum(1).astype(dtype) for chain in chains]
    own = [cues @ chain.member.T + bias for chain, bias in zip(chains, biases, strict=True)]
    transitions = [potentials.transitions(chain) for chain in chains]
    columns = [np.flatnonzero(chain.member.any(0)) for chain in chains]
    marginals, changes = np.zeros_like(cues), np.zeros((len(cues), len(both)), dtype)
    if uniform and coupled:
        for chain in chains:
            marginals += chain.member.mean(0)
            changes[:, chain.tiers[0]] = 1 - 1 / len(chain.states)
    while True:
        posteriors, bound = [], 0.0
        for chain, scores, moves, held in zip(chains, own, transitions, columns, strict=True):
            if coupled:
                field, switch = marginals @ (felt @ chain.member.T), changes @ both[chain.tiers[0]]
                q = forward_backward(scores + field, moves, switch, starts, learning)
                bound -= _total(field * q.marginals) + float(switch @ q.changes)  # ⟨w̆·ν_k⟩
            else:
                q = forward_backward(scores, moves, None, starts, learning)
            marginals[:, held], changes[:, chain.tiers[0]] = q.marginals @ chain.member[:, held], q.changes
            bound += q.log_z
            posteriors.append(q)
        if coupled:  # ⟨w̆·F̆⟩
            bound += 0.5 * (_total(marginals @ across * marginals) + _total(changes @ both * changes))
        yield Beliefs(bound, marginals, changes, posteriors)
        felt = across


def settle(steps: Iterator[Beliefs]) -> Beliefs:
    """The first Q of `steps` whose bound has stopped rising."""
    beliefs = next(steps)
    for _ in range(_MOST_SWEEPS - 1 if len(beliefs.posteriors) > 1 else 0):
        last, beliefs = beliefs.log_z, next(steps)
        if beliefs.log_z - last < _SETTLED * len(beliefs.marginals):
            break
    return beliefs


def expected_counts(space: StateSpace, beliefs: Beliefs) -> Potentials:
    """The derivative of ln Z̃ by each weight, with a symmetric pair of entries as one weight."""
    columns, marginals, tiers = space.columns, beliefs.marginals, len(space.structure.sizes)
    moves = np.zeros((columns.count, columns.count))
    together = (marginals.T @ marginals * space.across).astype(np.float64)
    changes = (beliefs.changes.T @ beliefs.changes).astype(np.float64)
    for chain, q in zip(space.chains, beliefs.posteriors, strict=True):
        moves += chain.member.T @ q.moves @ chain.member
        if len(chain.tiers) > 1:
            together += chain.member.T * q.marginals.sum(0, dtype=np.float64) @ chain.member
        if len(chain.families) > 1:
            differs = chain.differs().reshape(tiers, -1)
            changes += differs * q.moves.ravel() @ differs.T
    return Potentials.plain(
        moves * columns.same_tier, together * ~columns.same_tier, changes * (1 - np.eye(tiers))
    )


def decode(space: StateSpace, beliefs: Beliefs, starts: Array | None, known: Array | None) -> Array:
    """(T, K): the labels with the most expected right steps, less a cost for each change, within the scheme."""
    labels = np.full(beliefs.changes.shape, UNKNOWN)
    for chain, q in zip(space.chains, beliefs.posteriors, strict=True):
        labels[:, chain.tiers] = chain.states[:, chain.tiers][_steady_path(chain, q, starts)]
    if len(space.chains) > 1 and space.structure.forbidden:
        known = np.full(labels.shape, UNKNOWN) if known is None else known
        broken = ~space.structure.allows(labels)
        alike = np.cumsum(np.r_[False, ((labels[1:] != labels[:-1]) | (known[1:] != known[:-1])).any(1)])
        for first, last in zip(*runs(alike), strict=True):
            if broken[first]:
                labels[first:last] = space.best_allowed(beliefs.marginals[first:last].mean(0), known[first])
    return labels


def _steady_path(chain: Chain, q: Posterior, starts: Array | None) -> Array:
    gains = np.where(q.marginals > 0.2 / max(20, len(chain.states)), q.marginals, -np.inf)
    return viterbi(gains, _FLICKER * (np.eye(len(chain.states)) - 1), None, starts)


def _total(values: Array) -> float:
    return float(values.sum(dtype=np.float64))
