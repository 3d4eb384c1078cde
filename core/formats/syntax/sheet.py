"""Rows of cells, from delimited text or a workbook, and columns found by their names."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.options import TIME_UNITS
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import cells

SPACES = " "
"""As a delimiter: any run of spaces and tabs."""
ROW_END = csv.excel.lineterminator
_HEAD_ROWS = 80
CUT_SHORT = "the file ends in the middle of this row, so it was cut short. Complete the row or delete it"


class Row(NamedTuple):
    line: int
    """On which it ends, from 1."""
    cells: list[str]


def _split(text: str, delimiter: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row that has anything in it."""
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            if row and (row[0].strip() or "".join(row).strip()):
                yield line, row
    except csv.Error as error:
        if strict:
            raise cells.BadCell(
                line + 1, f"a quotation mark is out of place, or the file was cut short ({error})"
            ) from None


def _first_rows(text: str, delimiter: str) -> list[Row]:
    return list(map(Row._make, islice(_split(text, delimiter), _HEAD_ROWS)))


class Sheet:
    def __init__(self, source: Source) -> None:
        self.notes: list[str] = []
        if source.suffix == ".xlsx":
            from kinegraph.core.formats.syntax.workbook import as_text

            source = Source(source.path, as_text(source, self.notes))
        self.source = source
        head = "".join(islice(io.StringIO(source.head, newline=""), 4 * _HEAD_ROWS))
        tried = {mark: _first_rows(head, mark) for mark in ("\t", ";", ",", "|") if mark in head}
        if max(map(_evenness, tried.values()), default=0) < _HEAD_ROWS - 1:
            tried[SPACES] = _first_rows(head, SPACES)
        self.delimiter = max(tried, key=lambda mark: _evenness(tried[mark]) / (1.5 if mark == SPACES else 1))
        if not _evenness(tried[self.delimiter]):
            self.delimiter, tried[","] = ",", _first_rows(head, ",")
        self.head = tried[self.delimiter]
        if max((len(row.cells) for row in self.head), default=0) > limits.COLUMNS:
            raise source.error(f"it has more than {limits.COLUMNS:,} columns")

    @classmethod
    def of(cls, source: Source) -> "Sheet":
        if "sheet" not in source.kept:
            source.kept["sheet"] = cls(source)
        sheet: Sheet = source.kept["sheet"]
        return sheet

    @cached_property
    def decimal(self) -> str:
        """The decimal mark that the first rows show, or blank if they leave it open."""
        seen = [cell.strip() for row in self.head for cell in row.cells[:40]]
        commas = [cell for cell in seen if "," in cell and cells.is_number(cell)]
        if not commas and self.delimiter != ";":
            return "."
        marks = Counter(mark for cell in seen if (mark := cells.decimal_mark(cell)))
        return marks.most_common(1)[0][0] if marks else "," if self.delimiter == ";" else ""

    def rows(self, limit: int = limits.DOCUMENT_BYTES) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row that has anything in it."""
        try:
            yield from _split(self.source.text(limit), self.delimiter, strict=True)
        except cells.BadCell as error:
            raise self.source.error(str(error), error.row) from None

    @cached_property
    def _headings(self) -> list[tuple[Row, set[str]]]:
        return [
            (row, {key(cell) for cell in row.cells[:200]})
            for row in self.head
            if sum(cell[:1].isalpha() for cell in map(str.strip, row.cells[:12])) > 1
        ]

    def header(self, *names: str) -> Row | None:
        """The first row that has all these names."""
        return next((row for row, found in self._headings if found.issuperset(names)), None)

    def columns(self, *names: str) -> "Columns":
        header = self.header(*names)
        if header is None:
            raise self.source.error(f"it needs a header with the columns {', '.join(names)}")
        return Columns(self, header)


def _evenness(rows: list[Row]) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values(), default=0) if 2 * widths.total() >= len(rows) or len(rows) < 8 else 0


def key(cell: str) -> str:
    """A column's name without its unit, whether that is written `start (ms)` or `start_ms`."""
    name = cells.heading(cell)[0]
    stem, _, unit = name.rpartition("_")
    return stem if stem in ("start", "end", "stop", "time") and unit in TIME_UNITS else name


def _is_stump(column: Sequence[str]) -> bool:
    """Whether the last cell is only the start of a word that other cells have."""
    last, others = column[-1], set(column[:-1])
    return last[:1].isalpha() and last not in others and any(cell.startswith(last) for cell in others)


