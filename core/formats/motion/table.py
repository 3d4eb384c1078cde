"""A channel table: a row a sample, with or without a header, a time column and columns of labels."""

import re
from statistics import median
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array, runs, usual_step
from kinegraph.core.channels import GAP, Channels
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Span
from kinegraph.core.formats.motion.clock import end_of, in_order
from kinegraph.core.formats.motion.grid import Grid
from kinegraph.core.formats.motion.joints import distinct, joints_among
from kinegraph.core.formats.motion.stamps import Clock, clock_columns, read_clock
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import cells
from kinegraph.core.formats.syntax.sheet import Row, Sheet

_LABELS = re.compile(r"labels?|class|activity|action|behaviou?r|annotation|posture|gesture|label_.+|.+_label")
_LABEL_TABLES = (
    {"start", "end"},
    {"start", "label"},
    {"end", "label"},
    {"tier", "label"},
    {"observation_id", "behavior"},
    {"scene", "person", "x"},
)


def _is_value(cell: str) -> bool:
    return cells.is_number(cell) or cells.is_time(cell)


def recognises(source: Source) -> bool:
    head = Sheet.of(source).head
    return any(sum(map(_is_value, row.cells[:40])) >= min(2, len(row.cells)) for row in head[::-1]) or any(
        _is_value(row.cells[0]) for row in head[1:][-1:]
    )


