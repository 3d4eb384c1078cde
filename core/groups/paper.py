"""The paper's inference: for each activity, belief propagation over actions in turn with the graph program."""

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.groups.potentials import Answer, Potentials
from kinegraph.core.groups.program import relaxed_graph
from kinegraph.core.groups.search import Options, search
from kinegraph.core.progress import Progress, silent

_ROUNDS = 10


def propagate(own: Array, pair: Array, first: Array, second: Array, steps: int = 30) -> Array:
    """The actions (n,) by max-product loopy belief propagation on `own` (n, H) and `pair` (H, H) over the edges."""
    source, target = np.r_[first, second], np.r_[second, first]
    messages, belief = np.zeros((len(source), own.shape[1])), own
    for _ in range(steps if len(source) else 0):
        leaving = belief[source] - np.roll(messages, len(first), axis=0)
        fresh = (leaving[:, :, None] + pair).max(axis=1)
        change = fresh - fresh.max(axis=1, keepdims=True) - messages
        messages += 0.7 * change
        belief = own.copy()
        np.add.at(belief, target, messages)
        if np.abs(change).max() < 1e-4:
            break
    actions: Array = belief.argmax(axis=1)
    return actions


def alternate(potentials: Potentials, wanted: Array | None = None, progress: Progress = silent) -> Options:
    """What `search` finds, by the paper's method. It knows no links, so frames that have some are searched."""
    layout = potentials.layout
    wanted = np.ones(potentials.root.shape, bool) if wanted is None else wanted
    linked = np.bincount(layout.frame[layout.first], potentials.links != 0, len(wanted)) > 0
    options = search(potentials, wanted & linked[:, None]) if linked.any() else Options.blank(potentials)
    for index in np.flatnonzero(~linked):
        frame = potentials.take(np.array([index]))
        rows = slice(*layout.row_starts[index : index + 2])
        pairs = slice(*layout.pair_starts[index : index + 2])
        for y in np.flatnonzero(wanted[index]).tolist():
            progress(index / len(wanted), "Finding who is with whom")
            options.scores[index, y], answer = _ascend(frame, y)
            options.actions[y, rows], options.edges[y, pairs] = answer.actions, answer.edges
    return options


def _ascend(frame: Potentials, y: int) -> tuple[float, Answer]:
    first, second, own = frame.layout.first, frame.layout.second, frame.person + frame.context[y]
    best = Answer(np.array([y]), own.argmax(axis=1), np.zeros(len(first), bool))
    highest, answer = -np.inf, best
    for _ in range(_ROUNDS):
        answer = answer._replace(edges=relaxed_graph(frame.edge_scores(answer), first, second, frame.degree))
        actions = propagate(own, frame.pair[y], first[answer.edges], second[answer.edges])
        moved = answer._replace(actions=actions)
        score, before = frame.score(moved)[0], frame.score(answer)[0]
        if max(score, before) <= highest + 1e-9:
            break
        highest, best = (score, moved) if score > before else (before, answer)
        if score <= before + 1e-9:
            break
        answer = moved
    return float(highest), best
