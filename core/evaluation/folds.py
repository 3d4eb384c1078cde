"""Which labels are held out together, and snapshots that have only the others."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from kinegraph.core.evaluation.align import truth_of
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import gaps, union
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, Link, Segment, new_id
from kinegraph.core.project.scheme import Scheme

Span = tuple[float, float]
Unit = Literal["subjects", "recordings", "blocks of time"]
ALWAYS: Span = (-np.inf, np.inf)
FOLDS = 5
_MOST = 0.75
"""The share of the labels beyond which a subject or a recording is not held out whole."""
_PIECES = 64
_GUARD = 0.05
"""Training also loses this share of a block on each side of it, because neighbouring frames look alike."""


class Fold(NamedTuple):
    scored: dict[int, list[Span]]
    """By recording, the labels that are held out and scored."""
    unseen: dict[int, list[Span]]
    """By recording, the labels that training does not get."""


def annotations(scheme: Scheme, data: RecordingData) -> list[Segment | Link]:
    """What a model learns to say: the links, and the segments of tiers that are not given."""
    lanes = [lane for key, lane in data.lanes.items() if not scheme.tiers[key.tier].given]
    return [*(segment for lane in lanes for segment in lane.segments), *data.links]


def within(scheme: Scheme, data: RecordingData, spans: Iterable[Span]) -> RecordingData:
    """A snapshot whose labels and links are cut down to `spans`. Given tiers are inputs, and stay whole."""
    kept = np.array(union(spans)).reshape(-1, 2)
    whole = annotations(scheme, data)
    pieces = [
        one._replace(id=new_id(), start=max(start, one.start), end=min(end, one.end))
        for one in whole
        for start, end in kept[
            kept[:, 1].searchsorted(one.start + HAIR) : kept[:, 0].searchsorted(one.end - HAIR)
        ].tolist()
    ]
    return data.after(Edit("", tuple(whole), tuple(pieces)))


def labelled_spans(scheme: Scheme, data: RecordingData) -> list[Span]:
    """Where there is any label or link, in order."""
    return union((one.start, one.end) for one in annotations(scheme, data))


def labelled_seconds(scheme: Scheme, recordings: Iterable[RecordingData]) -> float:
    return sum(end - start for data in recordings for start, end in labelled_spans(scheme, data))


class Source(NamedTuple):
    """What is held out whole: a subject, or else a recording."""

    is_subject: bool
    name: str


EVERYTHING = Source(False, "")


def _taught(scheme: Scheme, data: RecordingData) -> float:
    """Seconds of labels and links, over all lanes, that can be scored."""
    return sum(one.end - one.start for one in annotations(scheme, data) if one.source != "accepted")


def sources(scheme: Scheme, labelled: Iterable[RecordingData]) -> Callable[[RecordingData], Source]:
    """Gives a recording's source: its subject, or else itself, or else `EVERYTHING`, which calls for blocks of time.

    A kind of source is passed over if one of them has most of the labels. A model that lacked it would learn from
    next to nothing, and its score would say nothing of the real one.
    Evaluation and both models hold out by this. Each deals the sources into folds in its own way.
    """

    def subject(data: RecordingData) -> Source:
        return Source(bool(data.recording.subject), data.recording.subject or data.name)

    def recording(data: RecordingData) -> Source:
        return Source(False, data.name)

    taught = {data: _taught(scheme, data) for data in labelled}
    for source in (subject, recording):
        seconds: dict[Source, float] = defaultdict(float)
        for data, length in taught.items():
            seconds[source(data)] += length
        if max(seconds.values(), default=0) <= _MOST * sum(seconds.values()):
            return source
    return lambda data: EVERYTHING


def within_one(scheme: Scheme, labelled: Sequence[RecordingData]) -> bool:
    """Whether only blocks of time can be held out."""
    return EVERYTHING in map(sources(scheme, labelled), labelled)


def plan(scheme: Scheme, recordings: Sequence[RecordingData], count: int = FOLDS) -> tuple[Unit, list[Fold]]:
    """At most `count` folds of whole sources, or else of blocks of the recording that has most of the labels."""
    true = [data for data in recordings if _taught(scheme, data)]
    if not true:
        return "blocks of time", []
    source = sources(scheme, true)
    if source(true[0]) == EVERYTHING:
        return "blocks of time", _blocks(scheme, max(true, key=partial(_taught, scheme)), count)
    seconds: dict[Source, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for data in true:
        lengths = seconds[source(data)]
        for one in annotations(scheme, data):
            lengths[scheme.title(one.label) if isinstance(one, Segment) else ""] += one.end - one.start

    def commonest(one: Source) -> str:
        return max(seconds[one], key=lambda title: (bool(title), seconds[one][title]))

    ordered = sorted(seconds, key=commonest)  # dealing them out in this order keeps the folds alike
    place = {one: index % count for index, one in enumerate(ordered)}
    held = [
        {data.id: [ALWAYS] for data in recordings if place.get(source(data)) == fold}
        for fold in range(min(count, len(ordered)))
    ]
    unit: Unit = "subjects" if any(one.is_subject for one in ordered) else "recordings"
    return unit, [Fold(spans, spans) for spans in held]


def halves(folds: Sequence[Fold]) -> list[Fold]:
    """The even folds as one, and the odd ones as another. That parts neighbours, which are the most alike."""
    found = [Fold({}, {}), Fold({}, {})]
    for index, fold in enumerate(folds):
        for ours, theirs in zip(found[index % 2], fold, strict=True):
            for recording, spans in theirs.items():
                ours.setdefault(recording, []).extend(spans)
    return found


def _blocks(scheme: Scheme, data: RecordingData, count: int) -> list[Fold]:
    """Unbroken blocks of whole frames, with equal shares of the labelled time."""
    spans = np.array(labelled_spans(scheme, truth_of(data)))
    lengths = np.diff(spans)[:, 0]
    reached = np.cumsum(lengths)
    cuts = np.interp(
        np.linspace(0, reached[-1], count + 1), np.c_[reached - lengths, reached].flat, spans.flat
    )
    edges = sorted({data.time_of(data.frame_at(cut)) for cut in cuts[:-1]} | {float(cuts[-1])})
    guard = _GUARD * reached[-1] / count
    folds = [Fold({data.id: [(a, b)]}, {data.id: [(a - guard, b + guard)]}) for a, b in pairwise(edges)]
    return folds if len(folds) > 1 else []


def training(scheme: Scheme, recordings: Sequence[RecordingData], fold: Fold) -> list[RecordingData]:
    """The recordings as the fold's model may see them."""
    return [
        within(scheme, data, gaps(fold.unseen[data.id], *ALWAYS)) if data.id in fold.unseen else data
        for data in recordings
        if fold.unseen.get(data.id) != [ALWAYS]
    ]


def truths(scheme: Scheme, recordings: Sequence[RecordingData], fold: Fold) -> list[RecordingData]:
    """The recordings that the fold scores, with only the labels that it scores."""
    return [
        data if spans == [ALWAYS] else within(scheme, data, spans)
        for data in recordings
        if (spans := fold.scored.get(data.id))
    ]


def thinned(scheme: Scheme, recordings: Sequence[RecordingData], seconds: float) -> Sequence[RecordingData]:
    """With about so much labelled time: some recordings whole, and pieces of one. A larger amount holds a smaller."""
    total = labelled_seconds(scheme, recordings)
    if seconds >= total:
        return recordings
    rng, spans = np.random.default_rng(0), [labelled_spans(scheme, data) for data in recordings]
    left, found = seconds, list(recordings)
    for index in rng.permutation(len(recordings)):
        pieces = [
            piece
            for start, end in spans[index]
            for piece in pairwise(np.linspace(start, end, 2 + int(_PIECES * (end - start) / total)).tolist())
        ]
        kept = []
        for start, end in (pieces[i] for i in rng.permutation(len(pieces))):
            if left > HAIR:
                kept.append((start, end))
                left -= end - start
        found[index] = within(scheme, recordings[index], kept)
    return found
