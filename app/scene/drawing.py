"""A frame's graph laid out on a surface: groups, edges, facing and dots. Any thread may paint it."""

from collections.abc import Collection
from functools import cache
from math import cos, hypot, pi, sin
from typing import NamedTuple

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from kinegraph.app.frame.theme import colour
from kinegraph.core.scene.graph import Edge, Pair
from kinegraph.core.scene.moment import Figure, Moment

GROUP_COLOURS = ("#4f5bd5", "#d6336c", "#0c9488", "#9c4fd0", "#d9620b", "#5c940d", "#1487c9")
"""Deeper than the labels' colours, so that the two are not mixed up."""
APART = "#e5484d"
UNLABELLED = "#7d8996"
_AROUND = np.c_[np.cos(np.arange(32) * pi / 16), np.sin(np.arange(32) * pi / 16)]


class Surface(NamedTuple):
    paper: str
    ink: str
    squash: float
    """How much flatter than wide a circle on the ground looks."""
    bow: float
    """How far an edge curves, for its length, so that edges along one line can be told apart."""


PICTURE = Surface("#ffffff", "#16202a", 0.45, 0.34)


class Spot(NamedTuple):
    at: QPointF
    """Where the person stands."""
    reach: float
    """The radius of their patch of ground."""
    dot: float
    """The radius of their dot."""
    body: QRectF


def group_colour(level: int) -> str:
    return GROUP_COLOURS[level % len(GROUP_COLOURS)]


def figure_colour(figure: Figure) -> str:
    return figure.labels[0].label.colour if figure.labels else UNLABELLED


@cache
def mixed(shade: str, paper: str) -> QColor:
    """The pale form of a colour, for what is predicted."""
    return QColor(
        *(round(0.45 * int(shade[i : i + 2], 16) + 0.55 * int(paper[i : i + 2], 16)) for i in (1, 3, 5))
    )


