"""Audacity's labels: start, end and text, between tabs."""

import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise
from urllib.parse import unquote

from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.labels.lanes import Title, lanes_of
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import cells
from kinegraph.core.formats.syntax.sheet import Row, Sheet

_BETWEEN = " -- "
"""In a file's name, between the recording and the lane. The format itself has no place for a tier."""
_SLIP = 0.025
_SIX = re.compile(r"[0-9]+[.,][0-9]{6}")


def _has_times(row: Row) -> bool:
    return len(row.cells) > 1 and all(map(cells.is_number, row.cells[:2]))


def _below_title(rows: list[Row]) -> list[Row]:
    return list(dropwhile(lambda row: not _has_times(row) and len(list(filter(None, row.cells))) < 3, rows))


def _rows(sheet: Sheet, whole: bool) -> list[Row]:
    """Audacity quotes nothing, so its own lines are split as they stand. A spreadsheet's are read as a table."""
    text = sheet.source.text() if whole else sheet.source.head[:20_000]
    if re.search(r"^ *-?[0-9][0-9.,]* *\t", text, re.MULTILINE):
        lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
        return _below_title([Row(number, line.split("\t", 2)) for number, line in lines if line.strip()])
    return _below_title(sheet.rows() if whole else sheet.head)


def recognises(source: Source) -> bool:
    """No header, two numbers in order, and text. A number is text only if it lacks the others' six decimals."""
    rows = [row for row in _rows(Sheet.of(source), whole=False)[:50] if row.cells[0] != "\\"]
    timed = [[cell.strip() for cell in row.cells] for row in rows if _has_times(row)]
    if not timed or not any(map(cells.is_number, rows[0].cells[:2])):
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
    for row in _rows(Sheet.of(source), whole=True):
        if row.cells[0] == "\\":
            contents.notes.append("its frequency ranges were left out")
        elif len(row.cells) < 2:
            raise source.error(
                "a label needs a start, an end and its text. The file may be cut short", row.line
            )
        elif label := cells.name_in("".join(row.cells[2:3])):
            start, end = (source.number(cell.replace(",", "."), "a time", row.line) for cell in row.cells[:2])
            contents.spans.append(title.span(label, start, end, row.line))
        else:
            contents.notes.append("labels without text were left out")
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
            texts = [re.sub(r"[\t\r\n]", " ", span.label) for span in spans]
            if texts != [span.label for span in spans]:
                outgoing.notes.append("Tabs and line breaks in labels became spaces.")
            lines = (
                f"{s.start:.6f}\t{s.end:.6f}\t{cells.guarded(text)}\n"
                for s, text in zip(spans, texts, strict=True)
            )
            yield f"{data.name}{_BETWEEN}{title}", "".join(lines).encode()
    outgoing.left_out("boxes", "links", "notes", "recipients", "confidences")
