"""MOTChallenge: frame, id, left, top, width, height and three or four more. All count from 1."""

from collections.abc import Iterator

import numpy as np

from kinegraph.core.formats import cells, limits
from kinegraph.core.formats.contents import Contents, Figure, Shot
from kinegraph.core.formats.objects import identities
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.sheet import Sheet
from kinegraph.core.formats.source import Source

_PEOPLE = (-1, 1, 2, 7)
"""The classes of none, pedestrians, people on vehicles and people who keep still."""


def recognises(source: Source) -> bool:
    sheet = Sheet.of(source)
    rows = [row.cells for row in sheet.head if len(row.cells) in (9, 10)]
    if (
        not rows
        or rows[0] is not sheet.head[0].cells
        or not all(cells.is_number(cell) for row in rows for cell in row)
    ):
        return False
    try:
        table = np.array([row[:9] for row in rows], float)
    except ValueError:
        return False
    if not np.isfinite(table).all() or (table[:, :2] % 1).any() or (table[:, 4:6] < 0).any():
        return False
    truth = np.isin(table[:, 6], (0, 1)) & (table[:, 7] % 1 == 0) & (np.abs(table[:, 8]) <= 1)
    return stem_of(source.path) in ("gt", "det") or bool(
        (table[:, 4:6] > 1).all() and (truth | (table[:, 7:] == -1).all(axis=1)).all()
    )


def read(source: Source, options: ImportOptions) -> Contents:
    rows = Sheet.of(source).rows()
    width = len(rows[0].cells) if rows else 9
    for row in rows:
        if len(row.cells) != width or width not in (9, 10):
            raise source.error(
                "each row needs the same nine or ten values. The file may be cut short", row.line
            )
    try:
        table = np.array([row.cells for row in rows], float).reshape(-1, width)
    except ValueError:
        table = np.array([[source.number(cell, "a value", row.line) for cell in row.cells] for row in rows])
    table = np.where(np.isfinite(table), table, np.nan)
    sound = (
        (table[:, 0] >= 1)
        & (table[:, 0] <= limits.FRAMES)
        & (table[:, :2] % 1 == 0).all(axis=1)
        & (np.abs(table[:, 1:6]) < 1e9).all(axis=1)
    )
    if not sound.all():
        raise source.error(
            "frames are whole numbers from 1, and ids are whole numbers", rows[int(sound.argmin())].line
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
