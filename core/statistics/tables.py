"""Tidy tables of behaviour, for each recording and person.

In each, `predicted` is the share of the row that rests on a model's word, and `accepted` the share that rests on
predictions which the user accepted. Where raters overlap, the project's own user counts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.evaluation.align import slack
from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.filled import filled
from kinegraph.core.project.lane import covering
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project
from kinegraph.core.statistics.together import moments

if TYPE_CHECKING:
    import pandas as pd

_WHO, _BASIS = ("recording", "subject", "person"), ("predicted", "accepted")
COLUMNS = {
    "budgets": (
        *_WHO,
        "tier",
        "label",
        "seconds",
        "share",
        "bouts",
        "mean_bout",
        "median_bout",
        "events",
        *_BASIS,
    ),
    "bouts": (*_WHO, "tier", "label", "start", "end", "seconds", *_BASIS),
    "latencies": (*_WHO, "tier", "label", "latency", "unlabelled_before", *_BASIS),
    "transitions": (*_WHO, "tier", "label", "next_label", "count", "probability", *_BASIS),
    "overlaps": (*_WHO, "tier", "label", "other_tier", "other_label", "seconds", *_BASIS),
    "together": (*_WHO, "other_person", "seconds", "known_seconds", "share", "predicted"),
}
_PIECE = np.dtype([("start", "f8"), ("end", "f8"), ("label", "i8"), ("predicted", "?"), ("accepted", "?")])

Tables = dict[str, "pd.DataFrame"]
Row = tuple[Any, ...]


class Bout(NamedTuple):
    """One label without a break, whoever said so. A point event has no length."""

    label: int
    start: float
    end: float
    seconds: float
    predicted: float
    accepted: float


def statistics(project: Project, predicted: bool = False, progress: Progress = silent) -> Tables:
    """Every table, from the user's labels and, with `predicted`, the model's wherever the user has none."""
    import pandas as pd

    with project.database.reading():
        scheme, recordings = project.scheme(), project.load_all()
    rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    for done, data in enumerate(recordings):
        progress(done / len(recordings), f"Counting {data.name}")
        prediction = project.results.prediction(scheme, data) if predicted else None
        for table, person, row in _rows(scheme, data, prediction):
            name = data.people[person].name if person else ""
            rows[table].append((data.name, data.recording.subject, name, *row))
    return {name: pd.DataFrame(rows[name], columns=list(columns)) for name, columns in COLUMNS.items()}


def write_tables(project: Project, tables: Tables, folder: Path) -> None:
    """A CSV file for each, in a folder that is made if need be."""
    from kinegraph.core.formats.exporting import refuse_precious, write_whole

    files = {folder / f"{name}.csv": as_csv(table) for name, table in tables.items()}
    refuse_precious(project, files)
    write_whole(files.items(), make_folder=True)


def as_csv(table: "pd.DataFrame") -> bytes:
    from kinegraph.core.formats.syntax.sheet import written

    cells = table.round(6).astype(object).where(table.notna(), "")
    return written([list(table.columns), *cells.to_numpy().tolist()])


def _rows(
    scheme: Scheme, data: RecordingData, prediction: Prediction | None
) -> Iterator[tuple[str, int, Row]]:
    pieces: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for segment, confidence in filled(data, prediction, one_rater=True):
        basis = confidence is not None, segment.source == "accepted"
        pieces[segment.person, segment.tier].append((segment.start, segment.end, segment.label, *basis))
    order = [(person, tier) for person in (NOBODY, *data.people) for tier in scheme.tiers]
    lanes = {key: np.array(pieces[key], _PIECE) for key in order if key in pieces}
    for (person, tier), lane in lanes.items():
        bouts = _bouts(lane, slack(data))
        counts: dict[str, Iterable[Row]] = {
            "budgets": _budgets(scheme, tier, bouts),
            "bouts": bouts,
            "latencies": _latencies(data, person, bouts),
            "transitions": _transitions(scheme, bouts, slack(data)),
        }
        for table, rows in counts.items():
            for label, *row in rows:
                yield table, person, (scheme.tiers[tier].name, scheme.labels[label].name, *row)
    for person in (NOBODY, *data.people):
        own = [key for key in lanes if key[0] in (person, NOBODY)]
        for one, other in combinations(sorted(own, key=lambda key: scheme.tiers[key[1]].position), 2):
            if person in (one[0], other[0]):
                yield from (("overlaps", person, row) for row in _overlaps(scheme, lanes[one], lanes[other]))
    yield from _together(data, prediction)


def _bouts(lane: Array, reach: float) -> list[Bout]:
    bouts: list[Bout] = []
    for start, end, label, predicted, accepted in lane[lane["end"] > lane["start"]].tolist():
        if bouts and bouts[-1].label == label and start < bouts[-1].end + reach:
            last = bouts.pop()
            weights = np.array([last.seconds, end - start])
            predicted, accepted = (
                weights @ [(last.predicted, last.accepted), (predicted, accepted)] / weights.sum()
            ).tolist()
            bouts.append(Bout(label, last.start, end, float(weights.sum()), predicted, accepted))
        else:
            bouts.append(Bout(label, start, end, end - start, float(predicted), float(accepted)))
    events = lane[lane["end"] == lane["start"]].tolist()
    return sorted(
        [*bouts, *(Bout(row[2], row[0], row[0], 0.0, 0.0, 0.0) for row in events)], key=lambda b: b.start
    )


def _budgets(scheme: Scheme, tier: int, bouts: list[Bout]) -> Iterator[Row]:
    """A row for every label, used or not. The share is of the time that is labelled on the tier."""
    known = sum(bout.seconds for bout in bouts)
    for label in scheme.labels_of(tier):
        own = np.array([bout[3:] for bout in bouts if bout.label == label.id]).reshape(-1, 3)
        lengths = own[own[:, 0] > 0, 0]
        seconds = float(lengths.sum())
        typical = (lengths.mean(), np.median(lengths)) if seconds else (np.nan, np.nan)
        basis = own[:, 0] @ own[:, 1:] / (seconds or 1)
        share = seconds / known if known else np.nan
        yield label.id, seconds, share, len(lengths), *typical, len(own) - len(lengths), *basis


def _latencies(data: RecordingData, person: int, bouts: list[Bout]) -> Iterator[Row]:
    """From the start of the recording, or from when a person in boxes first appears, to a label's first bout."""
    origin = float(data.tracks[person].spans["start"][0]) if person in data.tracked else data.span[0]
    before, seen = np.zeros(3), set()
    for bout in bouts:
        before += bout.seconds * np.array([1, bout.predicted, bout.accepted])
        if bout.label not in seen:
            seen.add(bout.label)
            latency = max(0.0, bout.start - origin)
            blank = max(0.0, latency - before[0] + bout.seconds)
            yield bout.label, latency, blank if blank > HAIR else 0.0, *(before[1:] / (before[0] or 1))


