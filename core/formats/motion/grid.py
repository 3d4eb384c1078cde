"""The body of a large table of numbers, parsed by pandas, with faults traced back to their lines."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.syntax import cells
from kinegraph.core.formats.syntax.sheet import CUT_SHORT, SPACES, Sheet

_LINE_END = re.compile(rb"\r\n|\r|\n")
_COMMENT = r"#(?![A-Z/0]+[!?]$)"
"""But not a spreadsheet's error, such as `#DIV/0!`."""


class Grid:
    def __init__(
        self, sheet: Sheet, after: int, width: int, text: Collection[int] = (), header: Sequence[str] = ()
    ) -> None:
        """The rows below line `after`, less empty ones, comments and repeats of `header`."""
        self.sheet, self.source, self.notes = sheet, sheet.source, list(sheet.notes)
        self._data = self.source.data(limits.TABLE_BYTES)
        self._after = after
        ends = list(islice(_LINE_END.finditer(self._data), after))
        self._start = len(self._data) if len(ends) < after else ends[-1].end() if ends else 0
        if b"\0" in self._data:
            line = self._data.count(b"\n", 0, self._data.index(b"\0")) + 1
            raise self.source.error("it holds bytes that are not text. Save it as UTF-8", line)
        with self.source.explained():
            self._data[: self._start].decode()
        self._check_end(width)
        widest = max([width, *(len(row.cells) for row in sheet.head if row.line > after)])
        self._frame = self._parse(widest, text)
        self._drop_idle_rows(text, header)
        if not len(self._frame):
            raise self.source.error("it has no rows of numbers")
        for column in range(width, widest):
            if (filled := self.filled(column)).any():
                raise self.error(f"it has more cells than the {width} of the header", int(filled.argmax()))
        self._check_widths(width)

    def __len__(self) -> int:
        return len(self._frame)

    def _check_end(self, width: int) -> None:
        last = self._data[max(self._data.rfind(b"\n"), self._data.rfind(b"\r"), self._start - 1) + 1 :]
        text, delimiter = last.decode("utf-8", "replace"), self.sheet.delimiter
        found = text.split() if delimiter == SPACES else text.split(delimiter)
        if text.strip() and len(found) < width and (cells.is_number(found[0]) or cells.is_time(found[0])):
            raise self.source.error(CUT_SHORT, len(self._data.splitlines()))

    def _parse(self, width: int, text: Collection[int]) -> pd.DataFrame:
        most = min(limits.VALUES, limits.SMALL + 8 * len(self._data))
        if width * len(self._data) > most and width * max(map(self._data.count, (b"\n", b"\r"))) > most:
            raise self.source.error("it has too many cells, or too many empty ones")
        body = io.BytesIO(self._data)
        body.seek(self._start)
        with self.source.explained():
            try:
                return pd.read_csv(
                    body,
                    sep=r"\s+" if self.sheet.delimiter == SPACES else self.sheet.delimiter,
                    decimal="," if self.sheet.decimal == "," and self.sheet.delimiter != "," else ".",
                    names=range(width),
                    dtype=dict.fromkeys(text, object) or None,
                    keep_default_na=False,
                    na_values={c: [""] if c in text else cells.BLANKS for c in range(width)}
                    if text
                    else cells.BLANKS,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    low_memory=False,
                )
            except UnicodeDecodeError:
                self._data.decode()  # fails again, with the place
                raise
            except (pd.errors.ParserError, pd.errors.EmptyDataError, csv.Error, OverflowError) as error:
                for line, row in self.sheet.rows(limits.TABLE_BYTES):
                    if line > self._after and len(row) > width:
                        raise self.source.error(f"it has {len(row)} cells, not {width}", line) from error
                raise self.source.error("it has no rows of numbers") from error

    def _drop_idle_rows(self, text: Collection[int], header: Sequence[str]) -> None:
        frame = self._frame
        first = frame[0]
        if first.dtype.kind in "iuf" and not first.isna().any():
            return
        blank = frame.isna().to_numpy()
        idle = blank.all(axis=1)
        if first.dtype.kind not in "iufb":
            spelled = first.fillna("").astype(str).str.strip()
            idle |= spelled.str.match(_COMMENT).to_numpy() | (
                (spelled == "").to_numpy() & blank[:, 1:].all(axis=1)
            )
            if header and header[0].strip():
                idle |= (spelled.str.lstrip("\ufeff") == header[0].strip()).to_numpy()
            for row in np.flatnonzero(blank[:, 1:].all(axis=1) & ~idle) if frame.shape[1] > 1 else ():
                if not (cells.is_number(spelled.iloc[row]) or cells.is_time(spelled.iloc[row])):
                    idle[row] = True
                    self.notes.append(f"line {self.line(int(row))} is only text, and was left out")
        self._frame = frame[~idle]

    def _check_widths(self, width: int) -> None:
        """A row that lacks cells would shift its values into other columns, unless only the last are missing."""
        last = self._frame[width - 1].isna()
        if self.sheet.delimiter == SPACES:
            if not last.any():
                return
        elif not last.any() or self._data.count(self.sheet.delimiter.encode(), self._start) >= len(self) * (
            width - 1
        ):
            return
        lines = set((self._frame.index[last] + self._after + 1).tolist())
        for line, row in self.sheet.rows(limits.TABLE_BYTES):
            if line in lines and len(row) < width:
                if self.sheet.delimiter == SPACES:
                    raise self.source.error(f"it has {len(row)} values, not {width}", line)
                self.notes.append(f"rows that end early were filled with blanks, the first on line {line}")
                return

    def line(self, row: int) -> int:
        return int(self._frame.index[row]) + self._after + 1

    def error(self, cause: str, row: int) -> Exception:
        return self.source.error(cause, self.line(row))

    def filled(self, column: int) -> Array:
        series = self._frame[column]
        return np.asarray(
            series.notna() if self.is_numeric(column) else series.fillna("").astype(str).str.strip() != ""
        )

    def is_numeric(self, column: int) -> bool:
        return self._frame[column].dtype.kind in "iufb"

    def text(self, column: int) -> list[str]:
        return [str(cell) for cell in self._frame[column].fillna("").tolist()]

    def is_text(self, column: int) -> bool:
        """Whether a column is nearly all words. Words among numbers are a fault, not text."""
        if self.is_numeric(column):
            return False
        series = self._frame[column].dropna()
        sample = [
            cell for cell in map(str, series.iloc[:: len(series) // 200 + 1]) if not cells.is_blank(cell)
        ]
        return 5 * sum(map(cells.is_number, sample)) < len(sample)

    def numbers(self, column: int, name: str) -> Array:
        """As integers if the file has only those, so that epoch nanoseconds stay exact."""
        if self.is_numeric(column):
            return np.asarray(self._frame[column])
        try:
            return cells.numbers(self.text(column), self.sheet.decimal)
        except cells.BadCell as error:
            raise self.error(f"in {name}, {error}", error.row) from None

    def values(self, columns: Sequence[int], names: Sequence[str]) -> Array:
        """(rows, columns) in single precision, NaN where blank or infinite."""
        values = np.empty((len(self), len(columns)), np.float32)
        with np.errstate(over="ignore"):
            for place, (column, name) in enumerate(zip(columns, names, strict=True)):
                values[:, place] = self.numbers(column, name)
        values[np.isinf(values)] = np.nan
        return values
