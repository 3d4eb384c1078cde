"""BORIS: aggregated events, with a row for each, and tabular events, with rows that start and stop them."""

from collections.abc import Iterator

import numpy as np

from kinegraph.core.bulk import paced
from kinegraph.core.formats.contents import Contents, Span
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.sheet import Columns, Sheet, key, written

_AGGREGATED, _TABULAR = ("behavior", "start", "stop"), ("behavior", "time")
_NO_SUBJECT, _NO_CATEGORY = "No focal subject", "Not defined"
_COLUMNS = (
    *("Observation id", "Media file", "Subject", "Behavior", "Behavioral category", "Behavior type"),
    *(
        "Start (s)",
        "Stop (s)",
        "Duration (s)",
        "Comment start",
        "Comment stop",
        "Source",
        "Rater",
        "Recipient",
    ),
)


def recognises(source: Source) -> bool:
    sheet = Sheet.of(source)
    return any(
        sheet.header(*names) for names in (_AGGREGATED, (*_TABULAR, "status"), (*_TABULAR, "behavior_type"))
    )


def read(source: Source, options: ImportOptions) -> Contents:
    sheet = Sheet.of(source)
    aggregated = sheet.header(*_AGGREGATED) is not None
    table = sheet.columns(*(_AGGREGATED if aggregated else _TABULAR))
    preamble = {
        key(row.cells[0]): row.cells[1].strip()
        for row in sheet.head
        if row.line < table.header_line and len(row.cells) > 1
    }
    starts = table.seconds("start" if aggregated else "time").tolist()
    modifiers = [
        ["" if cell == "None" else cell for cell in table.text(name)]
        for name in table.typed
        if name.startswith("modifier")
    ]
    remarks = modifiers + [
        table.text(name, strip=False) for name in table.typed if name.startswith("comment")
    ]
    notes = ["; ".join(filter(None, row)) for row in zip(*remarks, strict=True)]
    spans = list(
        map(
            Span,
            ["" if name == _NO_CATEGORY else name for name in table.text("behavioral_category")],
            table.text("behavior", needed=True),
            starts,
            table.seconds("stop", blank=starts).tolist() if aggregated else starts,
            [name or preamble.get("observation_id", "") for name in table.text("observation_id")],
            ["" if name == _NO_SUBJECT else name for name in table.text("subject")],
            table.text("rater"),
            notes or [""] * len(starts),
            table.text("recipient"),
            ["imported"] * len(starts),
            table.lines,
        )
    )
    contents = Contents(may_overlap=True, blank_is_someone=True, precision=0.00051, notes=list(sheet.notes))
    media = table.text(next((name for name in table.typed if name.startswith("media_file")), ""))
    earliest_first = np.argsort(starts, kind="stable").tolist()
    for recording, file in dict.fromkeys((spans[row].recording, media[row]) for row in earliest_first):
        files = contents.aliases.setdefault(recording, [file])
        if file != files[0]:
            contents.notes.append(
                f"{recording} runs over several media files, and its times count from the first"
            )
    if preamble.get("time_offset", "0").strip("0.,"):
        contents.notes.append(f"its times include a time offset of {preamble['time_offset']} s")
    kinds = [
        kind.upper()
        for kind in table.text("status" if "status" in table.typed and not aggregated else "behavior_type")
    ]
    if aggregated:
        for span, kind, stop in zip(spans, kinds, table.text("stop"), strict=True):
            if kind != "POINT" and stop in ("", "NA"):
                raise source.error(f"{span.label} starts and never stops", span.line)
        contents.spans = [
            s for s, name in zip(spans, table.text("source"), strict=True) if name.lower() != PREDICTED
        ]
        if guessed := len(spans) - len(contents.spans):
            contents.notes.append(f"{guessed:,} predicted rows were left out")
    else:
        contents.spans = _paired(table, spans, kinds, modifiers)
    return contents


def _paired(table: Columns, events: list[Span], kinds: list[str], modifiers: list[list[str]]) -> list[Span]:
    running: dict[object, Span] = {}
    spans = []
    for row in sorted(range(len(events)), key=lambda row: events[row].start):
        event, kind = events[row], kinds[row]
        who = event.recording, event.person, event.label, *(column[row] for column in modifiers)
        if kind == "POINT":
            spans.append(event)
        elif kind == "START" and who not in running:
            running[who] = event
        elif kind == "STOP" and who in running:
            first = running.pop(who)
            spans.append(
                first._replace(
                    end=event.end, note="; ".join(filter(None, dict.fromkeys([first.note, event.note])))
                )
            )
        else:
            fault = {"START": "starts again before it has stopped", "STOP": "stops before it has started"}
            raise table.source.error(
                f"{event.label} {fault.get(kind, 'needs START, STOP or POINT')}", event.line
            )
    for event in running.values():
        raise table.source.error(
            f"{event.label} starts and never stops. The file may be cut short", event.line
        )
    return spans


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    rows: list[tuple[str | float, ...]] = [_COLUMNS]
    for data in outgoing:
        media = data.pictures.path if data.pictures else ""
        for span, confidence in paced(
            sorted(outgoing.spans(data), key=lambda pair: pair[0].start), outgoing.pulse
        ):
            point, source = span.start == span.end, span.source if confidence is None else PREDICTED
            what = (
                data.name,
                media,
                span.person or _NO_SUBJECT,
                span.label,
                span.tier,
                "POINT" if point else "STATE",
            )
            when = (span.start, span.end, "NA" if point else span.end - span.start)
            rows.append((*what, *when, span.note, "", source, span.rater, span.recipient))
    outgoing.left_out("boxes", "links", "confidences")
    yield "events", written(paced(rows, outgoing.pulse), outgoing.delimiter)