def _transitions(scheme: Scheme, bouts: list[Bout], reach: float) -> Iterator[Row]:
    """Between bouts that touch. What happened in an unlabelled gap is unknown, so nothing is counted over one."""
    found: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for one, other in pairwise(bout for bout in bouts if bout.seconds):
        if other.start < one.end + reach:
            found[one.label, other.label].append(
                (max(one.predicted, other.predicted), max(one.accepted, other.accepted))
            )
    for (first, second), bases in found.items():
        leaving = sum(len(rows) for (label, _), rows in found.items() if label == first)
        yield first, scheme.labels[second].name, len(bases), len(bases) / leaving, *np.mean(bases, axis=0)


def _overlaps(scheme: Scheme, *lanes: Array) -> Iterator[Row]:
    lanes = tuple(lane[lane["end"] > lane["start"]] for lane in lanes)
    cuts = np.unique(np.concatenate([lane[side] for lane in lanes for side in ("start", "end")]).round(6))
    index = np.array([covering(lane, (cuts[1:] + cuts[:-1]) / 2) for lane in lanes])
    both = (index >= 0).all(axis=0)
    one, other = (lane[rows[both]] for lane, rows in zip(lanes, index, strict=True))
    pairs, which = np.unique(np.c_[one["label"], other["label"]], axis=0, return_inverse=True)
    lengths = np.diff(cuts)[both]
    sums = [np.bincount(which, lengths * share) for share in (1, *(one[n] | other[n] for n in _BASIS))]
    for pair, seconds, predicted, accepted in zip(pairs.tolist(), *sums, strict=True):
        labels = [scheme.labels[label] for label in pair]
        names = [name for label in labels for name in (scheme.tiers[label.tier].name, label.name)]
        yield *names, seconds, predicted / seconds, accepted / seconds


def _together(data: RecordingData, prediction: Prediction | None) -> Iterator[tuple[str, int, Row]]:
    """For each pair, of the time that both are in view and it is known whether they are in one group."""
    sums: dict[tuple[int, int], Array] = defaultdict(lambda: np.zeros(3))
    for moment in moments(data, prediction):
        stated, joined = moment.stated(), moment.joined()
        for pair in stated if moment.edges is None else combinations(moment.people, 2):
            sums[pair] += moment.seconds * np.array([pair in joined, 1, pair not in stated])
    for one, other in combinations(data.people, 2):
        if (pair := (min(one, other), max(one, other))) in sums:
            seconds, known, guessed = sums[pair]
            yield "together", one, (data.people[other].name, seconds, known, seconds / known, guessed / known)
