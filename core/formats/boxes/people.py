"""The people table: a row for each person in each frame."""

import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import repeat

import numpy as np

from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Figure, Named, Shot, TierSpec
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import PREDICTED, Outgoing
from kinegraph.core.formats.sightings import GROUP, Said
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.cells import all_shown
from kinegraph.core.formats.syntax.sheet import ROW_END, Sheet, stretch, written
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
    scenes = table.text("scene", needed="scene" in table.typed)
    if scenes and scenes[-1].lower() in ("total", "sum") and scenes.count(scenes[-1]) == 1 < len(scenes):
        raise source.error("this looks like a row of totals. Delete it", table.lines[-1])
    predicted = table.text(PREDICTED)
    contents = Contents(tiers=[TierSpec(ACTIVITY, owner="scene")], notes=table.sheet.notes)
    if any(predicted):
        contents.notes.append("values that a model filled were left out")

    def own(name: str) -> list[str]:
        values = table.text(name)
        if guessed := {cell for cell in set(predicted) if modelled(cell, table.typed.get(name, name))}:
            return ["" if cell in guessed else value for value, cell in zip(values, predicted, strict=True)]
        return values

    @cache
    def labels(*values: str) -> tuple[Named, ...]:
        return tuple(pair for pair in zip(tiers.values(), values, strict=True) if pair[1])

    shots = map(cache(Shot), scenes, frames.astype(int).tolist())
    said = map(labels, *map(own, tiers)) if tiers else repeat(())
    sides = zip(*boxes.T.tolist(), strict=True)
    contents.figures = list(
        map(Figure, shots, table.text("person"), sides, said, own(GROUP), repeat(None), table.lines)
    )
    for row in np.flatnonzero(blank[:, 0]).tolist():
        figure = contents.figures[row]
        contents.figures[row] = figure._replace(person=figure.person or None, box=None)
    return contents


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    tiers = outgoing.columns(_FIXED)
    of_scene = [tier.name for tier in outgoing.scheme.owned_by("scene") if tier.name in tiers]
    columns = [*(name for name in tiers if name not in of_scene), GROUP, *of_scene]
    file, between = io.BytesIO(), outgoing.delimiter
    file.write(written([["scene", *_NEEDED, *columns, *[PREDICTED] * outgoing.predicted]], between))

    def ending(said: Said) -> str:
        values = said.labels | {GROUP: said.group}
        guessed = [";".join(name for name in columns if name in said.predicted)] * outgoing.predicted
        return stretch(between, *(values.get(name, "") for name in columns), *guessed) + ROW_END

    for data in outgoing:
        rows, scene = outgoing.people(data), stretch(between, data.name)[1:]
        names = [stretch(between, said.person) for said in rows.said]
        endings = list(map(ending, rows.said))
        for part in rows.parts(outgoing.pulse):
            boxes = map(between.join, zip(*map(all_shown, part.boxes.T), strict=True))
            cells = zip(part.frames.tolist(), part.each(names), boxes, part.each(endings), strict=True)
            lines = [f"{scene}{between}{frame}{name}{between}{box}{end}" for frame, name, box, end in cells]
            file.write("".join(lines).encode())
    outgoing.left_out_of_boxes()
    yield "people", file.getvalue()
