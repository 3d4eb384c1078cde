"""The cells of the photo grid. A photo is read only when its cell is painted."""

from collections import OrderedDict
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, QSizeF, QStringListModel, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from kinegraph.app.frame import theme
from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.painting import draw_text, sized
from kinegraph.app.frame.widgets import Index, tip
from kinegraph.app.scene.decoder import as_image
from kinegraph.app.scene.drawing import figure_colour
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import Progress
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.records import Media, Recording
from kinegraph.core.project.store import Project
from kinegraph.core.scene.moment import Moment, Moments

CELL = QSize(134, 122)
KEPT, BATCH = 600, 6


class Thumbnail(NamedTuple):
    media: Media
    image: QImage | None
    """None if the file cannot be read."""
    moment: Moment


class Thumbnails(QStringListModel):
    """Qt counts the rows several times for each, so they are kept on its side."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.shown: list[Recording] = []
        self.kept: OrderedDict[int, Thumbnail] = OrderedDict()
        self._fresh: set[int] = set()
        self._wanted: list[int] = []
        self._job: Job | None = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._read)
        window.jobs.ended.connect(self._ended)
        window.closing.connect(self._soon.stop)

    def show_only(self, recordings: list[Recording]) -> None:
        if recordings != self.shown:
            self.shown = recordings
            self.setStringList([one.name for one in recordings])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        name = self.shown[index.row()].name
        return {Qt.ItemDataRole.DisplayRole.value: name, Qt.ItemDataRole.ToolTipRole.value: tip(name)}.get(
            role
        )

    def outdate(self) -> None:
        """Labels or predictions have changed. The pictures are kept."""
        self._fresh = set()
        self._repaint()

    def thumbnail(self, recording: int) -> Thumbnail | None:
        if recording not in self._fresh and recording not in self._wanted:
            self._wanted.append(recording)
            self._soon.start()
        return self.kept.get(recording)

    def _repaint(self) -> None:
        """Painting asks again for whatever is still in view."""
        self._wanted = []
        if self.shown:
            self.dataChanged.emit(self.index(0), self.index(len(self.shown) - 1))

    def _read(self) -> None:
        if self._job or not self._wanted:
            return
        wanted = {one: self.kept.get(one) for one in self._wanted[:BATCH]}
        blind = self._document.blind
        fresh = self._fresh

        def work(project: Project, progress: Progress) -> dict[int, Thumbnail]:
            found = {}
            for one, old in wanted.items():
                progress(0, "Reading photos")
                if made := _thumbnail(project, one, old, blind):
                    found[one] = made
            return found

        def done(found: dict[int, Thumbnail]) -> None:
            self.kept.update(found)
            while len(self.kept) > KEPT:
                self._fresh.discard(self.kept.popitem(last=False)[0])

        fresh.update(wanted)
        self._job = self._window.jobs.on_project("Reading photos", work, done, shown=False)

    def _ended(self, job: Job) -> None:
        if job is self._job:
            self._job = None
            self._repaint()


def _thumbnail(project: Project, recording: int, old: Thumbnail | None, blind: bool) -> Thumbnail | None:
    from kinegraph.core.formats.media import open_pictures  # the readers are slow to import

    with project.database.reading():
        if not project.records(Recording, id=recording) or not (data := project.load(recording)).pictures:
            return None
        scheme = project.scheme()
        prediction = Prediction() if blind else project.results.prediction(scheme, data)
    image = old.image if old and old.media == data.pictures else None
    if image is None:
        try:
            with open_pictures(data) as pictures:
                image = as_image(pictures.read(0), 2 * CELL.width())
            image = image.scaled(
                CELL * 2, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
        except KinegraphError:
            image = None
    return Thumbnail(data.pictures, image, Moments(scheme, data, prediction).at(0))


class CellPainter(QStyledItemDelegate):
    """The photo with its boxes, its name, and its activity or else its people's labels."""

    def __init__(self, window: Window, thumbnails: Thumbnails) -> None:
        super().__init__(thumbnails)
        self._document, self._thumbnails = window.document, thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, recording = theme.colours(), self._thumbnails.shown[index.row()]
        cell = QRectF(option.rect).adjusted(2.5, 2.5, -2.5, -2.5)
        found = self._thumbnails.thumbnail(recording.id)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if recording.id == self._document.data.id:
            painter.setPen(QPen(QColor(colours.accent), 1))
            painter.setBrush(QColor(colours.tint))
            painter.drawRoundedRect(cell, 6, 6)
        frame = cell.adjusted(3.5, 3.5, -3.5, -31.5)
        painter.fillRect(frame, QColor(colours.well))
        painter.setFont(sized(option.font, 11))
        draw_text(
            painter,
            QRectF(frame.left(), frame.bottom() + 1, frame.width(), 15),
            recording.name,
            colours.muted,
        )
        if found:
            self._paint_photo(painter, frame, found)
            saids = found.moment.activity or [
                said for one in found.moment.people.values() for said in one.labels[:1]
            ]
            words = ", ".join(dict.fromkeys(said.label.name for said in saids))
            painter.setFont(sized(option.font, 11, italic=not all(said.own for said in saids)))
            line = QRectF(frame.left(), frame.bottom() + 15, frame.width(), 15)
            draw_text(
                painter,
                line,
                words if found.image else "cannot be read",
                colours.text if found.image else colours.alert,
            )
        painter.restore()

    def _paint_photo(self, painter: QPainter, frame: QRectF, found: Thumbnail) -> None:
        size = QSizeF(found.media.width, found.media.height)
        place = QRectF(frame.topLeft(), size.scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(frame.center())
        if found.image:
            painter.drawImage(place, found.image)
        scale = place.width() / size.width()
        transform = QTransform(scale, 0, 0, scale, place.left(), place.top())
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for figure in found.moment.people.values():
            own = not figure.suggested and all(said.own for said in figure.labels)
            shade = figure_colour(figure) if figure.labels else "#ffffff"
            painter.setPen(QPen(QColor(shade), 1.4, Qt.PenStyle.SolidLine if own else Qt.PenStyle.DotLine))
            painter.drawRect(transform.mapRect(QRectF(*figure.box)).intersected(place))
