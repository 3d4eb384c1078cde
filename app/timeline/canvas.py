"""Lays out and paints the rows. They are kept as a picture, so that the playhead moves over them for free."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QScrollBar, QToolTip, QWidget

from kinegraph.app.frame import theme
from kinegraph.app.frame.widgets import tip
from kinegraph.app.labels.labeller import Labeller
from kinegraph.app.timeline import ruler
from kinegraph.app.timeline.lane_row import SPACE, LaneRow
from kinegraph.app.timeline.row import Row
from kinegraph.app.timeline.scale import GUTTER, Scale
from kinegraph.app.window import Window
from kinegraph.core.editing.people import suggested
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY

RIGHT_MARGIN = 12
ADVICE = 36
"""Pixels kept below the rows, while there is no lane, for saying how to get one."""


class Canvas(QWidget):
    def __init__(self, window: Window, scale: Scale) -> None:
        super().__init__()
        self._window, self._document, self._place, self.scale = window, window.document, window.place, scale
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.bar.setSingleStep(24)
        self._rows: list[Row] | None = None
        self._ceiling = ruler.HEIGHT
        """Below this the rows scroll."""
        self._picture: QPixmap | None = None
        self._preview: RecordingData | None = None
        self._chosen: tuple[list[int], LaneKey | None] = ([], None)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setMinimumSize(GUTTER + 200, 70)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.92)
        self.setFont(font)
        document = window.document
        for signal in (
            document.data_changed,
            document.scheme_changed,
            document.prediction_changed,
            window.restyled,
        ):
            signal.connect(self.rebuild)
        self.bar.valueChanged.connect(self.rebuild)
        document.opened.connect(lambda: self.bar.setValue(0))
        scale.changed.connect(self._redraw)
        window.place.moved.connect(self.update)
        window.place.selected.connect(self._follow_selection)

    def rebuild(self) -> None:
        self._rows = None
        self._redraw()

    def _redraw(self) -> None:
        self._picture = None
        self.update()

    def preview(self, data: RecordingData | None) -> None:
        """Show a gesture's outcome while it is under way."""
        self._preview = data
        self.rebuild()

    @property
    def rows(self) -> list[Row]:
        if self._rows is None:
            rows = [*(row for source in self._window.row_sources for row in source()), *self._lane_rows()]
            rows.sort(key=lambda row: not row.pinned)
            self._arrange(rows)
            self._rows = rows
        return self._rows

    @property
    def lanes(self) -> list[LaneRow]:
        return [row for row in self.rows if isinstance(row, LaneRow)]

    def _lane_rows(self) -> list[LaneRow]:
        """The scene and then each person. In a crowd, given tiers show only for who is selected."""
        document, data = self._document, self._preview or self._document.data
        crowd, rows = len(data.people) > 1, []
        raters = [""] if document.blind else sorted({*data.raters, *(point.rater for point in data.points)})
        used = {*data.lanes, *map(LaneKey.of, data.points)}
        waiting = set(suggested(data)) - set(data.wearers)
        for person in [NOBODY, *(p for p in data.people if p not in waiting)] if data.id else []:
            for tier in document.scheme.owned_by("person" if person else "scene"):
                if crowd and person and tier.given and person not in self._place.people:
                    continue
                who = [data.people[person].name or "wearer"] if crowd and person else []
                for key in (LaneKey(person, tier.id, rater) for rater in raters):
                    if not key.rater or key in used:
                        rows.append(
                            LaneRow(
                                document, data, key, " · ".join(filter(None, [*who, tier.name, key.rater]))
                            )
                        )
        return rows

    def _arrange(self, rows: list[Row]) -> None:
        room = self.height() - ruler.HEIGHT - ADVICE * (not any(isinstance(row, LaneRow) for row in rows))
        spare = room - sum(row.least for row in rows)
        self.bar.setRange(0, max(0, -spare))
        self.bar.setPageStep(room)
        self.bar.setVisible(spare < 0)
        share = max(0, spare) // max(1, sum(row.most > row.least for row in rows))
        held = sum(row.least for row in rows if row.pinned)
        self._ceiling = ruler.HEIGHT + (held if 2 * held < room else 0)
        top = ruler.HEIGHT
        for row in rows:
            row.top = top if top < self._ceiling else top - self.bar.value()
            row.height = max(row.least, min(row.least + share, row.most))
            top += row.height

    def row_at(self, y: float) -> Row | None:
        return next(
            (row for row in self.rows if y >= ruler.HEIGHT and row.top <= y < row.top + row.height), None
        )

    def _follow_selection(self) -> None:
        chosen = (self._place.people, self._place.lane)
        if chosen != self._chosen:
            self._chosen = chosen
            self.rebuild()
            for row in self.lanes:
                if row.key == self._place.lane:
                    above, below = row.top - self._ceiling, row.top + row.height - self.height()
                    self.bar.setValue(self.bar.value() + min(above, max(below, 0)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scale.width = max(1, self.width() - GUTTER - RIGHT_MARGIN)
        self.bar.setGeometry(self.width() - 10, ruler.HEIGHT, 10, self.height() - ruler.HEIGHT)
        self.rebuild()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            row, time = self.row_at(event.y()), self.scale.time(float(event.x()))
            text = "" if row is None else row.title if event.x() < GUTTER else row.tip(time, event.y())
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if painter.paintEngine().type() != painter.paintEngine().Type.Raster:  # being exported as vectors
                self._paint_rows(painter)
            else:
                painter.drawPixmap(0, 0, self._picture or self._draw_picture())
            if self._document.data.id:
                self._paint_selection(painter)

    def _draw_picture(self) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            self._paint_rows(painter)
        self._picture = picture
        return picture

    def _paint_rows(self, painter: QPainter) -> None:
        colours, place = theme.colours(), self._place
        painter.fillRect(self.rect(), QColor(colours.panel))
        shown = [row for row in self.rows if row.top + row.height > ruler.HEIGHT and row.top < self.height()]
        for row in shown:
            ceiling = ruler.HEIGHT if row.pinned else self._ceiling
            painter.setClipRect(QRectF(0, ceiling, GUTTER, self.height()))
            if isinstance(row, LaneRow) and row.key == place.lane:
                painter.fillRect(QRectF(0, row.top, GUTTER - 3, row.height - SPACE), QColor(colours.tint))
                painter.fillRect(QRectF(0, row.top, 3, row.height - SPACE), QColor(colours.accent))
            row.paint_title(painter)
            painter.setClipRect(QRectF(GUTTER, ceiling, self.scale.width + 1, self.height()))
            row.paint(painter, self.scale)
        painter.setClipping(False)
        if self._document.data.id:
            ruler.paint_ruler(painter, self.scale)
        if not self.lanes:
            top = max([ruler.HEIGHT, *(row.top + row.height for row in shown)])
            painter.setPen(QColor(colours.muted))
            painter.drawText(
                QRectF(0, top, self.width(), self.height() - top),
                Qt.AlignmentFlag.AlignCenter,
                self._advice(),
            )

    def _advice(self) -> str:
        if not self._document.data.id:
            return "Drop motion files, videos or pictures here, or press Import."
        if not self._document.scheme.tiers:
            return "Add a tier in the Labels panel, and its lane appears here."
        return "Draw a box around each person, and their lanes appear here."

    def _paint_selection(self, painter: QPainter) -> None:
        colours, place, scale = theme.colours(), self._place, self.scale
        lanes = {row.key: row for row in self.lanes}
        painter.setClipRect(QRectF(GUTTER - 1, self._ceiling, scale.width + 2, self.height()))
        for segment in self._window.part(Labeller).pending():
            if row := lanes.get(LaneKey.of(segment)):
                row.paint_pending(painter, scale, segment)
        for segment in [] if self._preview else place.segments:
            if (
                (row := lanes.get(LaneKey.of(segment)))
                and segment.end >= scale.start
                and segment.start <= scale.end
            ):
                row.outline(painter, scale, segment)
        painter.setClipRect(QRectF(GUTTER - 5, 0, scale.width + 11, self.height()))
        if place.range and place.range[1] > scale.start and place.range[0] < scale.end:
            left, right = (round(scale.x(min(max(time, scale.start), scale.end))) for time in place.range)
            painter.fillRect(QRectF(left, 0, right - left, self.height()), theme.colour(colours.accent, 0.16))
            for x in (left, right):
                painter.fillRect(QRectF(x, 0, 1, self.height()), QColor(colours.accent))
        if scale.start <= place.time <= scale.end:
            x = round(scale.x(place.time))
            painter.fillRect(QRectF(x, 0, 1, self.height()), QColor(colours.text))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.text))
            painter.drawPolygon([QPointF(x - 4.5, 0), QPointF(x + 5.5, 0), QPointF(x + 0.5, 7)])
