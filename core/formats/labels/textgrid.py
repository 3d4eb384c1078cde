"""Praat's TextGrid, long or short."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from kinegraph.core.formats.contents import Contents, Span
from kinegraph.core.formats.labels.lanes import EVENTS, Title, lanes_of
from kinegraph.core.formats.motion.joints import distinct
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.cells import all_shown, shown
from kinegraph.core.project.records import HAIR

_TOKEN = re.compile(r'"(?P<text>[^"]*+(?:""[^"]*+)*+)"|(?P<open>")|!.*|(?<!\S)(?P<number>[-+]?\.?[0-9]\S*)')
"""Praat reads only quoted text and free-standing numbers. The rest of the long form is comment."""


class _Tokens:
    def __init__(self, source: Source, text: str) -> None:
        self._source, self._text = source, text
        self._matches = (match for match in _TOKEN.finditer(text) if match.lastgroup)
        self.line, self._place = 1, 0

    def _take(self, kind: str) -> str:
        match = next(self._matches, None)
        place = match.start() if match else len(self._text.rstrip())
        self.line, self._place = self.line + self._text.count("\n", self._place, place), place
        if match is None or match.lastgroup != kind:
            raise self._source.error(
                f"{'a number' if kind == 'number' else 'text'} is missing here. The file may be cut short",
                self.line,
            )
        return match[kind]

    def text(self) -> str:
        return self._take("text").replace('""', '"').strip()

    def number(self) -> float:
        return self._source.number(self._take("number"), "a time or a count", self.line)

    def finish(self) -> None:
        if next(self._matches, None):
            raise self._source.error("it has more tiers or intervals than it states", self.line)


def read(source: Source, options: ImportOptions) -> Contents:
    data = source.data()
    with source.explained():  # Praat writes UTF-16, with a mark, once a label is not ASCII
        text = data.decode(
            "utf-16" if data[:2] in (codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE) else "utf-8-sig"
        )
    tokens = _Tokens(source, text.replace("\r\n", "\n"))
    if (
        not text.startswith("File type")
        or not tokens.text().startswith("ooTextFile")
        or tokens.text() != "TextGrid"
    ):
        raise source.error("this is not a TextGrid saved as text")
    tokens.number(), tokens.number()
    lanes = []
    for _ in range(0 if "<absent>" in text[:200] else int(tokens.number())):
        kind, name, _, _ = tokens.text(), tokens.text(), tokens.number(), tokens.number()
        if kind not in ("IntervalTier", "TextTier"):
            raise source.error(f"{kind[:40]!r} is not a kind of tier", tokens.line)
        marks = []
        for _ in range(int(tokens.number())):
            start, line = tokens.number(), tokens.line
            end = tokens.number() if kind == "IntervalTier" else start
            marks.append((tokens.text(), start, end, line))
        lanes.append((name, marks))
    tokens.finish()
    contents = Contents(aliases={"": []}, blank_is_someone=True)
    for title, (_, marks) in zip(map(Title.parse, distinct([name for name, _ in lanes])), lanes, strict=True):
        if title.kind == PREDICTED:
            contents.notes.append("its predicted tiers were left out")
        else:
            contents.spans += [title.span(*mark) for mark in marks if mark[0]]
    return contents


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _intervals(spans: list[Span], start: float, end: float) -> Iterator[tuple[float, float, str]]:
    """A tier has no gaps, so they are filled with blank intervals."""
    for span in spans:
        if span.start > start + HAIR:
            yield start, span.start, ""
            start = span.start
        yield start, span.end, span.label
        start = span.end
    if end > start:
        yield start, end, ""


def _marks(spans: list[Span], points: bool, start: float, end: float) -> list[str]:
    """The lines of each point or interval of a tier."""
    below = "\n" + " " * 12
    if points:
        return [f"{below}number = {shown(span.start)}{below}mark = {_quoted(span.label)}" for span in spans]
    starts, ends, labels = zip(*_intervals(spans, start, end), strict=True)
    return [
        f"{below}xmin = {first}{below}xmax = {last}{below}text = {_quoted(label)}"
        for first, last, label in zip(*map(all_shown, np.array([starts, ends])), labels, strict=True)
        if first != last
    ]


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    for data in outgoing:
        if not (lanes := lanes_of(outgoing, data)):
            continue
        start = min(0.0, *(spans[0].start for spans in lanes.values()))
        end = round(max(start + data.step, data.span[1], *(spans[-1].end for spans in lanes.values())), 9)
        extent = [f"xmin = {shown(start)}", f"xmax = {shown(end)}"]
        lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
        lines += ["tiers? <exists>", f"size = {len(lanes)}", "item []:"]
        for number, (title, spans) in enumerate(lanes.items(), 1):
            outgoing.pulse()
            kind, plural = ("TextTier", "points") if title.kind == EVENTS else ("IntervalTier", "intervals")
            marks = _marks(spans, title.kind == EVENTS, start, end)
            about = [
                f'class = "{kind}"',
                f"name = {_quoted(str(title))}",
                *extent,
                f"{plural}: size = {len(marks)}",
            ]
            lines += [f"    item [{number}]:", *(" " * 8 + line for line in about)]
            lines += [f"        {plural} [{place}]:{mark}" for place, mark in enumerate(marks, 1)]
        yield data.name, "\n".join([*lines, ""]).encode()
    outgoing.left_out("boxes", "links", "notes", "recipients", "confidences", "marks of acceptance")
