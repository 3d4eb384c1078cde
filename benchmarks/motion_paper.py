"""The comparison of Shimosaka, Mori and Sato (2007): five ways to tie tiers together, on identical cues.

usage: python benchmarks/motion_paper.py DATA [--sets uw_iom sphere]

The cues are the log probabilities that the default model's first stage gives each label, out of fold on the
training recordings. The four learned CRFs read all of them, with the same prior and number of L-BFGS steps.
Joint accuracy is over the test steps. Times are one core's, to learn and predict, and leave out the cues.
"""

import time
from collections.abc import Callable, Iterator

import numpy as np
from measuring import table
from motion_data import Arrays, arguments, arrays
from threadpoolctl import threadpool_limits

from kinegraph.core.arrays import Array
from kinegraph.core.progress import silent
from kinegraph.core.segmenter import model
from kinegraph.core.segmenter.chain import forward_backward
from kinegraph.core.segmenter.cues import REACH, Stage, fit_cues
from kinegraph.core.segmenter.estimator import joint_accuracy
from kinegraph.core.segmenter.examples import NEAR, Corpus
from kinegraph.core.segmenter.inference import decode, settle, sweeps
from kinegraph.core.segmenter.learning import Batch, Objective, learn
from kinegraph.core.segmenter.potentials import Potentials
from kinegraph.core.segmenter.states import Columns, StateSpace
from kinegraph.core.structure import Structure

PRIORS = (0.02, 3.0)
ITERATIONS = 100
ROUNDS = 6
"""Of loopy belief propagation."""


class Loopy(Objective):
    """A factorial CRF (Sutton, McCallum and Rohanimanesh) under belief propagation, with the Bethe ln Z.

    Messages run along a whole chain at a time, and then across to the other tiers at each step.
    """

    def infer(
        self, potentials: Potentials, scores: Array, starts: Array, known: Array | None
    ) -> tuple[float, Array, Potentials]:
        columns, tiers = self.space.columns, range(len(self.space.chains))
        own = [slice(first, first + size) for first, size in zip(columns.first, columns.sizes, strict=True)]
        scores = scores if known is None else np.where(self.space.barred(known), np.float32(-1e4), scores)
        links = np.exp(potentials.together).astype(np.float32)
        pairs = [(k, m) for k in tiers for m in tiers if k != m]
        heard = {(k, m): np.ones_like(scores[:, own[m]]) for k, m in pairs}
        told, chains, last = {}, {}, np.inf
        for _ in range(ROUNDS):
            for k in tiers:
                field = scores[:, own[k]] + sum(np.log(heard[m, k]) for m in tiers if m != k)
                chains[k] = forward_backward(field, potentials.moves[own[k], own[k]], None, starts, True)
                for m in (m for m in tiers if m != k):
                    told[k, m] = chains[k].marginals / heard[m, k]
                    message = told[k, m] @ links[own[k], own[m]]
                    heard[k, m] = message / message.sum(1, keepdims=True)
            total = sum(q.log_z for q in chains.values())
            if abs(total - last) < 1e-4 * len(scores):
                break
            last = total
        moves, together = np.zeros((2, columns.count, columns.count))
        for k in tiers:
            moves[own[k], own[k]] = chains[k].moves
        for k, m in (pair for pair in pairs if pair[0] < pair[1]):
            link = links[own[k], own[m]]
            norms = (told[k, m] @ link * told[m, k]).sum(1)
            together[own[k], own[m]] = link * (told[k, m].T @ (told[m, k] / norms[:, None]))
            total += np.log(norms).sum(dtype=np.float64)
        marginals = np.hstack([chains[k].marginals for k in tiers])
        return total, marginals, Potentials.plain(moves, together + together.T, 0 * potentials.changes)


def marginals(objective: Objective, *batches: Batch) -> list[Array]:
    weights = learn(objective, ITERATIONS)
    return [objective.infer(weights.potentials, weights.scores(b.x), b.starts, None)[1] for b in batches]


