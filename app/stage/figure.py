"""Paints a skeleton whose joints are already in screen coordinates."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from kinegraph.core.arrays import Array
from kinegraph.core.body import Body
from kinegraph.core.channels import Channels
from kinegraph.core.project.records import HAIR

SIDE_COLOURS = {-1: "#4e9fe0", 1: "#f0a22e"}


def sample_at(channels: Channels, time: float) -> int | None:
    """The sample that holds at a time, or None outside the recording and in its gaps."""
    index = int(np.searchsorted(channels.time, time + HAIR, "right")) - 1
    usual = (channels.time[-1] - channels.time[0]) / max(1, len(channels.time) - 1)
    return index if index >= 0 and time - channels.time[index] <= max(3 * usual, 0.1) else None


def paint_figure(
    painter: QPainter,
    body: Body,
    points: Array,
    depth: Array,
    width: float,
    middle: QColor,
    sides: bool = True,
) -> None:
    """`points` is (J, 2), NaN where a joint is lost. Bones of greater `depth` (J,) are painted last."""
    known = np.asarray(np.isfinite(points).all(axis=1))
    shades = [QColor(SIDE_COLOURS[side]) if side and sides else middle for side in body.sides.tolist()]
    bones = body.bones[known[body.bones].all(axis=1)]
    for a, b in bones[np.argsort(depth[bones].sum(axis=1))].tolist():
        shade = shades[a] if body.sides[a] == body.sides[b] else middle
        painter.setPen(QPen(shade, width, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QLineF(*points[a], *points[b]))
    painter.setPen(Qt.PenStyle.NoPen)
    for joint in np.flatnonzero(known).tolist():
        radius = width * (2.3 if joint == body.head else 0.78)
        painter.setBrush(shades[joint])
        painter.drawEllipse(QPointF(*points[joint]), radius, radius)