class Drawing:
    def __init__(self, moment: Moment, spots: dict[int, Spot], surface: Surface) -> None:
        self.moment, self.spots, self.surface = moment, spots, surface
        dark = QColor(surface.paper).lightness() < 128
        self.shades = {
            person: QColor(group_colour(level)).lighter(140 if dark else 100).name()
            for group, level in zip(moment.groups, moment.levels, strict=True)
            for person in group.members
        }

    def curve(self, pair: Pair) -> QPainterPath:
        start, end = sorted((self.spots[person].at for person in pair), key=QPointF.x)
        step = end - start
        bow = min(self.surface.bow, 40 / max(hypot(step.x(), step.y()), 1))
        path = QPainterPath(start)
        path.quadTo((start + end) / 2 + QPointF(-step.y() * self.surface.squash, step.x()) * bow, end)
        return path

    def edge_at(self, point: QPointF) -> Edge | None:
        def away(edge: Edge) -> float:
            path = self.curve(edge.pair)
            if not path.controlPointRect().adjusted(-6, -6, 6, 6).contains(point):
                return np.inf
            shares = np.linspace(0, 1, 3 + int(min(path.length(), 2000)) // 3).tolist()
            return min(QLineF(path.pointAtPercent(share), point).length() for share in shares)

        nearest = min(self.moment.edges, key=away, default=None)
        return nearest if nearest and away(nearest) <= 5 else None

    def dot_at(self, point: QPointF) -> int | None:
        away = {who: QLineF(spot.at, point).length() - spot.dot for who, spot in self.spots.items()}
        return min((who for who in away if away[who] <= 3), key=away.__getitem__, default=None)

    def body_at(self, point: QPointF, preferred: Collection[int] = ()) -> int | None:
        """Where boxes overlap: a preferred one, and then the smallest."""
        sizes = {
            who: (who not in preferred, spot.body.width() * spot.body.height())
            for who, spot in self.spots.items()
            if spot.body.contains(point)
        }
        return min(sizes, key=sizes.__getitem__, default=None)

    def ahead(self, person: int, direction: float, distance: float) -> QPointF:
        """The point at a distance in front of someone who faces one of the eight directions."""
        turn, flat = direction * pi / 4, (1 + self.surface.squash) / 2
        return self.spots[person].at + QPointF(cos(turn), sin(turn) * flat) * distance

    def paint_groups(self, painter: QPainter) -> None:
        """Each is the convex hull of its members' patches of ground."""
        flat, polygon = np.array([1, self.surface.squash]), create_qpolygonf(len(_AROUND))
        for group in self.moment.groups:
            spots, shade = [self.spots[person] for person in group.members], self.shades[group.members[0]]
            centres = np.array([(spot.at.x(), spot.at.y()) for spot in spots]) / flat
            radii = np.array([spot.reach for spot in spots])
            outermost = (_AROUND @ centres.T + radii).argmax(axis=1)
            points = (centres[outermost] + radii[outermost, None] * _AROUND) * flat
            ndarray_from_qpolygonf(polygon)[:] = points
            painter.setPen(QPen(colour(shade, 0.9 if group.own else 0.35), 1))
            painter.setBrush(colour(shade, 0.34 if group.own else 0.26))
            painter.drawConvexPolygon(polygon)

    def paint_edges(self, painter: QPainter, chosen: Pair | None = None) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        curves = [(edge, self.curve(edge.pair), 1.0 + 1.6 * edge.strength) for edge in self.moment.edges]
        for edge, path, width in curves:
            if edge.said is not False:
                painter.strokePath(path, QPen(colour(self.surface.paper, 0.85), width + 1.8))
        if chosen and set(chosen) <= self.spots.keys():
            painter.strokePath(self.curve(chosen), QPen(colour(self.surface.ink, 0.8), 7))
            painter.strokePath(self.curve(chosen), QPen(QColor(self.surface.paper), 5))
        for edge, path, width in curves:
            if edge.said is False:
                painter.strokePath(path, QPen(QColor(APART), 1.3, Qt.PenStyle.DotLine))
                paint_sign(painter, path.pointAtPercent(0.5), 5.5, False, QColor(APART), QColor("#ffffff"))
                continue
            pen = QPen(QColor(self.shades[edge.pair[0]]), width, c=Qt.PenCapStyle.FlatCap)
            if edge.said is None:
                pen.setDashPattern([6 / width, 2.2 / width])
            painter.strokePath(path, pen)

    def paint_facing(self, painter: QPainter) -> None:
        """An arrowhead by each dot: filled if it is the user's, and hollow if it is predicted."""
        paper, ink = QColor(self.surface.paper), QColor(self.surface.ink)
        for person, figure in self.moment.people.items():
            if figure.facing and (direction := figure.direction) is not None:
                spot = self.spots[person]
                along = QLineF(spot.at, self.ahead(person, direction, 1)).unitVector().p2() - spot.at
                across, base = QPointF(-along.y(), along.x()) * 3.6, spot.at + along * (spot.dot + 1)
                painter.setPen(QPen(paper if figure.facing.own else ink, 0.8))
                painter.setBrush(ink if figure.facing.own else paper)
                painter.drawConvexPolygon(QPolygonF([base + across, base + along * 6.5, base - across]))

    def paint_dots(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(self.surface.paper), 1))
        for person, spot in self.spots.items():
            if not self.moment.people[person].suggested:
                painter.setBrush(QColor(self.shades.get(person, UNLABELLED)))
                painter.drawEllipse(spot.at, spot.dot, spot.dot)


def paint_sign(
    painter: QPainter, at: QPointF, radius: float, tick: bool, ground: QColor, ink: QColor
) -> None:
    """A tick or a cross in a circle."""
    painter.setPen(QPen(ink, 1))
    painter.setBrush(ground)
    painter.drawEllipse(at, radius, radius)
    strokes = [(-1.1, 0.1, -0.3, 0.9), (-0.3, 0.9, 1.1, -0.8)] if tick else [(-1, -1, 1, 1), (-1, 1, 1, -1)]
    painter.setPen(QPen(ink, 0.6 + radius / 7, c=Qt.PenCapStyle.RoundCap))
    size = radius * 0.38
    painter.drawLines(
        [QLineF(at + QPointF(a, b) * size, at + QPointF(c, d) * size) for a, b, c, d in strokes]
    )
