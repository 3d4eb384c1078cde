"""Labelled sequences, the folds that they are held out in, and the rows that learning needs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from kinegraph.core.arrays import Array, runs

NEAR = 8
"""Chains are run over the steps nearer than this to a label, in training."""
_FEW_STEPS = 12_000
"""Fewer labelled steps than this get six folds, and more get four."""


class Table(Protocol):
    """Features (T, D). An array will do, and so will anything that computes rows on request."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Array, /) -> Array: ...


Lookup = Callable[[Array, int], list[tuple[Table, Array]]]
"""From rising steps of a corpus and the number of a variant, to the tables and rows that describe them."""


class Example(NamedTuple):
    x: Table
    labels: Array
    """(T, K), `UNKNOWN` where no one has said."""
    group: int
    """Examples of one group are held out together."""
    variants: Sequence[Table] = ()
    """Other ways in which the same steps might have looked."""


class Corpus:
    """The steps within `reach` of a label, laid end to end. Learning never looks at the rest."""

    def __init__(self, examples: Sequence[Example], reach: int) -> None:
        self.examples = examples
        marks = [np.flatnonzero((example.labels >= 0).any(1)) for example in examples]
        folds = _folds(marks, [example.group for example in examples])
        rows, distances, nearest = [], [], []
        for example, marked, fold in zip(examples, marks, folds, strict=True):
            steps = np.arange(len(example.labels) if len(marked) else 0)
            closest = np.searchsorted((marked[1:] + marked[:-1]) / 2, steps)
            distance = np.abs(steps - marked[closest])
            rows.append(np.flatnonzero(distance <= reach))
            distances.append(distance[rows[-1]])
            nearest.append(fold[closest[rows[-1]]])
        self.edges = np.cumsum([0, *map(len, rows)])
        self.labels = np.vstack([e.labels[kept] for e, kept in zip(examples, rows, strict=True)])
        self.distance, self.fold = np.concatenate(distances), np.concatenate(nearest)
        """To the nearest labelled step, and the fold of that step."""
        self.keys = np.concatenate([(i << 40) + kept for i, kept in enumerate(rows)])
        """Rising, by one between neighbouring steps."""
        self.labelled = np.flatnonzero(self.distance == 0)
        self.folds = int(self.fold.max()) + 1

    def by_example(self, chosen: Array) -> list[tuple[int, Array]]:
        """The `chosen` steps, which rise, a few thousand of one example at a time."""
        owners = self.keys[chosen] >> 40
        pieces = zip(*runs((owners << 20) + np.arange(len(chosen)) // 4096), strict=True)
        return [(int(owners[first]), chosen[first:last]) for first, last in pieces]

    def features(self, chosen: Array, variant: int = 0) -> list[tuple[Table, Array]]:
        """The `Lookup` of the examples' own features."""
        return [
            ([self.examples[i].x, *self.examples[i].variants][variant], self.keys[steps] % (1 << 40))
            for i, steps in self.by_example(chosen)
        ]

    def sample(self, features: Lookup) -> Array:
        """The features of a few thousand labelled steps."""
        some = self.labelled[:: 1 + len(self.labelled) // 4000]
        return np.vstack([table[rows] for table, rows in features(some, 0)])

    def starts(self, chosen: Array) -> Array:
        """Where, among the `chosen` steps, an unbroken stretch begins."""
        return runs(self.keys[chosen] - np.arange(len(chosen)))[0]

    def moves(self, without: int = -1) -> tuple[Array, Array]:
        """The labels before and after each pair of neighbouring labelled steps, outside the fold `without`."""
        steps = self.labelled[self.fold[self.labelled] != without]
        before = steps[:-1][np.diff(self.keys[steps]) == 1]
        return self.labels[before], self.labels[before + 1]

    def segments(self, labels: Array) -> Array:
        """(K,): the number of runs of one label on each tier of `labels` (steps, K)."""
        begins = labels != np.roll(labels, 1, axis=0)
        begins[self.starts(np.arange(len(labels)))] = True
        counts: Array = (begins & (labels >= 0)).sum(0)
        return counts

    def spread(self, chosen: Array, values: Array, blank: float) -> list[Array]:
        """For each example, (T, ...) with `values` at the `chosen` steps and `blank` elsewhere."""
        found, cuts = [], np.searchsorted(chosen, self.edges)
        for example, first, last in zip(self.examples, cuts, cuts[1:], strict=False):
            found.append(np.full((len(example.labels), *values.shape[1:]), blank, values.dtype))
            found[-1][self.keys[chosen[first:last]] % (1 << 40)] = values[first:last]
        return found


def _folds(marks: list[Array], groups: list[int]) -> list[Array]:
    """The fold of each labelled step: by group or, with one group, by blocks of time. Small edits move none.

    They are dealt in order and not by their labels, as elsewhere, because a warm start needs them to stay put.
    """
    units = [np.full(len(marked), group) for marked, group in zip(marks, groups, strict=True)]
    if len(np.unique(np.concatenate(units))) < 2:
        width = 2 ** int(np.log2(max(1, sum(map(len, marks)) / 8)))
        units = [(i << 40) + marked // width for i, marked in enumerate(marks)]
    distinct = np.unique(np.concatenate(units))
    count = 6 if sum(map(len, marks)) < _FEW_STEPS else 4
    return [np.searchsorted(distinct, unit) % count for unit in units]
