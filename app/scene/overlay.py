"""What lies over a picture, on screen and in exports alike."""

from collections.abc import Collection

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QTransform

from kinegraph.app.frame.theme import colour
from kinegraph.app.scene.drawing import PICTURE, Drawing, Spot, figure_colour
from kinegraph.app.scene.tags import Tags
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
    for person, figure in drawing.moment.people.items():
        rect, chosen = drawing.spots[person].body.toRect(), person in selected
        painter.setBrush(colour(PICTURE.paper, 0.14) if chosen else Qt.BrushStyle.NoBrush)
        if chosen or not figure.labels:
            painter.setPen(QPen(colour(PICTURE.ink, 0.8 if chosen else 0.4), 3, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(rect)
        style = Qt.PenStyle.DashLine if figure.suggested else Qt.PenStyle.SolidLine
        painter.setPen(QPen(colour(PICTURE.paper, 0.6 if figure.labels and not chosen else 1), 1, style))
        painter.drawRect(rect)
        if figure.labels and not chosen:
            arm, shade = min(7, rect.width() // 3, rect.height() // 3), QColor(figure_colour(figure))
            left, top, right, bottom = rect.left(), rect.top(), rect.right() + 2, rect.bottom() + 2
            for x, across in ((left, 1), (right, -1)):
                for y, down in ((top, 1), (bottom, -1)):
                    painter.fillRect(QRectF(x, y, arm * across, 2 * down), shade)
                    painter.fillRect(QRectF(x, y, 2 * across, arm * down), shade)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