def likeliest(structure: Structure, probabilities: Array) -> Array:
    return np.column_stack([own.argmax(1) for own in Columns(structure.sizes).split(probabilities)])


def one_at_a_time(structure: Structure, train: Batch, test: Batch, cascade: bool = False) -> Array:
    found = []
    for k, size in enumerate(structure.sizes):
        own = train._replace(labels=train.labels[:, [k]])
        said = marginals(Objective(StateSpace(Structure((size,))), [own], *PRIORS), train, test)
        found.append(said[1])
        if cascade:
            train, test = (
                b._replace(x=np.hstack([b.x, 4 * p])) for b, p in zip((train, test), said, strict=True)
            )
    return likeliest(structure, np.hstack(found))


def factorial(structure: Structure, train: Batch, test: Batch) -> Array:
    objective = Loopy(StateSpace(structure, False), [train], *PRIORS)
    objective.limit[:] = np.inf  # the limits are there for mean field
    return likeliest(structure, marginals(objective, test)[0])


def mean_field(structure: Structure, train: Batch, test: Batch) -> Array:
    return likeliest(structure, marginals(Objective(StateSpace(structure, False), [train], *PRIORS), test)[0])


def default(structure: Structure, train: Batch, test: Batch) -> Array:
    space, later = StateSpace(structure), np.setdiff1d(np.arange(len(train.x)), train.starts)
    potentials = Potentials.counted(space, train.labels[later - 1], train.labels[later])
    return decode(
        space, settle(sweeps(space, potentials, model.CUE_WEIGHT * test.x, test.starts)), test.starts, None
    )


METHODS: dict[str, Callable[[Structure, Batch, Batch], Array]] = {
    "the cues alone": lambda structure, train, test: likeliest(structure, test.x),
    "independent CRFs": one_at_a_time,
    "cascaded CRFs": lambda *given: one_at_a_time(*given, cascade=True),
    "factorial CRF, loopy belief propagation": factorial,
    "multi-task CRF, mean field (the paper)": mean_field,
    "the default's chain: joint states, exact": default,
}


def cues_of(data: Arrays) -> tuple[Batch, Batch]:
    columns, corpus = Columns(data.structure.sizes), Corpus(data.train, REACH)
    stage: Stage = fit_cues(corpus, columns, silent, None)[0].stages[0]

    def said(features: Array, judges: slice) -> Array:
        coded = stage.coder(features)
        opinions = np.mean([judge.opinions(coded, columns) for judge in stage.judges[judges]], axis=0)
        return np.log(stage.blend(list(opinions), columns) + np.float32(1e-4))

    near = np.flatnonzero(corpus.distance < NEAR)
    parts = zip(corpus.by_example(near), corpus.features(near), strict=True)
    folds = ((corpus.fold[steps[0]], x[rows]) for (_, steps), (x, rows) in parts)
    train = np.vstack([said(features, slice(fold, fold + 1)) for fold, features in folds])
    test = [said(one.x[np.arange(len(one.x))], slice(corpus.folds)) for one in data.test]
    starts, centre = np.cumsum([0, *map(len, test[:-1])]), train.mean()
    return (
        Batch(train - centre, corpus.labels[near], corpus.starts(near)),
        Batch(np.vstack(test) - centre, np.vstack([one.labels for one in data.test]), starts),
    )


def compare(name: str, data: Arrays) -> Iterator[list[object]]:
    train, test = cues_of(data)
    for title, method in METHODS.items():
        began = time.process_time()
        score = joint_accuracy([test.labels], [method(data.structure, train, test)])
        yield [name, title, f"{100 * score:.1f}", f"{time.process_time() - began:.1f}"]


def main() -> None:
    args = arguments(__doc__, ["uw_iom", "sphere"]).parse_args()
    with threadpool_limits(1):
        table(
            ["set", "method", "joint", "seconds"],
            (row for name in args.sets for row in compare(name, arrays(args.data / name))),
        )


if __name__ == "__main__":
    main()
