"""The Collective Activity data set: `seqNN/annotations.txt` beside `seqNN/frameNNNN.jpg`.

A line is frame (from 1), x, y, width, height, action and facing. It does not say who is who, so boxes
are followed from one key frame to the next by where they are.
"""

import re
from collections import Counter, defaultdict
from itertools import count

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Figure, Shot, TierSpec
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source
from kinegraph.core.project.scheme import DIRECTIONS, FACING

ACTIONS = ("none", "crossing", "waiting", "queueing", "walking", "talking")
_LINE = re.compile(r"\s*[0-9]+(\s+-?[0-9.]+){6,}\s*")
_FURTHEST = 0.6
"""How far a box may move and grow between key frames, in its own heights, and still be the same person."""


def recognises(source: Source) -> bool:
    return source.path.name.casefold() == "annotations.txt" and bool(
        _LINE.fullmatch(source.head.partition("\n")[0])
    )


def read(source: Source, options: ImportOptions) -> Contents:
    frames: dict[int, list[Figure]] = defaultdict(list)
    for line, text in enumerate(source.text().splitlines(), 1):
        if text.strip():
            figure = _figure(source, text.split(), line)
            frames[figure.shot.frame].append(figure)
    contents = Contents(
        tiers=[
            TierSpec("action", ACTIONS),
            TierSpec(FACING, DIRECTIONS),
            TierSpec("activity", ACTIONS[1:], "scene"),
        ],
        notes=["it does not say who is who, so people were followed by where their boxes are"],
    )
    names, before, people = map(str, count(1)), np.zeros((0, 4)), list[str]()
    for frame, figures in sorted(frames.items()):
        if len(figures) > limits.CROWD:
            raise source.error(f"frame {frame + 1} has more than {limits.CROWD} people")
        boxes = np.array([figure.box for figure in figures])
        same = _follow(before, boxes)
        before, people = boxes, [people[same[i]] if i in same else next(names) for i in range(len(boxes))]
        contents.figures += [
            figure._replace(person=name) for figure, name in zip(figures, people, strict=True)
        ]
        actions = Counter(action for figure in figures if (action := figure.labels[0][1]) != "none")
        if actions:
            commonest = max(ACTIONS, key=actions.__getitem__)
            contents.figures.append(
                Figure(figures[0].shot, labels=(("activity", commonest),), line=figures[0].line)
            )
    return contents


def _figure(source: Source, cells: list[str], line: int) -> Figure:
    fields = ("the frame", "x", "y", "the width", "the height", "the action", "the facing")
    if len(cells) < len(fields):
        raise source.error("a line needs a frame, x, y, width, height, action and facing", line)
    frame, x, y, width, height, action, facing = (
        source.number(cell, what, line) for cell, what in zip(cells, fields, strict=False)
    )
    if action not in range(1, len(ACTIONS) + 1):
        raise source.error(f"the action is {action:g}, and only 1 to {len(ACTIONS)} are known", line)
    labels = [("action", ACTIONS[int(action) - 1])]
    if facing in range(1, len(DIRECTIONS) + 1):
        labels.append((FACING, DIRECTIONS[int(facing) - 1]))
    return Figure(
        Shot(source.path.parent.name, int(frame) - 1), None, (x, y, width, height), tuple(labels), line=line
    )


def _follow(before: Array, boxes: Array) -> dict[int, int]:
    """For each of `boxes` that continues one of `before`, which one."""
    # SciPy is slow to import, and every text file is offered to this format.
    from scipy.optimize import linear_sum_assignment

    now, then = (np.c_[b[:, :2] + b[:, 2:] / 2, b[:, 3]] for b in (boxes, before))
    cost = np.linalg.norm(now[:, None] - then, axis=2) / np.maximum((now[:, 2:] + then[:, 2]) / 2, 1)
    matches = zip(*linear_sum_assignment(np.fmin(cost, _FURTHEST)), strict=True)
    return {int(new): int(old) for new, old in matches if cost[new, old] < _FURTHEST}
