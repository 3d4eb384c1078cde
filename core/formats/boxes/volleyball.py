"""The Volleyball data set: `VIDEO/annotations.txt` beside a folder of frames for each key frame, `VIDEO/KEY/KEY.jpg`.

A line is the key frame's file, the activity, and then x, y, width, height and action for each player.
"""

import re
from pathlib import PurePosixPath

from kinegraph.core.formats.contents import Contents, Figure, Shot, TierSpec
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source

_START = re.compile(r"\s*[0-9]+\.jpg +[lr][-_][a-z]+ +-?[0-9]")


def recognises(source: Source) -> bool:
    return bool(_START.match(source.head))


def read(source: Source, options: ImportOptions) -> Contents:
    contents = Contents(tiers=[TierSpec("action"), TierSpec("activity", owner="scene")])
    for line, text in enumerate(source.text().splitlines(), 1):
        if not (cells := text.split()):
            continue
        if len(cells) % 5 != 2:
            raise source.error(
                "a line needs a file and an activity, then a box and an action for each player", line
            )
        shot = Shot(picture=f"{PurePosixPath(cells[0]).stem}/{cells[0]}")
        contents.figures.append(Figure(shot, labels=(("activity", cells[1]),), line=line))
        for first in range(2, len(cells), 5):
            x, y, width, height = (
                source.number(cell, "a side of a box", line) for cell in cells[first : first + 4]
            )
            contents.figures.append(
                Figure(shot, None, (x, y, width, height), (("action", cells[first + 4]),), line=line)
            )
    return contents
