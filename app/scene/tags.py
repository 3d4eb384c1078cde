"""The words on a scene: a tag above each person, and the activity in the corner.

The user's labels are solid and upright. Predicted ones are pale and slanted.
"""

from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from kinegraph.app.frame.painting import CENTRE, sized
from kinegraph.app.frame.theme import colour, ink_on
from kinegraph.app.scene.drawing import Drawing, figure_colour, mixed
from kinegraph.core.scene.moment import Figure

HEIGHT = 15.0
CROWD = 14
"""With more people than this in sight, a tag is only a name on its label's colour."""
_PLACES = sorted(
    product(range(3), (0, -0.3, 0.3, -0.6, 0.6)), key=lambda place: place[0] + 2.2 * abs(place[1])
)
"""How many rows up and how far aside a tag may go, the best first."""


class Tag(NamedTuple):
    rect: QRectF
    name: str
    cap: float
    """The width of the name's part."""
    words: str


def _own(figure: Figure) -> bool:
    return all(said.own for said in figure.labels) and not figure.suggested


class Tags:
    """Tags that keep clear of each other. In a crowd those of `first` are placed first, and keep their words."""

    def __init__(
        self, drawing: Drawing, font: QFont, bounds: QRectF, first: Collection[int], names: bool
    ) -> None:
        self._drawing, self._font, self._bounds = drawing, font, bounds
        self._upright = sized(font, 10)
        self._slanted = sized(font, 10, True)
        self._bold = sized(font, 10, bold=True)
        self.placed: dict[int, Tag] = {}
        metrics, people = QFontMetricsF(self._upright), drawing.moment.people
        seen = [person for person in people if drawing.spots[person].body.intersects(bounds)]
        crowd, taken = len(seen) > CROWD, list[QRectF]()
        if not names:  # each is on a disc, which must stay in sight
            taken = [drawing.spots[person].body.adjusted(0, 5, 0, 0) for person in seen]
        for person in sorted(seen, key=lambda person: crowd and person not in first):
            figure, body = people[person], drawing.spots[person].body
            name = metrics.elidedText(figure.name, Qt.TextElideMode.ElideRight, 60) * names
            cap = max(metrics.horizontalAdvance(name) + 8, HEIGHT) if name else 0.0
            rect, words = None, ""
            if not crowd or person in first:
                words = "?" if figure.suggested else " · ".join(said.label.name for said in figure.labels)
                words = metrics.elidedText(words, Qt.TextElideMode.ElideRight, 150)
                width = cap + (metrics.horizontalAdvance(words) + 9 if words else 0)
                reach = max(width / 2 - 8, 0)
                tries = (self._above(body.translated(aside * reach, 0), width, up) for up, aside in _PLACES)
                rect = next((one for one in tries if not any(map(one.intersects, taken))), None)
            tag = Tag(rect, name, cap, words) if rect else Tag(self._above(body, cap, 0), name, cap, "")
            if tag.rect.width():
                taken.append(tag.rect.adjusted(-1, 0, 1, 0))
                self.placed[person] = tag

    def _above(self, body: QRectF, width: float, level: int) -> QRectF:
        bounds, rise = self._bounds, level * (HEIGHT + 4)
        left = max(min(body.center().x() - width / 2, bounds.right() - width - 2), bounds.left() + 2)
        top = body.top() - HEIGHT - 3 - rise
        return QRectF(
            round(left), round(top if top > bounds.top() else bounds.top() + 2 + rise), round(width), HEIGHT
        )

    def at(self, point: QPointF) -> int | None:
        return next((person for person, tag in self.placed.items() if tag.rect.contains(point)), None)

    def paint(self, painter: QPainter) -> None:
        people, surface = self._drawing.moment.people, self._drawing.surface
        for person, tag in self.placed.items():
            body = self._drawing.spots[person].body
            if tag.rect.bottom() < body.top() - 5:
                painter.setPen(QPen(QColor(figure_colour(people[person])), 1))
                painter.drawLine(QLineF(body.center().x(), tag.rect.bottom(), body.center().x(), body.top()))
        for person, (rect, name, cap, words) in reversed(self.placed.items()):
            shade, own = figure_colour(people[person]), _own(people[person])
            pale = mixed(shade, surface.paper)
            painter.setPen(QPen(QColor(shade), 1))
            painter.setBrush(QColor(shade) if own else colour(surface.paper, 0.94) if words else pale)
            painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            head = QRectF(rect.left(), rect.top(), cap, HEIGHT)
            if not own and name and words:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(pale)
                painter.drawRoundedRect(head, 4, 4)
            painter.setPen(ink_on(shade) if own else QColor(surface.ink))
            painter.setFont(self._bold)
            painter.drawText(head, CENTRE, name)
            if words:
                painter.setFont(self._upright if own else self._slanted)
                painter.drawText(rect.adjusted(cap - 2 * bool(cap and own), 0, -1, 0), CENTRE, words)

    def paint_activity(self, painter: QPainter) -> None:
        """At the top left, or below if tags are there."""
        moment, surface = self._drawing.moment, self._drawing.surface
        place = QRectF(self._bounds.topLeft() + QPointF(10.5, 10.5), QSizeF(160, 32 * len(moment.activity)))
        if any(tag.rect.intersects(place) for tag in self.placed.values()):
            place.moveBottom(self._bounds.bottom() - 5.5)
        corner = place.topLeft()
        for said in moment.activity:
            shade = said.label.colour
            font, small = sized(self._font, 14, not said.own, bold=True), sized(self._font, 12)
            name = QFontMetricsF(font).elidedText(said.label.name, Qt.TextElideMode.ElideRight, 220)
            note = "" if said.own else "if it were" if moment.supposed else f"{said.confidence:.0%}"
            widths = QFontMetricsF(font).horizontalAdvance(name), QFontMetricsF(small).horizontalAdvance(note)
            inset = 11 if said.own else 26
            rect = QRectF(corner.x(), corner.y(), round(inset + sum(widths) + 8 * bool(note) + 11), 27)
            painter.setPen(QPen(QColor(shade), 1))
            painter.setBrush(QColor(shade) if said.own else colour(surface.paper, 0.95))
            painter.drawRoundedRect(rect, 7, 7)
            painter.setBrush(QColor(shade))
            painter.drawEllipse(QPointF(rect.left() + 14, rect.center().y()), 4.5, 4.5)
            painter.setPen(ink_on(shade) if said.own else QColor(surface.ink))
            parts, left = [(font, name, widths[0]), (small, note, widths[1])], rect.left() + inset
            for face, text, width in parts[:: -1 if moment.supposed else 1]:
                painter.setFont(face)
                painter.drawText(QRectF(left, rect.top(), width + 6, 27), Qt.AlignmentFlag.AlignVCenter, text)
                left += width + 8
            corner += QPointF(0, 32)
