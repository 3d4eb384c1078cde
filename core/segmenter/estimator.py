"""The multi-task CRF on plain arrays, for use without a project."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError
from kinegraph.core.features.motion.steps import bridged
from kinegraph.core.features.motion.windows import RICH, VALUE, Block, Windowed
from kinegraph.core.progress import Progress, silent
from kinegraph.core.segmenter import model
from kinegraph.core.segmenter.examples import Example
from kinegraph.core.structure import ABSENT, UNKNOWN, Structure


class MultiTaskCRF:
    """Labels each step of a sequence on several tiers at once.

    Sequences come in lists. Features are (T, D) with NaN for a blank. Labels are (T, K) integers, or (T,) for
    one tier, with -1 where unknown, and -2 where a child tier does not apply.

    Args:
        structure: The number of labels on each tier, with the hierarchy and rules. By default the tiers are
            free of each other, and have as many labels as `fit` sees.
        method: "default", or "paper" for linear cues, mean field and MAP learning.
        reach: Above 0, each feature is also described by statistics over windows of up to this many steps to
            each side. Use it for raw signals; 30 suits ten steps a second.
        exact: Whether to infer over joint states. By default the paper's method does not, and the default
            method does when they are few.

    Attributes:
        structure_: The structure that was used.
        held_out_: The joint accuracy on steps that were held out in fitting, or None if none could be.
    """

    def __init__(
        self,
        structure: Structure | None = None,
        method: model.Method = "default",
        reach: int = 0,
        exact: bool | None = None,
    ) -> None:
        self.structure, self.method, self.reach, self.exact = structure, method, reach, exact

    def fit(
        self,
        x: Sequence[Array],
        y: Sequence[Array],
        groups: Sequence[object] | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn from whatever is labelled. Sequences with the same value in `groups` are held out together."""
        if self.method not in ("default", "paper"):
            raise KinegraphError(f'The method is "default" or "paper", not {self.method!r}.')
        labels = _checked_labels(x, y, self.structure)
        if not any((one >= 0).any() for one in labels):
            raise KinegraphError("There is no label to learn from.")
        self.structure_ = self.structure or Structure(tuple(map(int, np.vstack(labels).max(0).clip(0) + 1)))
        self.space_ = model.space_for(self.structure_, self.method, self.exact)
        names = list(range(len(x)) if groups is None else groups)
        if len(names) != len(x):
            raise KinegraphError(f"There are {len(x)} sequences and {len(names)} groups.")
        some = np.vstack([one[:: 1 + len(one) // 1000] for one in _checked_features(x, np.shape(x[0])[-1])])
        self.means_ = np.nansum(some, 0) / np.maximum(np.isfinite(some).sum(0), 1)
        numbers = {name: i for i, name in enumerate(dict.fromkeys(names))}
        examples = list(map(Example, self._tables(x), labels, [numbers[name] for name in names]))
        self.trained_, held = model.fit(self.space_, examples, self.method, progress)
        self.held_out_ = joint_accuracy(labels, [one.labels for one in held]) if held else None
        return self

    def predict(self, x: Sequence[Array], known: Sequence[Array] | None = None) -> list[Array]:
        """The labels (T, K) of each sequence, which keep the structure. Those in `known` are held fixed."""
        return [found.labels for found in self._label(x, known)]

    def predict_proba(self, x: Sequence[Array], known: Sequence[Array] | None = None) -> list[list[Array]]:
        """For each sequence and each tier, the calibrated probability (T, labels) of each label."""
        return [self.space_.columns.split(found.probabilities) for found in self._label(x, known)]

    def score(self, x: Sequence[Array], y: Sequence[Array]) -> float:
        """The joint accuracy."""
        predicted = self.predict(x)
        return joint_accuracy(_checked_labels(x, y, self.structure_), predicted)

    def _label(self, x: Sequence[Array], known: Sequence[Array] | None) -> list[model.Labelling]:
        if not hasattr(self, "trained_"):
            raise KinegraphError("Call fit first.")
        known = (
            [np.full((len(one), len(self.structure_.sizes)), UNKNOWN) for one in x]
            if known is None
            else known
        )
        pairs = zip(self._tables(x), _checked_labels(x, known, self.structure_), strict=True)
        return [self.trained_.label(self.space_, table, labels) for table, labels in pairs]

    def _tables(self, x: Sequence[Array]) -> list[Windowed]:
        return [
            Windowed([Block(bridged(one - self.means_), RICH if self.reach else VALUE)], self.reach)
            for one in _checked_features(x, len(self.means_))
        ]


def joint_accuracy(true: Sequence[Array], predicted: Sequence[Array]) -> float:
    """The share of the labelled steps on which every labelled tier is right."""
    wanted, found = np.vstack(true), np.vstack(predicted)
    return float(((wanted == found) | (wanted == UNKNOWN)).all(1)[(wanted >= 0).any(1)].mean())


def _checked_features(x: Sequence[Array], width: int) -> list[Array]:
    found = [np.asarray(one, np.float64) for one in x]
    for i, one in enumerate(found):
        if one.ndim != 2 or not one.size or one.shape[1] != width:
            raise KinegraphError(
                f"Sequence {i} has the shape {one.shape}. Give a list of (steps, {width}) arrays."
            )
        if np.isinf(one).any():
            raise KinegraphError(f"Sequence {i} has an infinite feature. Use NaN for a blank.")
    return found


def _checked_labels(x: Sequence[Array], y: Sequence[Array], structure: Structure | None) -> list[Array]:
    if len(x) != len(y):
        raise KinegraphError(f"There are {len(x)} sequences of features and {len(y)} of labels.")
    found = [one[:, None] if one.ndim == 1 else one for one in map(np.asarray, y)]
    for i, (features, labels) in enumerate(zip(x, found, strict=True)):
        shape = (len(features), len(structure.sizes) if structure else found[0].size // max(len(x[0]), 1))
        if labels.shape != shape or labels.dtype.kind not in "iu":
            raise KinegraphError(f"The labels of sequence {i} must be integers with the shape {shape}.")
        lowest = [ABSENT if structure and tier in structure.parents else UNKNOWN for tier in range(shape[1])]
        if (labels < lowest).any() or (structure and (labels >= structure.sizes).any()):
            raise KinegraphError(f"Sequence {i} has a label that its tier lacks.")
    return [labels.astype(np.int64) for labels in found]
