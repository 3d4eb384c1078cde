"""The user's segments as a table that can be searched. A click on a row goes to its place."""

from itertools import chain
from operator import attrgetter

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, QTimer
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableView

from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import ROOT, Index, Panel, clock, column, hint, row, tip
from kinegraph.app.state.document import Document
from kinegraph.app.window import Window
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import Person, Segment

COLUMNS = ("Label", "Start", "Length", "Person", "Tier", "End", "Note", "Recording", "Source")


class Rows(QAbstractTableModel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._scheme = document.scheme
        self._names: dict[int, str] = {}
        self.segments: list[Segment] = []

    def refill(self, everywhere: bool, tier: int | None, search: str) -> None:
        """A segment is listed if each word of the search is in its label, note, person, recording, rater or source."""
        document = self._document
        people = document.project.records(Person) if everywhere else document.data.people.values()
        found = self._candidates(everywhere, tier)
        self.beginResetModel()
        self._scheme = document.scheme
        self._names = names = {
            one.id: one.name for one in (*people, *document.recordings, *self._scheme.labels.values())
        }
        for word in search.casefold().split():
            named = {one for one, name in names.items() if word in name.casefold()}
            found = [
                s
                for s in found
                if named & {s.label, s.person, s.recording}
                or word in f"{s.note} {s.rater} {s.source}".casefold()
            ]
        self.segments = found
        self.endResetModel()

    def _candidates(self, everywhere: bool, tier: int | None) -> list[Segment]:
        """In the order of recordings and of time."""
        document = self._document

        def wanted(one: Segment | LaneKey) -> bool:
            return tier in (None, one.tier) and not (document.blind and one.rater)

        if everywhere:
            order = {recording.id: i for i, recording in enumerate(document.recordings)}
            found = [
                s
                for s in document.project.records(Segment)
                if wanted(s) and s.label in document.scheme.labels
            ]
            return sorted(found, key=lambda segment: (order.get(segment.recording, 0), segment.start))
        lanes = [lane.segments for key, lane in document.data.lanes.items() if wanted(key)]
        return sorted(chain(*lanes, filter(wanted, document.data.points)), key=attrgetter("start"))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.segments)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        return (
            COLUMNS[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | QColor | None:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cells(self.segments[index.row()])[index.column()]
        if role == Qt.ItemDataRole.DecorationRole and not index.column():
            return QColor(self._scheme.labels[self.segments[index.row()].label].colour)
        if role == Qt.ItemDataRole.ToolTipRole:
            cells = zip(COLUMNS, self._cells(self.segments[index.row()]), strict=True)
            return tip("\n".join(f"{name}: {cell}" for name, cell in cells if cell))
        return None

    def _cells(self, s: Segment) -> list[str]:
        length = f"{s.end - s.start:.1f} s" if s.end > s.start else "point"
        label, person, recording = (self._names.get(one, "") for one in (s.label, s.person, s.recording))
        return [
            label,
            clock(s.start, 1),
            length,
            person,
            self._scheme.tiers[s.tier].name,
            clock(s.end, 1),
            s.note,
            recording,
            " by ".join(filter(None, [s.source, s.rater])),
        ]


class SegmentTable(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._document, self._place = window.document, window.place
        self.rows = Rows(window.document)
        self.search = QLineEdit(placeholderText="Search labels and notes", clearButtonEnabled=True)
        self.tier, self.scope = QComboBox(), QComboBox()
        self.scope.addItems(["This recording", "All recordings"])
        self.tier.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.view = QTableView(showGrid=False, wordWrap=False)
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setModel(self.rows)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for i, width in enumerate((128, 66, 62, 60, 90, 66, 140, 110, 110)):
            self.view.setColumnWidth(i, width)
        self._empty = hint()
        layout = column(column(self.search, row(self.tier, self.scope), margin=8, spacing=4), spacing=0)
        layout.addWidget(self.view, stretch=1)
        layout.addWidget(self._empty, stretch=1)
        self.setLayout(layout)
        for widget in (self.search, self.tier, self.scope, self.view):
            widget.setFocusPolicy(
                Qt.FocusPolicy.ClickFocus if widget is self.search else Qt.FocusPolicy.NoFocus
            )
        self._soon = QTimer(self, singleShot=True, interval=250)
        self._soon.timeout.connect(self._refill)
        document = window.document
        for signal in (
            document.data_changed,
            document.scheme_changed,
            document.prediction_changed,
            self.search.textChanged,
        ):
            signal.connect(lambda: self._soon.start())
        window.closing.connect(self._soon.stop)
        self.tier.activated.connect(self._refill)
        self.scope.activated.connect(self._refill)
        self.view.clicked.connect(self._go)
        self.search.returnPressed.connect(self._go_to_next)

    def showEvent(self, event: QShowEvent) -> None:
        self._refill()

    def _refill(self) -> None:
        if not self.isVisible():
            return
        tiers, chosen = list(self._document.scheme.tiers.values()), self.tier.currentText()
        self.tier.clear()
        self.tier.addItems(["All tiers", *(tier.name for tier in tiers)])
        self.tier.setCurrentText(chosen)
        scrolled, index = self.view.verticalScrollBar().value(), self.tier.currentIndex()
        self.rows.refill(
            bool(self.scope.currentIndex()), tiers[index - 1].id if index else None, self.search.text()
        )
        self.view.verticalScrollBar().setValue(scrolled)
        self.view.setVisible(bool(self.rows.segments))
        self._empty.setVisible(not self.rows.segments)
        self._empty.setText(
            "No segment matches."
            if self.search.text() or index
            else "Drag a range on the timeline, and press a label's key."
        )

    def _go(self, index: QModelIndex) -> None:
        segment = self.rows.segments[index.row()]
        self._place.go_to(segment.recording, segment.start, segment.end, LaneKey.of(segment))
        if segment in self._document.data.segments:
            self._place.select_segments([segment])
        self.search.clearFocus()

    def _go_to_next(self) -> None:
        """Enter in the search field goes to the first match after the playhead, or else to the very first."""
        self._refill()
        here, segments = (self._document.data.id, self._place.time), self.rows.segments
        later = (i for i, s in enumerate(segments) if s.recording == here[0] and s.start > here[1])
        if segments:
            self._go(self.rows.index(next(later, 0), 0))


def install(window: Window) -> SegmentTable:
    table = SegmentTable(window)
    window.tabs.addTab(table, "Segments")

    def find() -> None:
        window.tabs.setCurrentWidget(table)
        table.search.setFocus()
        table.search.selectAll()

    window.commands.add((Command("find", "Find a segment", "Edit", "Ctrl+F"), find))
    return table
