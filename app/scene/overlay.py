"""What lies over a picture, on screen and in exports alike."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QTransform

from kinegraph.app.frame.painting import fill
from kinegraph.app.frame.theme import colour
from kinegraph.app.scene.drawing import PICTURE, Drawing, Spot, figure_colour
from kinegraph.app.scene.tags import Tags
from kinegraph.core.arrays import Array
from kinegraph.core.scene.graph import Pair
from kinegraph.core.scene.moment import Moment


def lay_out(
    moment: Moment,
    transform: QTransform,
    whole: QRectF,
    bounds: QRectF,
    font: QFont,
    first: Collection[int] = (),
) -> tuple[Drawing, Tags]:
    """`transform` puts the picture at `whole`, of which `bounds` can be seen. The graph lies at people's feet."""
    spots = {}
    for person, figure in moment.people.items():
        body = transform.mapRect(QRectF(*figure.box))
        at = QPointF(body.center().x(), min(body.bottom() + 1, whole.bottom() - 14))
        spots[person] = Spot(at, min(max(0.34 * body.height(), 12), 48), 4.2, body)
    drawing = Drawing(moment, spots, PICTURE)
    return drawing, Tags(drawing, font, bounds, first, names=True)


def paint_overlay(
    painter: QPainter, drawing: Drawing, tags: Tags, selected: Collection[int] = (), pair: Pair | None = None
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    drawing.paint_groups(painter)
    _paint_boxes(painter, drawing, selected)
    drawing.paint_edges(painter, pair)
    drawing.paint_facing(painter)
    drawing.paint_dots(painter)
    tags.paint_activity(painter)
    tags.paint(painter)


def _paint_boxes(painter: QPainter, drawing: Drawing, selected: Collection[int]) -> None:
    """A faint outline, with corners in the label's colour. A detector's suggestions are dashed."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    labelled: dict[str, list[QRect]] = defaultdict(list)
    for person, figure in drawing.moment.people.items():
        rect, chosen = drawing.spots[person].body.toRect(), person in selected
        if figure.labels and not chosen:
            labelled[figure_colour(figure)].append(rect)
            continue
        painter.fillRect(rect, colour(PICTURE.paper, 0.2 * chosen))
        painter.setPen(QPen(colour(PICTURE.ink, 0.8 if chosen else 0.4), 3, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRect(rect)
        painter.setPen(
            QPen(
                QColor(PICTURE.paper), 1, Qt.PenStyle.DashLine if figure.suggested else Qt.PenStyle.SolidLine
            )
        )
        painter.drawRect(rect)
    for shade, rects in labelled.items():
        painter.setPen(QPen(colour(PICTURE.paper, 0.6), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRects(rects)
        _paint_corners(painter, np.array([rect.getRect() for rect in rects]), QColor(shade))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _paint_corners(painter: QPainter, boxes: Array, shade: QColor) -> None:
    """Two arms at each corner of (N, 4) boxes."""
    arm = np.minimum(boxes[:, 2:].min(axis=1, keepdims=True) // 3, 7)
    sizes = np.array([np.maximum(arm * along, 2) for along in ((1, 0), (0, 1))])
    ends = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])[:, None, None]
    left, top = (boxes[:, :2] + ends * (boxes[:, 2:] + 1 - sizes)).reshape(-1, 2).T
    width, height = np.tile(sizes.reshape(-1, 2), (4, 1)).T
    fill(painter, shade, left, left + width, top, height)
