"""The people table: a row for each person in each frame."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Figure, Shot, TierSpec
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import GROUP, PREDICTED, Outgoing
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.sheet import Sheet, written
from kinegraph.core.project.scheme import FACING

ACTIVITY = "activity"
"""The scene tier of the formats that hold people."""
_BOX = ("x", "y", "width", "height")
_NEEDED = ("frame", "person", *_BOX)
_FIXED = ("scene", *_NEEDED, GROUP, PREDICTED)


def recognises(source: Source) -> bool:
    return Sheet.of(source).header(*_NEEDED) is not None


def modelled(cell: str, name: str) -> bool:
    """Whether a list of what a model filled, as in the column `predicted`, has this name."""
    return (
        bool(cell)
        and bool(re.search(rf"(^|[;,| ]){re.escape(name)}($|[;,| ])", cell, re.IGNORECASE))
        and (";" not in cell or f";{name};".casefold() in re.sub(r"\s*;\s*", ";", f";{cell};").casefold())
    )


def read(source: Source, options: ImportOptions) -> Contents:
    table = Sheet.of(source).columns(*_NEEDED)
    restyled = table.typed["frame"] != "frame"
    tiers = {
        name: name if name in (ACTIVITY, FACING) else typed.lower() if restyled else typed
        for name, typed in table.typed.items()
        if name not in _FIXED
    }
    frames = table.numbers("frame")
    if (bad := (frames < 0) | (frames % 1 != 0) | (frames > limits.FRAMES)).any():
        raise source.error(
            f"frame is a whole number from 0 to {limits.FRAMES:,}", table.lines[int(bad.argmax())]
        )
    boxes = np.column_stack([table.numbers(name, needed=False) for name in _BOX])
    blank = np.isnan(boxes)
    if (partly := blank.any(axis=1) & ~blank.all(axis=1)).any():
        raise source.error("a box needs all of x, y, width and height", table.lines[int(partly.argmax())])
    for scene, person, line in zip(
        table.text("scene")[-1:], table.text("person")[-1:], table.lines[-1:], strict=True
    ):
        if scene.lower() in ("total", "sum") and not person:
            raise source.error("this looks like a row of totals. Delete it", line)
    predicted = table.text(PREDICTED)
    contents = Contents(tiers=[TierSpec(ACTIVITY, owner="scene")], notes=table.sheet.notes)
    if any(predicted):
        contents.notes.append("values that a model filled were left out")

    def own(name: str) -> list[str]:
        guessed = {cell for cell in set(predicted) if modelled(cell, table.typed.get(name, name))}
        return [
            "" if cell in guessed else value for value, cell in zip(table.text(name), predicted, strict=True)
        ]

    said = list(zip(*map(own, tiers), strict=True)) or [()] * len(frames)
    labels = {
        row: tuple(pair for pair in zip(tiers.values(), row, strict=True) if pair[1]) for row in set(said)
    }
    shot = cache(Shot)
    contents.figures = [
        Figure(
            shot(scene, frame),
            person if person or not boxless else None,
            None if boxless else tuple(box),
            labels[row],
            group,
            None,
            line,
        )
        for scene, frame, person, box, boxless, row, group, line in zip(
            table.text("scene", needed="scene" in table.typed),
            frames.astype(int).tolist(),
            table.text("person"),
            boxes.tolist(),
            blank[:, 0].tolist(),
            said,
            own(GROUP),
            table.lines,
            strict=True,
        )
    ]
    return contents


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    tiers = outgoing.columns(_FIXED)
    of_scene = [tier.name for tier in outgoing.scheme.owned_by("scene") if tier.name in tiers]
    columns = [*(name for name in tiers if name not in of_scene), GROUP, *of_scene]
    rows: list[list[str | float]] = [["scene", *_NEEDED, *columns, *[PREDICTED] * outgoing.predicted]]
    for data in outgoing:
        for said in outgoing.people(data):
            values = said.labels | {GROUP: said.group}
            guessed = [";".join(name for name in columns if name in said.predicted)] * outgoing.predicted
            rows.append(
                [
                    data.name,
                    said.frame,
                    said.person,
                    *said.box,
                    *(values.get(name, "") for name in columns),
                    *guessed,
                ]
            )
    outgoing.left_out_of_boxes()
    yield "people", written(rows, outgoing.delimiter)
