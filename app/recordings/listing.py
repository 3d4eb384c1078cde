"""The rows of the recordings list. A row's figures are read only when it is shown."""

from PySide6.QtCore import QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from kinegraph.app.frame import theme
from kinegraph.app.frame.painting import draw_text
from kinegraph.app.frame.widgets import Index, tip
from kinegraph.app.state.document import Document
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Recording
from kinegraph.core.project.summary import labelled_share


class Listing(QStringListModel):
    """Qt counts the rows several times for each, so they are kept on its side."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.shown: list[Recording] = document.recordings
        self._shares: dict[int, float] = {}
        document.edited.connect(self._forget)

    def show_matching(self, text: str) -> None:
        wanted = text.casefold()
        self.shown = [
            one for one in self._document.recordings if wanted in f"{one.name}\n{one.subject}".casefold()
        ]
        self.setStringList([one.name for one in self.shown])

    def _forget(self, edit: Edit) -> None:
        touched = {getattr(record, "recording", 0) for record in (*edit.removed, *edit.added)}
        self._shares = {one: share for one, share in self._shares.items() if edit and not {one, 0} & touched}
        self.dataChanged.emit(self.index(0), self.index(len(self.shown) - 1))

    def share(self, recording: Recording) -> float:
        document = self._document
        if recording.id not in self._shares:
            self._shares[recording.id] = labelled_share(document.project, recording, document.data)
        return self._shares[recording.id]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        recording = self.shown[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            subject = f"\nSubject: {recording.subject}" if recording.subject else ""
            return tip(f"{recording.name}{subject}\n{self.share(recording):.0%} labelled")
        return recording.name if role == Qt.ItemDataRole.DisplayRole else None


class RowPainter(QStyledItemDelegate):
    """A name, and a thin bar for how much of the recording is labelled."""

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self._listing = listing

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() + 18)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, recording = theme.colours(), self._listing.shown[index.row()]
        share, rect = self._listing.share(recording), QRectF(option.rect)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(colours.tint))
        line = rect.adjusted(10, 2, -10, -8)
        draw_text(painter, line.adjusted(0, 0, -38, 0), recording.name, colours.text)
        painter.setPen(QColor(colours.muted))
        percent = "<1%" if 0 < share < 0.005 else f"{share:.0%}"
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, percent)
        painter.fillRect(QRectF(line.left(), line.bottom(), line.width(), 2), QColor(colours.line))
        painter.fillRect(QRectF(line.left(), line.bottom(), line.width() * share, 2), QColor(colours.accent))
