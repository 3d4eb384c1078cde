"""DeepLabCut's CSV: keypoints in pixels with their likelihoods, for one individual or several."""

import re

import numpy as np

from kinegraph.core.channels import Channels
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.motion.clock import rate_of
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax.sheet import Row, Sheet

_COORDS = ("x", "y", "z", "likelihood")


def _levels(source: Source) -> dict[str, Row]:
    return {row.cells[0].strip().lower(): row for row in Sheet.of(source).head[:12]}


def recognises(source: Source) -> bool:
    rows = ([cell.strip().lower() for cell in row.cells[:20]] for row in Sheet.of(source).head[:12])
    return any("coords" in row or row.count("likelihood") > 1 for row in rows)


def read(source: Source, options: ImportOptions) -> Contents:
    from kinegraph.core.formats.motion.grid import Grid  # with pandas, which recognising does not need

    levels = _levels(source)
    if not {"bodyparts", "coords"} <= levels.keys():
        raise source.error("DeepLabCut's table needs header rows that start with bodyparts and coords")
    coords, parts = ([cell.strip() for cell in levels[name].cells] for name in ("coords", "bodyparts"))
    who = (
        [cell.strip() for cell in levels["individuals"].cells]
        if "individuals" in levels
        else [""] * len(coords)
    )
    if not len(coords) == len(parts) == len(who):
        raise source.error("its header rows differ in length", levels["coords"].line)
    individuals: dict[str, dict[tuple[str, str], int]] = {}
    for column in range(1, len(coords)):
        if coords[column].lower() in _COORDS:
            individuals.setdefault(who[column], {})[parts[column], coords[column].lower()] = column
    grid = Grid(Sheet.of(source), levels["coords"].line, len(coords))
    if left := {name for name in coords[1:] if name.lower() not in ("", *_COORDS)}:
        grid.notes.append(f"these columns were left out: {', '.join(sorted(left))}")
    if grid.is_text(0) or not individuals:
        raise source.error("its rows are pictures that were labelled by hand, not the frames of a video")
    frames = grid.numbers(0, "the frame number").astype(float)
    if not (sound := (np.diff(frames, prepend=-1) > 0) & (frames <= limits.FRAMES)).all():
        raise grid.error("the frame number is missing here, or does not rise", int(sound.argmin()))
    time = frames / rate_of(options, grid.notes)
    contents = Contents(
        name=re.split(r"(?<=.)(?:DLC_|DeepCut_)", stem_of(source.path))[0], notes=grid.notes, of_video=True
    )
    for individual, columns in individuals.items():
        names = tuple(f"{part}_{coord}" for part, coord in columns)
        values, place = grid.values(list(columns.values()), names), {key: i for i, key in enumerate(columns)}
        axes = "xyz" if all((part, "z") in place for part, _ in place) else "xy"
        joints = {
            part: tuple(place[part, a] for a in axes)
            for part, _ in place
            if all((part, a) in place for a in axes)
        }
        for part, own in joints.items():
            if (part, "likelihood") in place:
                values[np.flatnonzero(values[:, place[part, "likelihood"]] <= 0)[:, None], own] = np.nan
        units = tuple("px" if axes == "xy" and coord in ("x", "y") else "" for _, coord in columns)
        contents.channels[individual] = Channels(time, values, names, units, joints)
    return contents
