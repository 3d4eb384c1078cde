"""A trained multi-task CRF: how it is fitted by each method, and how it labels a sequence."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Literal, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from kinegraph.core.arrays import Array, runs
from kinegraph.core.parallel import in_parallel
from kinegraph.core.progress import Progress, part, silent
from kinegraph.core.segmenter.blend import Blend
from kinegraph.core.segmenter.coder import Linear
from kinegraph.core.segmenter.cues import REACH, Cues, fair_labels, fit_cues
from kinegraph.core.segmenter.examples import NEAR, Corpus, Example, Table
from kinegraph.core.segmenter.inference import decode, settle, sweeps
from kinegraph.core.segmenter.potentials import Potentials
from kinegraph.core.segmenter.states import Columns, StateSpace
from kinegraph.core.structure import UNKNOWN, Structure

Method = Literal["default", "paper"]

CUE_WEIGHT = np.float32(0.35)
"""Windows overlap, so the cues of one step are far from a whole new observation."""
_NEVER = -30.0
"""The score of a label that is newer than the model, which only the user's word can bring about."""
_CHUNK = 12_000
_MARGIN = REACH + 200
_RIGHT_OR_WRONG = Columns([2])


class Labelling(NamedTuple):
    labels: Array
    """(T, K), with `ABSENT` where a child tier does not apply."""
    probabilities: Array
    """(T, L), calibrated. A child tier's sum to the probability of its parent label."""
    confidence: Array
    """(T,): the probability that every tier is right."""


class Calibration(NamedTuple):
    """A chain is too sure of itself. These blends, learned on held-out steps, make its marginals honest."""

    tiers: Blend
    joint: Blend

    @staticmethod
    def fit(space: StateSpace, found: Labelling, cues: Array, truth: Array, worth: Array) -> "Calibration":
        columns, opinions = space.columns, _opinions(space.columns, found.probabilities, cues)
        tiers = Blend.fit(opinions, truth, columns, (0.35, 0.55), 3 * worth)
        odds = _odds(columns, tiers(opinions, columns), found)
        wrong = np.where((truth != UNKNOWN).all(1), (found.labels != truth).any(1), UNKNOWN)[:, None]
        return Calibration(
            tiers, Blend.fit(odds, wrong, _RIGHT_OR_WRONG, (0.5, 0.4, 0), 3 * worth.max(keepdims=True))
        )

    def __call__(self, space: StateSpace, found: Labelling, cues: Array, known: Array) -> Labelling:
        columns = space.columns
        blended = self.tiers(_opinions(columns, found.probabilities, cues), columns)
        possible = ~space.barred(known) & (columns.one_hot(known) @ space.forbidden == 0)
        probabilities = columns.normalised(blended * possible + 1e-20)
        confidence = self.joint(_odds(columns, probabilities, found), _RIGHT_OR_WRONG)[:, 0]
        for tier in (tier for family in space.structure.families() for tier in family[1:]):
            parent, label = space.structure.parents[tier]
            probabilities[:, columns.tier_of == tier] *= probabilities[:, [columns.first[parent] + label]]
        return Labelling(found.labels, probabilities, np.where((known != UNKNOWN).all(1), 1, confidence))


