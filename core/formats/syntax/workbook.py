"""An Excel workbook, as the delimited text of its first sheet that has anything in it."""

import csv
import io
import re
import zipfile
from datetime import timedelta

from python_calamine import CalamineError, CalamineWorkbook

from kinegraph.core.formats import limits
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.archive import opened


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e19:
        return int(value)
    return value.total_seconds() if isinstance(value, timedelta) else value


def as_text(source: Source, notes: list[str]) -> bytes:
    with opened(source, limits.DOCUMENT_BYTES) as archive:
        _refuse_sprawl(source, archive)
    with source.explained(CalamineError, expected="a workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data()))
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [sheet for sheet in every if sheet.height]
        rows = sheets[0].to_python(skip_empty_area=False) if sheets else []
    if len(sheets) > 1:
        notes.append(f"only its sheet {sheets[0].name} was read")
    text = io.StringIO(newline="")
    csv.writer(text, delimiter="\t").writerows([map(_cell, row) for row in rows])
    return text.getvalue().encode()


def _refuse_sprawl(source: Source, archive: zipfile.ZipFile) -> None:
    """The reader fills the whole rectangle around a sheet's cells, so one far cell could take all memory."""
    for name in archive.namelist():
        content = archive.read(name)
        if b"<!DOCTYPE" in content or b"<!ENTITY" in content:
            raise source.error("it declares XML entities, which are not read")
        columns = set(_COLUMN.findall(content))
        if columns:
            width = max(
                sum((letter - 64) * 26**i for i, letter in enumerate(c.upper()[::-1][:9])) for c in columns
            )
            height = max(int(row[:12]) for row in _ROW.findall(content))
            if width * height > limits.SMALL // 4 + len(content):
                raise source.error(f"a sheet spreads a few cells over {height:,} rows and {width:,} columns")


_COLUMN = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)[0-9]""")
_ROW = re.compile(rb"""\br\s*=\s*["'][A-Za-z]*([0-9]+)""")
