"""Audacity's labels: start, end and text, between tabs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from kinegraph.core.formats import cells
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.lanes import Title, lanes_of
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.source import Source

_BETWEEN = " -- "
"""In a file's name, between the recording and the lane. The format itself has no place for a tier."""
_SLIP = 0.025
_NUMBER = r" *(-?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]+)?) *"
_LABEL = re.compile(rf"{_NUMBER}\t{_NUMBER}(?:\t(.*))?")


def _lines(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if line.strip()]


def _seconds(text: str) -> float:
    return float(text.replace(",", "."))


def recognises(source: Source) -> bool:
    """Three columns of numbers are labels only if Audacity's six decimals show in the first two and not the third."""
    lines = [line for _, line in _lines(source.head[:20_000])[:50] if not line.startswith("\\\t")]
    rows = [match.groups("") for match in map(_LABEL.fullmatch, lines) if match]
    if not rows or not _LABEL.fullmatch(lines[0]) or any("\t" in row[2].strip() for row in rows):
        return False
    if 2 * sum(_seconds(start) <= _seconds(end) for start, end, _ in rows) < len(rows):
        return False
    six = [[bool(re.search(r"[.,][0-9]{6}$", cell)) for cell in row] for row in rows]
    return any(text.strip() and not cells.is_number(text) for *_, text in rows) or (
        all(row == [True, True, False] for row in six) and any(text for *_, text in rows)
    )


def read(source: Source, options: ImportOptions) -> Contents:
    name, between, lane = stem_of(source.path).partition(_BETWEEN)
    title = Title.parse(lane) if between else Title("")
    contents = Contents(name=name, aliases={"": []}, may_overlap=True, precision=2e-6)
    if title.kind == PREDICTED:
        return Contents(name=name, notes=["its labels are predicted, and were left out"])
    for number, line in _lines(source.text()):
        if line.startswith("\\\t"):
            contents.notes.append("its frequency ranges were left out")
        elif not (match := _LABEL.fullmatch(line)):
            raise source.error(
                "a label needs a start, an end and its text, with tabs between. The file may be cut short",
                number,
            )
        elif label := cells.unguarded((match[3] or "").strip()):
            contents.spans.append(title.span(label, _seconds(match[1]), _seconds(match[2]), number))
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