class Layout(NamedTuple):
    after: int
    """The last line above the samples."""
    header: list[str]
    headings: list[tuple[str, str]]
    """The name and unit of each column."""
    sample: list[str]
    """A cell of each column."""


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def layout_of(sheet: Sheet) -> Layout:
    """The header is the row with the most words over columns of numbers. Above it is a title; below it may be units."""
    head = sheet.head
    tail = [row for row in head[len(head) // 2 :] if any(map(_is_value, row.cells))][-5:]
    if not tail:
        raise sheet.source.error("it has no rows of numbers")
    width = max(len(row.cells) for row in tail)
    sample = [
        next((r.cells[c] for r in tail if c < len(r.cells) and r.cells[c].strip()), "") for c in range(width)
    ]
    numeric = [column for column in range(width) if _is_value(sample[column])][:40]
    usual = median(map(_filled, tail))
    header, most, run = None, usual / 2, 0
    for row in head:
        found = [row.cells[column] for column in numeric if column < len(row.cells)]
        values = [cell.strip() for cell in found if _is_value(cell)]
        run = run + 1 if found and _is_value(found[0]) else 0
        if run == 5:
            break
        if run == 1 and header is not None and most == _filled(header):
            most += 0.5  # samples have begun under it, so only a fuller row can take its place
        words = sum(not cells.is_blank(cell) for cell in found) > len(values)
        numbered = not header and not run and len(values) > 1 and _counts(values)  # as in `time,0,1,2`
        if words and (numbered or not values) and _filled(row) >= most and not (header and _is_units(row)):
            header, most = row, _filled(row)
    if header is None:
        start = next(
            row
            for row in head
            if any(map(_is_value, row.cells))
            and (_filled(row) >= usual or _is_value(row.cells[0]) or row in tail)
        )
        names = [cell.strip() for cell in start.cells]
        as_pandas_numbers_them = [*map(str, range(width))], ["", *map(str, range(width - 1))]
        if names not in as_pandas_numbers_them:
            return Layout(start.line - 1, [], [(f"column_{c + 1}", "") for c in range(width)], sample)
        header = start
    return _under(sheet, header, sample)


def _counts(values: list[str]) -> bool:
    return any(values == [str(first + i) for i in range(len(values))] for first in (0, 1))


def _is_units(row: Row) -> bool:
    unit = r"[(\[].*[)\]]|[mµμunk]?(s|m|g|V|T|N|Pa|Hz)|sec|cm|px|(deg|°|rad|m)(/s.{0,2})?|°C|%|dBm?|bpm|-|"
    return all(re.fullmatch(unit, cell.strip()) for cell in row.cells)


def _under(sheet: Sheet, header: Row, sample: list[str]) -> Layout:
    typed = header.cells[1:] if header.cells[0] == "#" and sheet.delimiter == " " else list(header.cells)
    while len(typed) > 1 and not typed[-1].strip() and not "".join(sample[len(typed) - 1 :]).strip():
        typed.pop()
    headings, after = [cells.heading(cell) for cell in typed], header.line
    if not headings[0][0] and sample[0].strip().isdecimal():
        headings[0] = ("index", "")
    below = next((row for row in sheet.head if row.line > header.line), None)
    if below and _is_units(below):
        units = [cell.strip("()[] ") for cell in below.cells] + [""] * len(typed)
        headings, after = [(name, unit or units[c]) for c, (name, unit) in enumerate(headings)], below.line
    names = distinct([name or f"column_{c + 1}" for c, (name, _) in enumerate(headings)])
    headings = [(name, unit) for name, (_, unit) in zip(names, headings, strict=True)]
    return Layout(after, typed, headings, (sample + [""] * len(typed))[: len(typed)])


class Table:
    """A table as it was understood."""

    def __init__(self, source: Source, options: ImportOptions) -> None:
        sheet = Sheet.of(source)
        self.layout = layout = layout_of(sheet)
        self.names = names = [name for name, _ in layout.headings]
        if any(wanted <= set(names) for wanted in _LABEL_TABLES):
            raise source.error(
                "it looks like a table of labels, but lacks a column. A segments table needs "
                "recording, tier, start, end and label; a people table scene, frame, person, x, y, width and height"
            )
        asked = {cells.heading(name)[0] for name in options.label_columns}
        labels = [c for c, name in enumerate(names) if name in asked or _LABELS.fullmatch(name)]
        self.who = names.index("person") if "person" in names else None
        text = [*labels, *([] if self.who is None else [self.who])]
        self.grid = Grid(sheet, layout.after, len(names), text, layout.header)
        self.labels = [c for c in labels if names[c] in asked or not self._is_measure(c)]
        self._times = [c for c in clock_columns(layout.headings, layout.sample) if c not in text]
        self.clock: Clock = read_clock(self.grid, layout.headings, self._times, options)

    def _is_measure(self, column: int) -> bool:
        """Numbers under a name such as `activity` are labels only if they are a few whole ones."""
        if self.grid.is_text(column):
            return False
        seen = set(self.grid.text(column))
        return len(seen) > 100 or any(cells.decimal_mark(c) and not c.endswith((".0", ",0")) for c in seen)

    def channel_columns(self) -> list[int]:
        others = [
            c
            for c in range(len(self.names))
            if c not in (*self._times, *self.labels, self.who, self.clock.column)
        ]
        text = [column for column in others if self.grid.is_text(column)]
        if text:
            self.grid.notes.append(
                f"columns of text were left out: {', '.join(self.names[c] for c in text)} "
                "(--label-column reads one as labels)"
            )
        unnamed = {c for c in others if self.names[c] == f"column_{c + 1}" and not self.grid.filled(c).any()}
        return [column for column in others if column not in text and column not in unnamed]


def read(source: Source, options: ImportOptions) -> Contents:
    table = Table(source, options)
    grid, clock, columns = table.grid, table.clock, table.channel_columns()
    if not columns:
        raise source.error("it has no column of numbers besides its clock")
    names = tuple(table.names[column] for column in columns)
    units = tuple(table.layout.headings[column][1] for column in columns)
    values = grid.values(columns, names)
    if (untimed := np.isnan(clock.time)).any() and (lost := untimed & ~np.isnan(values).all(axis=1)).any():
        raise grid.error("this row has values but no time", int(lost.argmax()))
    if (far := np.abs(clock.time) > limits.SECONDS).any():
        raise grid.error(
            "this time is years from the others. Correct it, or give --time-unit", int(far.argmax())
        )
    if (
        not table.layout.header
        and clock.column is None
        and options.time_column is None
        and _rises(values[:, 0])
    ):
        grid.notes.append(
            "it has no header, and its first column rises like a clock (--time-column 1 uses it)"
        )
    contents = Contents(notes=grid.notes)
    labels = {table.names[column]: _labels(grid, column) for column in table.labels}
    people = np.array([""] if table.who is None else _labels(grid, table.who), object)
    for person in dict.fromkeys(people if table.who is None else people[~untimed]):
        rows = np.flatnonzero((people == person) & ~untimed)
        try:
            time, own, kept = in_order(
                clock.time[rows], values if len(rows) == len(values) else values[rows], grid.notes
            )
        except cells.BadCell as error:
            raise grid.error(str(error), int(rows[error.row])) from None
        contents.channels[person] = Channels(
            time, own, names, units, joints_among(names), origin=clock.origin
        )
        for tier, column in labels.items():
            contents.spans += spans_of(tier, column[rows[kept]], time, person)
    return contents


def _rises(values: Array) -> bool:
    return len(values) > 2 and bool((np.diff(values) > 0).all())


def _labels(grid: Grid, column: int) -> Array:
    text = grid.text(column)
    tidy = {cell: cells.name_in(cell) for cell in set(text)}
    return np.array([tidy[cell] for cell in text], object)


def spans_of(tier: str, labels: Array, time: Array, person: str) -> list[Span]:
    """The runs of a label for each sample. A gap in the samples ends one."""
    step = usual_step(time, end_of(time) - time[-1])
    gap = np.diff(time, append=np.inf) > GAP * step
    ends = np.where(gap, np.round(time + step, 9), np.roll(time, -1))
    first, last = runs(np.cumsum(np.r_[False, (labels[1:] != labels[:-1]) | gap[:-1]]))
    return [
        Span(tier, labels[a], float(time[a]), float(ends[b - 1]), person=person)
        for a, b in zip(first, last, strict=True)
        if labels[a]
    ]
