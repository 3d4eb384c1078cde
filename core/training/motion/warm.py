"""When a motion model may serve as a warm start for the next."""

import hashlib
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.segmenter.examples import Corpus, Example
from kinegraph.core.structure import UNKNOWN

_MOST_DRIFT = 0.15
"""The share of the labels that may change between fresh fits."""
_ROUND = 0.01
"""Each warm start counts as at least this much change, so that a fresh fit comes before they overfit."""


class Lineage(NamedTuple):
    """What a model learned from."""

    inputs: str
    """A hash of all but the labels."""
    keys: Array
    """(N,): each labelled step."""
    folds: Array
    labels: Array
    """(N, K)"""
    drift: float

    @staticmethod
    def of(inputs: object, labels: list[Array], groups: list[int]) -> "Lineage":
        corpus = Corpus([Example(one, one, group) for one, group in zip(labels, groups, strict=True)], 0)
        digest = hashlib.sha256(repr((inputs, groups, corpus.folds)).encode()).hexdigest()
        return Lineage(digest, corpus.keys, corpus.fold.astype(np.int8), corpus.labels.astype(np.int16), 0.0)

    def continued(self, later: "Lineage") -> "Lineage | None":
        """`later` as the heir of this, or None if it needs a fresh fit.

        It does if a step has changed its fold, because the held-out score would then leak, or if a label is
        used for the first time or no longer.
        """
        if self.inputs != later.inputs:
            return None
        _, ours, theirs = np.intersect1d(self.keys, later.keys, assume_unique=True, return_indices=True)
        same = int((self.labels[ours] == later.labels[theirs]).all(1).sum())
        drift = self.drift + max(_ROUND, 1 - same / (len(self.keys) + len(later.keys) - len(ours)))
        moved = (self.folds[ours] != later.folds[theirs]).any()
        return (
            None
            if drift > _MOST_DRIFT or moved or self._used() != later._used()
            else later._replace(drift=drift)
        )

    def _used(self) -> list[set[int]]:
        return [set(np.unique(tier).tolist()) - {UNKNOWN} for tier in self.labels.T]
