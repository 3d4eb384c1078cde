"""The order in which to ask about unlabelled stretches, so that each answer teaches most.

A stretch is worth its doubt, and more if its labels are rare. An answer also settles the stretches that are like
it, as far as nothing else has. So the queue greedily takes the stretch that settles most worth.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats.media import MissingMedia
from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.review.item import Item
from kinegraph.core.review.stretches import STRETCH, Stretches, cut

_POOL = 2500
"""The most stretches that are compared with each other."""
_DOUBT, _RARITY, _CROWD = 1.5, 0.25, 0.5
"""The powers of a stretch's doubt, of its labels' rarity and of its number of people, in its worth."""
_TREND, _PLACE = 1.5, 0.3
"""How much the change from neighbouring stretches, and being elsewhere, count in the distance between two."""
_NEIGHBOURS = 3
"""A stretch loses worth for each of this many nearest seen ones that the user skipped."""
_LENGTH = 500


def doubts(
    scheme: Scheme,
    recordings: Sequence[RecordingData],
    prediction: Callable[[RecordingData], Prediction],
    skipped: Iterable[Item] = (),
    progress: Progress = silent,
) -> Iterator[Item]:
    """Unlabelled stretches, the most instructive first, each on the footing that those before it get answers.

    What was `skipped` is left out, and what is like it comes later. A recording whose files are missing is
    passed over until nothing else is left.
    """
    parts: list[Stretches] = []
    missing = None
    for done, data in enumerate(recordings):
        progress(done / len(recordings), "Choosing what to review")
        try:
            parts += cut(scheme, data, prediction(data))
        except MissingMedia as error:
            missing = error
    rows = np.concatenate([np.zeros(0, STRETCH), *(part.rows for part in parts)])
    passed = np.zeros(len(rows), bool)
    for item in skipped:
        overlap = (rows["start"] < item.end - HAIR) & (rows["end"] > item.start + HAIR)
        passed |= (rows["recording"] == item.recording) & overlap
    waiting = (rows["open"] > 0.5) & ~passed
    if not waiting.any():
        if missing:
            raise missing
        return
    labels, answered = np.vstack([part.labels for part in parts]), (rows["open"] <= 0.5) & (rows["crowd"] > 0)
    worth = (rows["doubt"] + 0.01) ** _DOUBT * _rarity(labels, answered) * rows["crowd"] ** _CROWD
    rng = np.random.default_rng(0)
    pool = _sample(np.flatnonzero(waiting), worth, rng)
    seen = _sample(np.flatnonzero(answered | passed), np.ones(len(rows)), rng)
    points = np.hstack([_standardised(parts), np.sqrt(labels / labels.sum(axis=1).max().clip(1))])
    among, before = (_distances(rows[pool], points[pool], rows[s], points[s]) for s in (pool, seen))
    worth = worth[pool] ** (1 if len(pool) == waiting.sum() else 0.5)  # a sample already favours the worthy
    if len(seen) > _NEIGHBOURS:
        nearest = np.argpartition(before, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        worth = worth * (1 - 0.9 * (~answered[seen])[nearest].mean(axis=1))
    width = float(np.median(before.min(axis=1) if len(seen) else among)) / 2 + 1e-6
    alike, settled = np.exp(-among / width), np.exp(-before / width).max(axis=1, initial=0)
    for row in rows[pool[_greedy(alike, settled, worth)]]:
        recording, person, tier, start, end, doubt, *_ = row.tolist()
        yield Item(recording, person, tier, start, end, 1 - doubt)


def _greedy(alike: Array, settled: Array, worth: Array) -> Array:
    """The first `_LENGTH` stretches in turn. Gains only fall, so an old one is a bound that seldom needs renewing."""
    gains, order = (alike - settled).clip(0) @ worth, list[int]()
    while len(order) < min(_LENGTH, len(worth)):
        best = int(gains.argmax())
        gains[best] = (alike[best] - settled).clip(0) @ worth
        if gains[best] >= gains.max():
            order.append(best)
            gains[best], settled = -1, np.maximum(settled, alike[best])
    return np.array(order, int)


def _rarity(labels: Array, answered: Array) -> Array:
    """(N,): higher for a stretch whose labels the user has seldom given."""
    weights = (1 + labels[answered].sum(axis=0)) ** -_RARITY
    found: Array = (labels @ weights + 1e-6 * weights.max(initial=1e-6)) / (labels.sum(axis=1) + 1e-6)
    return found


def _sample(indices: Array, weights: Array, rng: np.random.Generator) -> Array:
    """At most `_POOL` of `indices`, the weightier more likely."""
    keys = rng.exponential(size=len(indices)) / weights[indices].clip(1e-12)
    return np.sort(indices[np.argsort(keys)[:_POOL]])


def _standardised(parts: Sequence[Stretches]) -> Array:
    """(N, looks), of about unit length. A look that a stretch lacks is taken to be the usual."""
    columns = []
    for name in dict.fromkeys(name for part in parts for name in part.looks):
        values = np.concatenate([part.looks.get(name, np.full(len(part.rows), np.nan)) for part in parts])
        known = values[np.isfinite(values)]
        if len(known) and known.std() > 0:
            columns.append(np.nan_to_num((values - known.mean()) / known.std()).clip(-4, 4))
            columns.append(_TREND * np.gradient(columns[-1]))
    table = np.array(columns, np.float32).reshape(len(columns), sum(len(part.rows) for part in parts))
    return table.T / np.float32(max(len(columns), 1) ** 0.5)


def _distances(rows: Array, points: Array, other_rows: Array, others: Array) -> Array:
    """Squared, between two sets of stretches. Those close in one recording are nearer than they look."""
    squares = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T
    lengths = (rows["end"] - rows["start"])[:, None]
    apart = (np.abs(rows["start"][:, None] - other_rows["start"]) / (20 * lengths)).clip(0, 0.5)
    apart = np.where(rows["recording"][:, None] == other_rows["recording"], apart, 1)
    found: Array = (squares.clip(0) + _PLACE * apart).astype(np.float32)
    return found
