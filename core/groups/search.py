"""The default inference: the best actions and graph under each activity, by compiled search."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.groups.kernels import components, search_frames
from kinegraph.core.groups.potentials import Answer, Potentials
from kinegraph.core.progress import Progress, silent

_BATCH = 40_000
"""Pairs and people searched between two reports of progress."""


class Options(NamedTuple):
    """The best that each activity can do."""

    scores: Array
    """(frames, Y): max over h and G of f."""
    actions: Array
    """(Y, rows)."""
    edges: Array
    """(Y, pairs)."""

    def answer(self, potentials: Potentials, activity: Array | None = None) -> Answer:
        """The actions and graph under each frame's `activity`, or else under its best."""
        layout, y = potentials.layout, self.scores.argmax(axis=1) if activity is None else activity
        rows, pairs = np.arange(len(layout.frame)), np.arange(len(layout.first))
        return Answer(
            y, self.actions[y[layout.frame], rows], self.edges[y[layout.frame[layout.first]], pairs]
        )

    @classmethod
    def blank(cls, potentials: Potentials) -> "Options":
        size = potentials.root.shape[1]
        actions = np.zeros((size, len(potentials.person)), np.int64)
        return cls(
            np.full(potentials.root.shape, -np.inf), actions, np.zeros((size, len(potentials.links)), bool)
        )


def search(
    potentials: Potentials, wanted: Array | None = None, thorough: bool = True, progress: Progress = silent
) -> Options:
    """Search each frame under each activity, or only where `wanted` (frames, Y) is true."""
    p, options = potentials, Options.blank(potentials)
    wanted = np.ones(p.root.shape, bool) if wanted is None else np.ascontiguousarray(wanted)
    root, person, context, pair, geometry = [
        np.ascontiguousarray(table, float) for table in (p.root, p.person, p.context, p.pair, p.geometry)
    ]
    rows, pairs, links = p.layout.row_starts, p.layout.pair_starts, p.links.astype(np.int8)
    batch = (rows + pairs)[:-1] * p.context.size // (25 * _BATCH)
    bounds = np.r_[0, np.flatnonzero(np.diff(batch)) + 1, len(batch)]
    for first, last in pairwise(bounds):
        progress(first / max(len(batch), 1), "Finding who is with whom")
        frames = rows, pairs, first, last, wanted
        search_frames(
            root, person, context, pair, geometry, links, int(p.degree), thorough, *frames, *options
        )
    return options


def groups(potentials: Potentials, edges: Array) -> Array:
    """(rows,): for each row, the first row of the group that `edges` put it in."""
    layout = potentials.layout
    return components(len(layout.frame), layout.first[edges], layout.second[edges])
