"""MOTChallenge: frame, id, left, top, width, height and three or four more. All count from 1."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, dropwhile, repeat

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
from kinegraph.core.formats.syntax.sheet import Sheet

_PEOPLE = (-1, 1, 2, 7)
"""The classes of none, pedestrians, people on vehicles and people who keep still."""


Rows = list[tuple[int, list[str]]]
"""The line and the cells of each."""


def _below_title(rows: Iterable[tuple[int, list[str]]]) -> Rows:
    trimmed = ((line, row if row[-1].strip() else row[:-1]) for line, row in rows)
    return list(dropwhile(lambda entry: len(list(filter(None, entry[1]))) < 6, trimmed))


def _table(sheet: Sheet, rows: Rows) -> Array:
    try:
        flat = cells.numbers(list(chain.from_iterable(row for _, row in rows)), sheet.decimal)
    except cells.BadCell as error:
        raise sheet.source.error(str(error), rows[error.row // len(rows[0][1])][0]) from None
    return np.where(np.isfinite(flat), flat, np.nan).reshape(len(rows), -1)


def recognises(source: Source) -> bool:
    """No header, two whole numbers, a box, and the flags of true boxes or the blanks of a tracker's."""
    sheet = Sheet.of(source)
    rows = _below_title(sheet.head)
    first = rows[0][1] if rows else []
    if len(first) not in (9, 10) or not cells.is_number(first[0]):
        return False
    rows = [(line, row) for line, row in rows if len(row) == len(first) and all(map(cells.is_number, row))]
    if not rows or np.isnan(table := _table(sheet, rows)).all(axis=0).any() or (table[:, :2] % 1 > 0).any():
        return False
    truth = np.isin(table[:, 6], (0, 1)) & (table[:, 7] % 1 == 0) & (np.abs(table[:, 8]) <= 1)
    fitting = (table[:, 4:6] > 0).all(axis=1) & (truth | (table[:, 7:] == -1).all(axis=1))
    return stem_of(source.path) in ("gt", "det") or bool(fitting.mean() > 0.8)


def read(source: Source, options: ImportOptions) -> Contents:
    if not (rows := _below_title(Sheet.of(source).rows())):
        raise source.error("it has no rows of nine or ten values")
    width, lines = len(rows[0][1]), np.array([line for line, _ in rows])
    for line, row in rows:
        if len(row) != width or width not in (9, 10):
            raise source.error("each row needs the same nine or ten values. The file may be cut short", line)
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
            int(lines[sound.argmin()]),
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
    frames, people = (table[kept, :2].astype(int) - (1, 0)).T.tolist()
    boxes = np.c_[(table[kept, 2:4] - 1).round(9), table[kept, 4:6]].T.tolist()
    shots, names = map(cache(Shot), repeat(""), frames), map(cache(str), people)
    contents.figures = [
        Figure(shot, name, box, (), "", None, line)
        for shot, name, box, line in zip(
            shots, names, zip(*boxes, strict=True), lines[kept].tolist(), strict=True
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
        ids, lines = [str(numbers[said.person]) for said in rows.said], list[str]()
        for part in rows.parts(outgoing.pulse):
            frames, *box = map(
                cells.all_shown, np.c_[part.frames + 1, part.boxes[:, :2] + 1, part.boxes[:, 2:]].T
            )
            lines += map(",".join, zip(frames, part.each(ids), *box, repeat("1,1,1\n")))
        yield data.name, "".join(lines).encode()
    outgoing.left_out("segments", "links")
