"""MOTChallenge: frame, id, left, top, width, height and three or four more. All count from 1."""

from collections.abc import Iterator
from itertools import dropwhile

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.boxes.objects import identities
from kinegraph.core.formats.contents import Contents, Figure, Shot
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import cells
from kinegraph.core.formats.syntax.sheet import Row, Sheet

_PEOPLE = (-1, 1, 2, 7)
"""The classes of none, pedestrians, people on vehicles and people who keep still."""


def _below_title(rows: list[Row]) -> list[Row]:
    trimmed = (Row(row.line, row.cells[:-1]) if not row.cells[-1].strip() else row for row in rows)
    return list(dropwhile(lambda row: len(list(filter(None, row.cells))) < 6, trimmed))


def _table(sheet: Sheet, rows: list[Row]) -> Array:
    try:
        flat = cells.numbers([cell for row in rows for cell in row.cells], sheet.decimal)
    except cells.BadCell as error:
        raise sheet.source.error(str(error), rows[error.row // len(rows[0].cells)].line) from None
    return np.where(np.isfinite(flat), flat, np.nan).reshape(len(rows), -1)


def recognises(source: Source) -> bool:
    """No header, two whole numbers, a box, and the flags of true boxes or the blanks of a tracker's."""
    sheet = Sheet.of(source)
    rows = _below_title(sheet.head)
    if not rows or len(rows[0].cells) not in (9, 10) or not cells.is_number(rows[0].cells[0]):
        return False
    rows = [
        row for row in rows if len(row.cells) == len(rows[0].cells) and all(map(cells.is_number, row.cells))
    ]
    if not rows or np.isnan(table := _table(sheet, rows)).all(axis=0).any() or (table[:, :2] % 1 > 0).any():
        return False
    truth = np.isin(table[:, 6], (0, 1)) & (table[:, 7] % 1 == 0) & (np.abs(table[:, 8]) <= 1)
    fitting = (table[:, 4:6] > 0).all(axis=1) & (truth | (table[:, 7:] == -1).all(axis=1))
    return stem_of(source.path) in ("gt", "det") or bool(fitting.mean() > 0.8)


def read(source: Source, options: ImportOptions) -> Contents:
    if not (rows := _below_title(Sheet.of(source).rows())):
        raise source.error("it has no rows of nine or ten values")
    width = len(rows[0].cells)
    for row in rows:
        if len(row.cells) != width or width not in (9, 10):
            raise source.error(
                "each row needs the same nine or ten values. The file may be cut short", row.line
            )
    table = _table(Sheet.of(source), rows)
    sound = (
        (table[:, 0] >= 1)
        & (table[:, 0] <= limits.FRAMES)
        & (table[:, :2] % 1 == 0).all(axis=1)
        & (np.abs(table[:, 1:6]) < 1e9).all(axis=1)
    )
    if not sound.all():
        raise source.error(
            "a row needs a frame from 1, a whole id and the four numbers of a box",
            rows[int(sound.argmin())].line,
        )
    folder = source.path.parent
    named = (
        (folder.parent if folder.name in ("gt", "det") else folder).name
        if stem_of(source.path) in ("gt", "det")
        else ""
    )
    contents, kept = Contents(name=named), np.ones(len(table), bool)
    for left, what in (
        (table[:, 1] < 0, "a detector's boxes, which have no id,"),
        ((table[:, 6] == 0) & (width == 9), "boxes that are marked to be ignored"),
        (~np.isin(table[:, 7], _PEOPLE) & (width == 9), "boxes that are not of people"),
    ):
        if (left & kept).any():
            contents.notes.append(f"{what} were left out ({(left & kept).sum():,})")
        kept &= ~left
    contents.figures = [
        Figure(
            Shot(frame=int(frame) - 1),
            str(int(person)),
            (round(x - 1, 9), round(y - 1, 9), w, h),
            line=rows[i].line,
        )
        for i, (frame, person, x, y, w, h) in zip(
            np.flatnonzero(kept).tolist(), table[kept, :6].tolist(), strict=True
        )
    ]
    return contents


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    for data in outgoing:
        if not (rows := outgoing.people(data)):
            continue
        numbers = identities(rows, 1)
        if any(str(number) != name for name, number in numbers.items()):
            outgoing.notes.append("MOT has numbers for people, so their names were left out.")
        lines = (
            ",".join(
                map(
                    cells.shown,
                    (
                        said.frame + 1,
                        numbers[said.person],
                        said.box[0] + 1,
                        said.box[1] + 1,
                        *said.box[2:],
                        1,
                        1,
                        1,
                    ),
                )
            )
            for said in rows
        )
        yield data.name, "".join(f"{line}\n" for line in lines).encode()
    outgoing.left_out("segments", "links")
