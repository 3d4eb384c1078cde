"""The paper's method on a corpus: linear cues, learned together with the potentials."""

from functools import partial

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.parallel import side_by_side
from kinegraph.core.progress import Progress
from kinegraph.core.segmenter.coder import UNIT, Coder, Linear
from kinegraph.core.segmenter.examples import Corpus
from kinegraph.core.segmenter.learning import Batch, Objective, Weights, learn
from kinegraph.core.segmenter.potentials import Potentials
from kinegraph.core.segmenter.states import StateSpace

_CUE_PRIOR = 0.45
"""The spread that the Gaussian prior gives to a label's score, however many features share it."""
_ORDER_PRIOR = 3.0
_ITERATIONS = 60
_BATCH = 12_000


def fit_paper(
    space: StateSpace, corpus: Corpus, near: Array, progress: Progress
) -> tuple[Linear, list[Potentials], Array]:
    """The cues, the potentials without each fold and then with all, and held-out scores for the `near` steps."""
    coder = Coder.fit(corpus.sample(corpus.features))
    batches: list[tuple[int, Array, Batch]] = []
    for fold in range(corpus.folds):
        own = near[corpus.fold[near] == fold]
        for steps in np.array_split(own, 1 + len(own) // _BATCH):
            progress(0, "Learning the weights")
            x = np.vstack([coder(table[rows]) for table, rows in corpus.features(steps)]) / np.float32(UNIT)
            batches.append((fold, steps, Batch(x, corpus.labels[steps], corpus.starts(steps))))

    def without(fold: int, report: Progress) -> Weights:
        kept = [batch for own, _, batch in batches if own != fold or corpus.folds == 1]
        return learn(
            Objective(space, kept, _CUE_PRIOR / np.sqrt(len(coder.order)), _ORDER_PRIOR), _ITERATIONS, report
        )

    weights = side_by_side([partial(without, fold) for fold in range(corpus.folds + 1)], progress)
    scores = np.zeros((len(near), space.columns.count), np.float32)
    for fold, steps, batch in batches:
        scores[np.searchsorted(near, steps)] = weights[fold].scores(batch.x)
    linear = Linear(coder, (weights[-1].cues / UNIT).astype(np.float32), weights[-1].bias.astype(np.float32))
    return linear, [one.potentials for one in weights], scores
