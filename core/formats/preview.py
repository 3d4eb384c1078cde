"""A channel table as it would be read, so that the user can correct that first."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import usual_step
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.motion.table import Table, layout_of
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.parsing import recognise
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.sheet import Sheet


class Preview(NamedTuple):
    columns: list[str]
    """Any of them can be given as `time_column` or in `label_columns`."""
    rows: list[list[str]]
    """The first ones, as typed."""
    time_column: str | None = None
    """None if the table has no clock."""
    time_unit: str = ""
    """One of `TIME_UNITS`, `frames`, `date` or `hh:mm:ss`."""
    rate: float = 0.0
    """The usual number of rows a second."""
    label_columns: tuple[str, ...] = ()
    problem: str = ""
    """Why it cannot be read with these options. Then only the columns and rows are given."""


def preview(path: Path, options: ImportOptions = ImportOptions(), rows: int = 20) -> Preview | None:  # noqa: B008
    """None for anything but a channel table. Only the start of the file is parsed."""
    source = Source(Path(path))
    with source.explained():
        format = recognise(source) if source.path.is_file() else None
    if format is None or format.name != "table":
        return None
    sheet = Sheet.of(source)
    layout = layout_of(sheet)
    names = [name for name, _ in layout.headings]
    shown = Preview(
        names,
        [(row.cells + [""] * len(names))[: len(names)] for row in sheet.head if row.line > layout.after][
            :rows
        ],
    )
    start = Source(source.path, sheet.source.head.encode())
    start.suffix = ".csv"  # a workbook has become text by now
    try:
        table = Table(start, options)
    except KinegraphError as error:
        return shown._replace(problem=str(error))
    clock = table.clock
    return shown._replace(
        time_column=None if clock.column is None else names[clock.column],
        time_unit=clock.unit,
        rate=round(1 / usual_step(np.sort(clock.time), np.inf), 6),
        label_columns=tuple(names[column] for column in table.labels),
    )
