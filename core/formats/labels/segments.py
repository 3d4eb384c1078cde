"""The segments table: a row a segment."""

from collections.abc import Iterator
from typing import cast, get_args

from kinegraph.core.bulk import paced
from kinegraph.core.formats.contents import DEFAULT_TIER, Contents, Span
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.sheet import Sheet, written
from kinegraph.core.project import records

_NEEDED = ("start", "end", "label")
_COLUMNS = ("recording", "tier", *_NEEDED, "person", "source", "confidence", "rater", "recipient", "note")
_SOURCES = get_args(records.Source)


def recognises(source: Source) -> bool:
    return Sheet.of(source).header(*_NEEDED) is not None


def read(source: Source, options: ImportOptions) -> Contents:
    table = Sheet.of(source).columns(*_NEEDED)
    tiers = table.text("tier", needed=True) if "tier" in table.typed else [DEFAULT_TIER] * len(table.lines)
    sources = [name.lower() for name in table.text("source")]
    spans = map(
        Span,
        tiers,
        table.text("label"),
        table.seconds("start").tolist(),
        table.seconds("end").tolist(),
        table.text("recording", needed="recording" in table.typed),
        table.text("person"),
        table.text("rater"),
        table.text("note", strip=False),
        table.text("recipient"),
        [cast(records.Source, name if name in _SOURCES else "imported") for name in sources],
        table.lines,
    )
    own = [span for span, name in zip(spans, sources, strict=True) if name != PREDICTED]
    contents = Contents(
        spans=[span for span in own if span.label], notes=table.sheet.notes + table.unread(_COLUMNS)
    )
    if guessed := len(sources) - len(own):
        contents.notes.append(f"{guessed:,} predicted rows were left out")
    if blank := [span.line for span in own if not span.label]:
        contents.notes.append(
            f"{len(blank):,} rows have no label and were left out, the first on line {blank[0]}"
        )
    return contents


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    rows: list[tuple[str | float, ...]] = [_COLUMNS]
    for data in outgoing:
        for span, confidence in paced(outgoing.spans(data), outgoing.pulse):
            source = span.source if confidence is None else PREDICTED
            sureness = "" if confidence is None else round(confidence, 4)
            first = (data.name, span.tier, span.start, span.end, span.label)
            rows.append((*first, span.person, source, sureness, span.rater, span.recipient, span.note))
    outgoing.left_out("boxes", "links")
    yield "segments", written(paced(rows, outgoing.pulse), outgoing.delimiter)
