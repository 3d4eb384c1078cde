"""Cues: what the features of a step and its surroundings say of each label, before any chain is run.

The first stage reads the features with trees, a network and a ridge. The second reads the first's opinion
before and after the step. Each stage is fitted once for each fold, and the blends learn from what it says of
the fold that it did not see.
"""

from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.motion.windows import MEAN, VALUE, Block, Windowed
from kinegraph.core.parallel import in_parallel
from kinegraph.core.progress import Progress, part
from kinegraph.core.segmenter import ridge, trees
from kinegraph.core.segmenter.blend import Blend
from kinegraph.core.segmenter.coder import Coder
from kinegraph.core.segmenter.examples import NEAR, Corpus, Lookup, Table
from kinegraph.core.segmenter.network import BATCH, Network
from kinegraph.core.segmenter.states import Columns
from kinegraph.core.structure import UNKNOWN

REACH = 500
"""The steps to each side that the second stage reads."""
_RINGS = (0, 2, 6, 14, 30, 70, 200, REACH)
_CONTEXT = VALUE + [(MEAN, *span) for a, b in pairwise(_RINGS) for span in ((a + 1, b), (-b, -a - 1))]
_FEWEST_SEGMENTS = 40
"""With fewer, the second stage has nothing to learn from."""


class Recipe(NamedTuple):
    """The size of a stage."""

    rows: int
    trees: int
    hidden: int
    batches: int


FIRST = Recipe(rows=48_000, trees=16, hidden=128, batches=600)
SECOND = Recipe(rows=24_000, trees=0, hidden=64, batches=500)
_USUAL = ((0.5, 0.25, 0.7), (0.6, 0.1, 0.4))
"""For each stage, the weights of the network, the ridge, and the trees or the first stage."""
_RIDGE_FOCUS = 0.5
"""The ridge always leans on each tier's own features, so a small cue such as a turn of the head is not drowned."""
_TREE_ROWS = 10_000
_WARM_TREES = 4
"""A warm start replaces this many of the oldest trees of a judge that only scores its fold. One that predicts
grows all anew, or it would be slow to learn the latest edit."""


class Judge(NamedTuple):
    """What one stage learned from some of the folds."""

    network: Network
    ridge: Array
    forest: trees.Forest | None

    def opinions(self, x: Array, columns: Columns) -> list[Array]:
        wide = x.astype(np.float32)
        found = [
            columns.softmax(self.network.scores(wide)),
            columns.softmax(wide @ self.ridge[:-1] + self.ridge[-1]),
        ]
        return [*found, trees.vote(self.forest, x)] if self.forest else found


class Stage(NamedTuple):
    coder: Coder
    judges: list[Judge]
    """One without each fold and then, where folds are too few or lack labels, one that saw all."""
    blend: Blend