class Columns:
    """The rows under a header."""

    def __init__(self, sheet: Sheet, header: Row) -> None:
        self.sheet, self.source, self.header_line = sheet, sheet.source, header.line
        self.lines: list[int] = []
        self.typed: dict[str, str] = {}
        """Each column's heading as it was typed."""
        self._cells: dict[str, list[str]] = {}
        flat: list[str] = []
        one_copy = dict[
            str, str
        ]().setdefault  # most cells repeat, and a large table must stay small to be quick
        width, short = len(header.cells), False
        for line, row in sheet.rows():
            comment = row[0][:1] == "#" and not "".join(row[1:]).strip()
            if line <= header.line or row == header.cells or comment:
                short = False
                continue
            short = len(row) < width
            if len(row) != width:
                row = self._fitted(row, width, line)
            flat += map(one_copy, row, row)
            self.lines.append(line)
        unfinished = self.lines and not self.source.data().endswith((b"\n", b"\r"))
        if unfinished and short:
            raise self.source.error(CUT_SHORT, self.lines[-1])
        columns = [flat[place::width] for place in range(width)]
        for cell, column in zip(header.cells, columns, strict=True):
            if name := key(unguarded := cells.name_in(cell)):
                if name in self._cells and column != self._cells[name]:
                    raise self.source.error(
                        f"two columns are called {cell.strip()!r}. Rename one", header.line
                    )
                self.typed[name], self._cells[name] = unguarded, column
        if unfinished and _is_stump(columns[-1]):
            sheet.notes.append(f"line {self.lines[-1]} ends in {flat[-1]!r}, which may have been cut short")

    def _fitted(self, row: list[str], width: int, line: int) -> list[str]:
        if "".join(row[width:]).strip():
            raise self.source.error(
                f"it has {len(row)} cells and the header has {width}. "
                f"Put quotation marks around text that holds {self.sheet.delimiter!r}",
                line,
            )
        return (row + [""] * width)[:width]

    def text(self, name: str, needed: bool = False, strip: bool = True) -> list[str]:
        """Blanks, if there is no such column."""
        column = self._cells.get(name, [""] * len(self.lines))
        found = list(map(cache(cells.name_in if strip else cells.unguarded), column))
        if needed and "" in found:
            raise self.source.error(
                f"{name} is blank. Fill it in, or delete the row", self.lines[found.index("")]
            )
        return found

    def numbers(self, name: str, needed: bool = True) -> Array:
        return self._numbers(name, self._cells[name], needed)

    def _numbers(self, name: str, column: Sequence[str], needed: bool) -> Array:
        try:
            values = cells.numbers(column, self.sheet.decimal)
        except cells.BadCell as error:
            raise self.source.error(f"in {self.typed[name]}, {error}", self.lines[error.row]) from None
        if (bad := np.isinf(values) | (np.isnan(values) & needed)).any():
            raise self.source.error(f"{name} needs a number", self.lines[int(bad.argmax())])
        return values

    def seconds(self, name: str, blank: Sequence[float] | None = None) -> Array:
        """Times, however they are written. Dates and epoch stamps give seconds since 1970.

        With `blank`, an empty cell takes the time of its row there.
        """
        column = list(self._cells[name])
        spelled = {row: cell for row, cell in enumerate(column) if ":" in cell}
        for row in spelled:
            column[row] = "0"
        values = self._numbers(name, column, needed=blank is None)
        title, unit = cells.heading(self.typed[name])
        usual = epoch if len(values) and (epoch := cells.epoch_unit(np.fmax.reduce(values))) else 1.0
        values = values * TIME_UNITS.get(unit.lower() or title.rpartition("_")[2], usual)
        for row, cell in spelled.items():
            try:
                clock = cells.clock_seconds(cell)
                values[row] = cells.epoch_seconds(cell) if clock is None else clock
            except (ValueError, OverflowError):
                raise self.source.error(
                    f"{name} is {cell[:40]!r}. Write it in seconds, as hh:mm:ss.fff or as an ISO date and time",
                    self.lines[row],
                ) from None
        return values if blank is None else np.where(np.isnan(values), blank, values)

    def unread(self, known: Iterable[str]) -> list[str]:
        """A note on the columns that hold something and were not used."""
        left = [self.typed[name] for name in self.typed if name not in set(known) and any(self._cells[name])]
        return [f"these columns were left out: {', '.join(left)}"] if left else []


def written(rows: Iterable[Sequence[str | float]], delimiter: str = ",") -> bytes:
    """Delimited text in which no cell is a formula."""
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


@lru_cache(maxsize=4096)  # most cells repeat one of a few rows before
def _cell(value: str | float) -> str:
    return cells.guarded(value) if isinstance(value, str) else cells.shown(value)


@lru_cache(maxsize=4096)
def stretch(delimiter: str, *values: str) -> str:
    """Some cells of a row, each after a delimiter, for text that many rows share."""
    return written([("0", *values)], delimiter).decode()[1 : -len(ROW_END)]
