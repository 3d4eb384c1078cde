"""Audacity's labels: start, end and text, between tabs."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import dropwhile, islice, pairwise
from urllib.parse import unquote

import numpy as np

from kinegraph.core.bulk import paced
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.labels.lanes import Title, lanes_of
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import cells
from kinegraph.core.formats.syntax.sheet import Sheet

_BETWEEN = " -- "
"""In a file's name, between the recording and the lane. The format itself has no place for a tier."""
_SLIP = 0.025
_SIX = re.compile(r"[0-9]+[.,][0-9]{6}")


def _has_times(row: list[str]) -> bool:
    return len(row) > 1 and all(map(cells.is_number, row[:2]))


def _is_title(row: list[str]) -> bool:
    """A label that has lost its start is none."""
    return not _has_times([row[0].strip() or "0", *row[1:]]) and len(list(filter(None, row))) < 3


def _rows(sheet: Sheet, whole: bool) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row below any title.

    Audacity quotes nothing, so its own lines are split as they stand. A spreadsheet's are read as a table.
    """
    text = sheet.source.text() if whole else sheet.source.head[:20_000]
    rows: Iterable[tuple[int, list[str]]]
    if re.search(r"^ *-?[0-9][0-9.,]* *\t", text, re.MULTILINE):
        lines = enumerate(io.StringIO(text, newline=None), 1)
        rows = ((number, line.rstrip("\n").split("\t", 2)) for number, line in lines if line.strip())
    else:
        rows = sheet.rows() if whole else sheet.head
    return dropwhile(lambda row: _is_title(row[1]), rows)


def recognises(source: Source) -> bool:
    """No header, two numbers in order, and text. A number is text only if it lacks the others' six decimals."""
    rows = [row for _, row in islice(_rows(Sheet.of(source), whole=False), 50) if row[0] != "\\"]
    timed = [[cell.strip() for cell in row] for row in rows if _has_times(row)]
    if not timed or not any(map(cells.is_number, rows[0][:2])):
        return False
    if any(len(row) > 2 and ("".join(row[3:]) or "\t" in row[2]) for row in timed[1:] or timed):
        return False
    try:
        starts, ends = (cells.numbers([row[k] for row in timed], Sheet.of(source).decimal) for k in (0, 1))
    except cells.BadCell:
        return False
    texts = [row[2] for row in timed if len(row) > 2 and row[2]]
    own = all(_SIX.fullmatch(cell) for row in timed for cell in row[:2]) and not any(
        map(_SIX.fullmatch, texts)
    )
    wordy = any(not cells.is_number(text) and not cells.is_blank(text) for text in texts)
    return bool(texts) and (own or wordy) and bool((starts <= ends).mean() > 0.7)


def read(source: Source, options: ImportOptions) -> Contents:
    name, between, lane = unquote(stem_of(source.path)).partition(_BETWEEN)
    title = Title.parse(lane) if between else Title("")
    contents = Contents(name=name, aliases={"": []}, may_overlap=True, precision=2e-6)
    if title.kind == PREDICTED:
        return Contents(name=name, notes=["its labels are predicted, and were left out"])
    name_in, labels, times, lines = cache(cells.name_in), [], [], []
    for line, row in _rows(Sheet.of(source), whole=True):
        if row[0] == "\\":
            contents.notes.append("its frequency ranges were left out")
        elif len(row) < 2:
            raise source.error("a label needs a start, an end and its text. The file may be cut short", line)
        elif len(row) > 2 and (label := name_in(row[2])):
            labels.append(label)
            lines.append(line)
            times += row[:2]
        else:
            contents.notes.append("labels without text were left out")
    try:
        seconds = cells.numbers(times, Sheet.of(source).decimal)
    except cells.BadCell as error:
        raise source.error(f"the time {error}", lines[error.row // 2]) from None
    if not (sound := np.isfinite(seconds)).all():
        raise source.error("a label needs numbers for its start and end", lines[sound.argmin() // 2])
    contents.spans = list(map(title.span, labels, seconds[::2].tolist(), seconds[1::2].tolist(), lines))
    _tidy_edges(contents)
    return contents


def _tidy_edges(contents: Contents) -> None:
    """An edge that was dragged a little into the next label is no reason for a second tier."""
    spans, trimmed = contents.spans, 0
    regions = sorted(
        (i for i, span in enumerate(spans) if span.end > span.start), key=lambda i: spans[i].start
    )
    for i, j in pairwise(regions):
        one, other = spans[i], spans[j]
        if 0 < one.end - other.start < min(_SLIP, (one.end - one.start) / 4, (other.end - other.start) / 4):
            spans[i], trimmed = one._replace(end=other.start), trimmed + 1
    if trimmed:
        contents.notes.append(
            f"{trimmed:,} labels ran under {1000 * _SLIP:g} ms into the next, and now end where it starts"
        )


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    for data in outgoing:
        for title, spans in lanes_of(outgoing, data).items():
            texts = {label: re.sub(r"[\t\r\n]", " ", label) for label in {span.label for span in spans}}
            if any(label != text for label, text in texts.items()):
                outgoing.notes.append("Tabs and line breaks in labels became spaces.")
            texts = {label: cells.guarded(text) for label, text in texts.items()}
            lines = (f"{s.start:.6f}\t{s.end:.6f}\t{texts[s.label]}\n" for s in paced(spans, outgoing.pulse))
            yield f"{data.name}{_BETWEEN}{title}", "".join(lines).encode()
    outgoing.left_out("boxes", "links", "notes", "recipients", "confidences", "marks of acceptance")
