"""Arithmetic on arrays of boxes, (N, 4): x, y, width and height."""

import numpy as np

from kinegraph.core.arrays import Array


def _shared(one: Array, other: Array) -> Array:
    low = np.maximum(one[:, None, :2], other[:, :2])
    high = np.minimum(one[:, None, :2] + one[:, None, 2:], other[:, :2] + other[:, 2:])
    area: Array = (high - low).clip(0).prod(axis=2)
    return area


def overlap(one: Array, other: Array) -> Array:
    """(N, M): intersection over union."""
    shared = _shared(one, other)
    ratio: Array = shared / (one[:, None, 2:].prod(axis=2) + other[:, 2:].prod(axis=1) - shared)
    return ratio


def distinct(boxes: Array, scores: Array, most: float, inside: float) -> Array:
    """The boxes that no better one overlaps by more than `most`, or shares more than `inside` of the smaller with."""
    boxes = boxes[np.argsort(-scores, kind="stable")]
    areas = boxes[:, 2:].prod(axis=1)
    same = (overlap(boxes, boxes) > most) | (_shared(boxes, boxes) > inside * np.minimum.outer(areas, areas))
    kept: list[int] = []
    for index in range(len(boxes)):
        if not same[index, kept].any():
            kept.append(index)
    return boxes[kept]


def clipped(boxes: Array, width: float, height: float) -> Array:
    """Cut to a picture. A box outside it is left with no area."""
    low, high = (corner.clip(0, (width, height)) for corner in (boxes[:, :2], boxes[:, :2] + boxes[:, 2:]))
    return np.hstack([low, high - low])