class Trained(NamedTuple):
    sizes: list[int]
    cues: Cues | Linear
    potentials: Potentials
    calibration: Calibration

    @property
    def method(self) -> Method:
        return "paper" if isinstance(self.cues, Linear) else "default"

    def label(
        self,
        space: StateSpace,
        x: Table,
        known: Array,
        progress: Progress = silent,
        rows: Array | None = None,
        source: Array | None = None,
        asked: Array | None = None,
    ) -> Labelling:
        """Infer the labels around those that are `known` (T, K), in chunks.

        Step t reads row `rows[t]` of `x`. If the scheme has changed since training, `source` (L,) gives the
        column that each of `space` had then, or -1. With `asked` (T,), other steps may be left as in `known`.
        """
        old, new = Columns(self.sizes), space.columns
        rows = np.arange(len(known)) if rows is None else rows
        source = np.arange(old.count) if source is None else source
        potentials, tiers = self.potentials.moved(old, new, source), self.calibration.tiers
        calibration = self.calibration._replace(tiers=Blend(tiers.weights[:, source], tiers.bias[source]))
        learned = (source >= 0) @ new.same_tier
        known = space.reconciled(known)
        settled = (known != UNKNOWN).all(1)  # where the user has said it all, there is nothing to infer
        answer = Labelling(known.copy(), new.one_hot(known), settled.astype(np.float32))
        steps = np.flatnonzero(~settled if asked is None else ~settled & asked)
        chunks = [
            (steps[begin], steps[end - 1] + 1) for begin, end in zip(*runs(steps // _CHUNK), strict=True)
        ]

        def infer(index: int) -> None:
            progress(index / len(chunks), "Predicting")
            first, last = chunks[index]
            span = slice(max(0, first - _MARGIN), last + _MARGIN)
            wanted = np.arange(rows[span][0], rows[span][-1] + 1)
            scores = _scores(self.cues, x, wanted, old)[rows[span] - wanted[0]]
            scores = np.where(source >= 0, scores[:, source], learned * (scores.min() + np.float32(_NEVER)))
            found = _infer(space, potentials, scores, None, known[span], self.method == "paper")
            for whole, piece in zip(answer, calibration(space, found, scores, known[span]), strict=True):
                whole[first:last] = piece[first - span.start : last - span.start]

        with threadpool_limits(1) if len(chunks) > 1 else nullcontext():
            in_parallel(infer, range(len(chunks)))
        return answer


def space_for(structure: Structure, method: Method, exact: bool | None = None) -> StateSpace:
    """The chains that a method runs, unless `exact` says otherwise."""
    return StateSpace(structure, False if exact is None and method == "paper" else exact)


def fit(
    space: StateSpace,
    examples: Sequence[Example],
    method: Method = "default",
    progress: Progress = silent,
    previous: Trained | None = None,
) -> tuple[Trained, list[Labelling]]:
    """A model, and what it said of each example's labelled steps while their fold was held out.

    The list is empty if most labels lie in one fold each. `previous` is a warm start, and must have had the same
    features, labels and folds, but for small edits.
    """
    examples = [example._replace(labels=space.reconciled(example.labels)) for example in examples]
    corpus, columns = Corpus(examples, REACH), space.columns
    near = np.flatnonzero(corpus.distance < NEAR)
    cues: Cues | Linear
    with threadpool_limits(1):
        if method == "paper":
            from kinegraph.core.segmenter.paper import fit_paper  # its optimiser is slow to import

            cues, potentials, scores = fit_paper(space, corpus, near, part(progress, 0, 0.9))
        else:
            earlier = previous.cues if previous and isinstance(previous.cues, Cues) else None
            cues, scores = fit_cues(corpus, columns, part(progress, 0, 0.9), earlier)
            scores = _weighed(scores[near])
            potentials = in_parallel(
                lambda f: Potentials.counted(space, *corpus.moves(f)), range(corpus.folds + 1)
            )
        found = _held_out(space, corpus, near, potentials, scores, method == "paper", part(progress, 0.9, 1))
        progress(1, "Calibrating")
        fair = fair_labels(corpus, columns)[0]
        calibration = Calibration.fit(space, found, scores, fair[near], corpus.segments(fair))
        progress(1, "Calibrating")
        kept = corpus.distance[near] == 0
        found = Labelling(*(array[kept] for array in found))
        found = calibration(space, found, scores[kept], np.full_like(found.labels, UNKNOWN))
    spread = [corpus.spread(corpus.labelled, *pair) for pair in zip(found, (UNKNOWN, 0, 0), strict=True)]
    held_out = list(map(Labelling, *spread)) if (fair >= 0).sum() > (corpus.labels >= 0).sum() / 2 else []
    return Trained(list(space.structure.sizes), cues, potentials[-1], calibration), held_out


def _held_out(
    space: StateSpace,
    corpus: Corpus,
    near: Array,
    potentials: list[Potentials],
    scores: Array,
    paper: bool,
    progress: Progress,
) -> Labelling:
    """The `near` steps, each fold under the potentials that did not see it."""
    owns = [np.flatnonzero(corpus.fold[near] == fold) for fold in range(corpus.folds)]
    tasks = [(f, rows) for f, own in enumerate(owns) for rows in np.array_split(own, 1 + len(own) // _CHUNK)]

    def infer(index: int) -> Labelling:
        progress(index / len(tasks), "Checking on held-out labels")
        fold, rows = tasks[index]
        return _infer(space, potentials[fold], scores[rows], corpus.starts(near[rows]), None, paper)

    order = np.argsort(np.concatenate(owns))
    return Labelling(
        *(np.concatenate(a)[order] for a in zip(*in_parallel(infer, range(len(tasks))), strict=True))
    )


def _scores(cues: Cues | Linear, x: Table, rows: Array, columns: Columns) -> Array:
    return _weighed(cues(x, rows, columns)) if isinstance(cues, Cues) else cues(x[rows])


def _weighed(probabilities: Array) -> Array:
    scores: Array = CUE_WEIGHT * np.log(probabilities + np.float32(1e-4))
    return scores


def _infer(
    space: StateSpace,
    potentials: Potentials,
    scores: Array,
    starts: Array | None,
    known: Array | None,
    paper: bool,
) -> Labelling:
    """A labelling whose probabilities are still the chains' raw marginals."""
    if not paper and space.structure.parents:
        # Doubt between a child's labels is no evidence against its parent.
        scores = scores.copy()
        for own in (space.columns.split(scores)[tier] for tier in space.structure.parents):
            own -= own.max(1, keepdims=True)
    beliefs = settle(sweeps(space, potentials, scores, starts, known, uniform=paper))
    return Labelling(
        decode(space, beliefs, starts, known), beliefs.marginals, np.zeros(len(scores), np.float32)
    )


def _opinions(columns: Columns, marginals: Array, scores: Array) -> list[Array]:
    return [columns.normalised(marginals + np.float32(1e-9)), columns.softmax(scores / CUE_WEIGHT)]


def _odds(columns: Columns, probabilities: Array, found: Labelling) -> list[Array]:
    """Three opinions (T, 2) on whether every tier is right: the tiers err apart, err together, or as the chain says."""
    index = columns.of(found.labels)
    each, raw = (
        np.where(index >= 0, np.take_along_axis(p, index, 1), 1) for p in (probabilities, found.probabilities)
    )
    return [np.column_stack([p, 1 - p]).clip(0) for p in (each.prod(1), each.min(1), raw.min(1))]