class Cues(NamedTuple):
    stages: list[Stage]
    folds: int
    lonely: Array
    """(L,): the labels that lie in one fold, so that nothing held out can speak for them."""

    def __call__(self, x: Table, rows: Array, columns: Columns) -> Array:
        """(rows, L): the probability of each label at consecutive `rows`."""
        found: list[Array] = []
        for stage in self.stages:
            table, wanted = (_context(found[0]), rows - rows[0]) if found else (x, rows)
            judges, parts = stage.judges[self.folds :] or stage.judges, []
            for block in np.array_split(wanted, 1 + len(wanted) // 2048):
                coded = stage.coder(table[block])
                parts.append(np.mean([judge.opinions(coded, columns) for judge in judges], axis=0))
            opinions = [*np.concatenate(parts, axis=1), *found]
            blended, unlearned = stage.blend(opinions, columns), Blend.usual(_USUAL[0], columns)
            if self.lonely.any():
                lonely = (found[0] if found else unlearned(opinions, columns)) * self.lonely
                blended = lonely + (1 - lonely @ columns.same_tier.astype("f4")).clip(0) * blended
            found = [blended]
        return found[0]


def fair_labels(corpus: Corpus, columns: Columns) -> tuple[Array, Array]:
    """The corpus's labels less the lonely ones, which no other fold could teach, and which those are (L,)."""
    index = columns.of(corpus.labels)
    cells = (corpus.fold[:, None] * columns.count + index)[index >= 0]
    counts = np.bincount(cells, minlength=corpus.folds * columns.count).reshape(corpus.folds, -1)
    lonely = counts.max(0) > 0.9 * counts.sum(0)
    return np.where(lonely[index], UNKNOWN, corpus.labels), lonely


def fit_cues(
    corpus: Corpus, columns: Columns, progress: Progress, previous: Cues | None
) -> tuple[Cues, Array]:
    """The cues, and what they say of each step of `corpus` without having seen its fold (steps, L).

    `previous` must have been fitted on the same features, with the same folds.
    """
    fair, lonely = fair_labels(corpus, columns)
    worth = corpus.segments(fair)
    shares = columns.one_hot(corpus.labels[corpus.labelled]).mean(0)
    whole = corpus.folds < 4 or shares @ lonely > 0.002  # whether a judge that saw every fold is needed
    earlier = [*(previous.stages if previous else []), None, None]
    # Away from the labels the first stage is only context for the second, and every sixth step will do.
    steps = np.flatnonzero((corpus.distance < NEAR) | (corpus.keys % 6 == 0))
    first = _Fitting(corpus, columns, FIRST, corpus.features, earlier[0], part(progress, 0, 0.75))
    judges = first.judges(whole, 1 + min(len(example.variants) for example in corpus.examples))
    opinions = first.held_out(judges, steps)
    blend = Blend.fit(opinions, fair[steps], columns, _USUAL[0], worth).topped_up(_USUAL[0])
    stages = [Stage(first.coder, judges, blend)]
    nearest = np.searchsorted((corpus.keys[steps[1:]] + corpus.keys[steps[:-1]]) // 2, corpus.keys)
    held = blend(opinions, columns)[nearest]
    if worth.max() < _FEWEST_SEGMENTS or not _skilful(held, fair, columns, worth):
        return Cues(stages, corpus.folds, lonely), held
    tables = [_context(held[a:b]) for a, b in pairwise(corpus.edges)]

    def context(chosen: Array, variant: int) -> list[tuple[Table, Array]]:
        return [(tables[i], steps - corpus.edges[i]) for i, steps in corpus.by_example(chosen)]

    steps = np.flatnonzero(corpus.distance < NEAR)
    second = _Fitting(corpus, columns, SECOND, context, earlier[1], part(progress, 0.75, 1))
    judges = second.judges(False, 1)
    opinions = [*second.held_out(judges, steps), held[steps]]
    blend = Blend.fit(opinions, fair[steps], columns, _USUAL[1], worth).topped_up((0, 0, 1))
    stages.append(Stage(second.coder, judges, blend))
    held[steps] = blend(opinions, columns)
    return Cues(stages, corpus.folds, lonely), held


def _context(probabilities: Array) -> Windowed:
    return Windowed([Block(probabilities, _CONTEXT, rooted=True)], REACH)


def _skilful(held: Array, labels: Array, columns: Columns, worth: Array) -> bool:
    """Whether the first stage plainly beats guessing. If not, a second could only learn the folds' own quirks."""
    for said, known, count in zip(columns.split(held), labels.T, worth, strict=True):
        rows = np.flatnonzero(known >= 0)
        if len(rows):
            lead = np.mean(said[rows].argmax(1) == known[rows]) - np.bincount(known[rows]).max() / len(rows)
            if lead > 1 / np.sqrt(count):
                return True
    return False


class _Fitting:
    """The fitting of one stage. `features` gives the tables and rows of some steps of the corpus."""

    def __init__(
        self,
        corpus: Corpus,
        columns: Columns,
        recipe: Recipe,
        features: Lookup,
        previous: Stage | None,
        progress: Progress,
    ) -> None:
        self.corpus, self.columns, self.recipe, self.features = corpus, columns, recipe, features
        self.previous, self.progress, self.done = previous, progress, 0.0
        # With few segments many features tell them apart by luck, so lean on those that do it best.
        self.focus = np.interp(np.log(corpus.segments(corpus.labels).max()), np.log([4, 200]), [1, 0])
        self.coder = previous.coder if previous else Coder.fit(corpus.sample(features))

    def pulse(self, share: float = 0.0) -> None:
        self.done += share
        self.progress(min(self.done, 1.0), "Learning the cues")

    def coded(self, part: tuple[Table, Array]) -> Array:
        self.pulse()
        return self.coder(part[0][part[1]])

    def drawn(self, variants: int) -> list[Array]:
        """For each variant, a sample of the labelled steps. In all there are about as many as the recipe's rows."""
        corpus, columns, rng = self.corpus, self.columns, np.random.default_rng(0)
        hot = columns.one_hot(corpus.labels[corpus.labelled])
        wanted = np.tile(hot @ (1 + hot.sum(0)) ** -0.25, variants)  # favours the rarer labels a little
        wanted *= min(self.recipe.rows / wanted.sum(), 1 / wanted.mean())
        drawn = rng.random(len(wanted)) < np.where(len(wanted) <= self.recipe.rows // 4, 1, wanted)
        drawn[np.unique(corpus.fold[corpus.labelled], return_index=True)[1]] = True  # no fold is left empty
        return [corpus.labelled[kept] for kept in drawn.reshape(variants, -1)]

    def judges(self, whole: bool, variants: int) -> list[Judge]:
        """A judge without each fold and then, if `whole`, one with all."""
        corpus, columns, chosen = self.corpus, self.columns, self.drawn(variants)
        parts = [
            part for variant, some in enumerate(chosen) if len(some) for part in self.features(some, variant)
        ]
        x, steps = np.vstack(in_parallel(self.coded, parts)), np.concatenate(chosen)
        labels, fold = corpus.labels[steps], corpus.fold[steps]
        targets = columns.of(labels)
        self.pulse(0.1)
        sums = in_parallel(
            lambda f: ridge.moments(x[fold == f], labels[fold == f], columns), range(corpus.folds)
        )
        count = corpus.folds + whole

        def judge(without: int) -> Judge:
            rows = np.flatnonzero((fold != without) | (corpus.folds == 1))
            seen = [one for f, one in enumerate(sums) if f != without or corpus.folds == 1]
            grams, totals = (reduce(np.add, parts) for parts in zip(*seen, strict=True))
            separation = ridge.separation(grams, totals, columns)
            weights = ridge.solve(
                grams, totals, columns, ridge.emphasis(separation, max(self.focus, _RIDGE_FOCUS))
            )
            emphasis = ridge.emphasis(separation.max(0), self.focus)
            judges = self.previous.judges if self.previous else []
            earlier = judges[without] if without < len(judges) else None
            # A warm start takes its seed from the weights, so that it does not repeat the last one's draws.
            own = np.random.default_rng(earlier.network.bias.view(np.uint32) if earlier else without)
            network = self.network(x, emphasis, targets, rows, earlier, own)
            self.pulse(0.4 / count)
            predicts = without == corpus.folds or not whole
            kept = earlier.forest if earlier and not predicts else None
            forest = self.forest(x, targets, rows, kept, own) if self.recipe.trees else None
            self.pulse(0.3 / count)
            return Judge(network, weights, forest)

        return in_parallel(judge, range(count))

    def network(
        self,
        x: Array,
        emphasis: Array,
        targets: Array,
        rows: Array,
        earlier: Judge | None,
        rng: np.random.Generator,
    ) -> Network:
        steps, rate = int(self.recipe.batches * np.clip(np.sqrt(len(rows) / 8000), 0.25, 1)), 6e-3
        if earlier:
            start, steps, rate = earlier.network, max(20, steps // 12), 2e-3
        else:
            start = Network.random(emphasis, self.recipe.hidden, self.columns.count, rng)
        batches = rng.choice(rows, (steps, BATCH))
        return start.trained(x, emphasis, targets, self.columns, batches, rate, rng, self.pulse)

    def forest(
        self, x: Array, targets: Array, rows: Array, kept: trees.Forest | None, rng: np.random.Generator
    ) -> trees.Forest:
        grown = [trees.without_first(kept, _WARM_TREES)] if kept else []
        for _ in range(_WARM_TREES if grown else self.recipe.trees):
            self.pulse()
            some = rows[rng.random(len(rows)) < _TREE_ROWS / len(rows)]
            grown.append(trees.grow(x, targets, self.columns.tier_of, some, 4, int(rng.integers(1 << 62))))
        return trees.join(grown)

    def held_out(self, judges: list[Judge], steps: Array) -> list[Array]:
        """Each opinion (steps, L) of the judge that did not see the step's fold."""

        def say(fold: int) -> Array:
            own = steps[self.corpus.fold[steps] == fold]
            said = [judges[fold].opinions(self.coded(part), self.columns) for part in self.features(own, 0)]
            self.pulse(0.2 / self.corpus.folds)
            return np.concatenate(said, axis=1)

        said = np.concatenate(in_parallel(say, range(self.corpus.folds)), axis=1)
        found = np.empty_like(said)
        found[:, np.argsort(self.corpus.fold[steps], kind="stable")] = said
        return list(found)
