"""The edge table: a row for each of the user's links and each predicted edge, with the span over which it holds."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kinegraph.core.bulk import paced
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.syntax.sheet import written
from kinegraph.core.project.lane import gaps
from kinegraph.core.project.recording import RecordingData


class Tie(NamedTuple):
    one: int
    other: int
    start: float
    end: float
    together: bool
    source: str
    strength: float | None
    """None if it is the user's."""


def ties(outgoing: Outgoing, data: RecordingData) -> list[Tie]:
    """The user's links, and the predicted edges wherever the user has said nothing of their pair. In order of time."""
    found = [Tie(k.one, k.other, k.start, k.end, bool(k.together), k.source, None) for k in data.links]
    said = defaultdict(list)
    for link in data.links:
        said[link.one, link.other].append((link.start, link.end))
    prediction = outgoing.prediction(data)
    for *pair, start, end, strength in prediction.edges.tolist() if prediction else ():
        one, other = sorted(pair)
        found += [
            Tie(one, other, a, b, True, PREDICTED, round(strength, 4))
            for a, b in gaps(said[one, other], start, end)
        ]
    if not outgoing.predicted:
        outgoing.notes.append("It has only your links. --predicted adds the inferred edges.")
    order = {person: place for place, person in enumerate(data.people)}
    turned = [
        tie if order[tie.one] < order[tie.other] else tie._replace(one=tie.other, other=tie.one)
        for tie in found
    ]
    return sorted(turned, key=lambda tie: (tie.start, order[tie.one], order[tie.other]))


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    rows: list[tuple[str | float, ...]] = [
        ("recording", "person", "other", "start", "end", "relation", "source", "strength")
    ]
    for data in outgoing:
        for one, other, start, end, together, source, strength in ties(outgoing, data):
            names = data.name, data.people[one].name, data.people[other].name
            rows.append(
                (
                    *names,
                    start,
                    end,
                    "together" if together else "apart",
                    source,
                    "" if strength is None else strength,
                )
            )
    yield "edges", written(paced(rows, outgoing.pulse), outgoing.delimiter)
