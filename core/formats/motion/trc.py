"""TRC: marker positions, as OpenSim and Motion Analysis write them."""

import numpy as np

from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.motion.grid import Grid
from kinegraph.core.formats.motion.joints import skeleton
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import cells
from kinegraph.core.formats.syntax.sheet import Sheet


def read(source: Source, options: ImportOptions) -> Contents:
    sheet = Sheet.of(source)
    keys, header = sheet.header("datarate"), sheet.header("frame#", "time")
    if not keys or not header or header is sheet.head[-1] or keys.line > header.line:
        raise source.error("this is not TRC, or it was cut short: it needs the lines DataRate and Frame#")
    stated, axes = (sheet.head[sheet.head.index(row) + 1] for row in (keys, header))
    settings = {
        cells.heading(key)[0]: value.strip() for key, value in zip(keys.cells, stated.cells, strict=False)
    }
    names = [name.strip() for name in header.cells[2:] if name.strip()]
    if not names:
        raise source.error("it names no markers", header.line)
    grid = Grid(sheet, header.line if cells.is_number(axes.cells[0]) else axes.line, 2 + 3 * len(names))
    positions = grid.values(range(2, 2 + 3 * len(names)), np.repeat(names, 3).tolist()).reshape(
        len(grid), -1, 3
    )
    positions[(positions == 0).all(axis=2)] = np.nan  # a marker that was not seen
    time, frames = (grid.numbers(column, name).astype(float) for column, name in ((1, "Time"), (0, "Frame#")))
    rate = source.number(settings.get("datarate", "").replace(",", "."), "DataRate", stated.line)
    if rate > 0 and np.abs((counted := time[0] + (frames - frames[0]) / rate) - time).max() < 0.00101:
        time = np.round(counted, 9)  # Time is often rounded to milliseconds
    if not (sound := (np.diff(time, prepend=-np.inf) > 0) & (np.abs(time) <= limits.SECONDS)).all():
        raise grid.error("Time is missing here, or does not rise", int(sound.argmin()))
    if (
        (promised := settings.get("numframes", "")).isdecimal()
        and len(promised) < 12
        and int(promised) > len(time)
    ):
        grid.notes.append(
            f"it may be cut short: it has {len(time):,} of the {int(promised):,} frames that line {stated.line} states"
        )
    return Contents(
        channels={"": skeleton(time, names, positions, settings.get("units", ""))}, notes=grid.notes
    )
