"""A page of the Report: a row of choices above blocks that scroll."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QScrollArea, QWidget

from kinegraph.app.frame.widgets import Item, Panel, column, hint, label, row
from kinegraph.app.report.plots import BarsPlot, CurvesPlot, MatrixPlot
from kinegraph.app.window import Window
from kinegraph.core.report.charts import Bars, Block, Curves, Figures, Matrix, Table, Text

_HALF = 480
"""Pixels. A chart that is wider has a row to itself."""


class Sheet(Panel):
    """Subclasses fill it in `refresh`, which runs whenever it comes into view."""

    def __init__(self, window: Window, *choices: Item) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        self.blocks: Sequence[Block] = []
        self._empty = ""
        self._clicked: tuple[object, int] = None, 0
        self._area = QScrollArea(widgetResizable=True)
        self.setLayout(column(*[row(*choices, margin=10)] * bool(choices), self._area, spacing=0))
        window.restyled.connect(lambda: self.fill(self.blocks, self._empty))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def fill(self, blocks: Sequence[Block], empty: str = "") -> None:
        """`empty` says what to do if there are no blocks."""
        self.blocks, self._empty = blocks, empty
        grid, line, side = QGridLayout(), 0, 0
        grid.setContentsMargins(14, 8, 14, 14)
        grid.setHorizontalSpacing(28)
        grid.setVerticalSpacing(12)
        for block in blocks:
            widget = self._widget(block)
            wide = isinstance(block, Text | Figures | Curves) or widget.minimumSizeHint().width() > _HALF
            if side and wide:
                line, side = line + 1, 0
            grid.addWidget(widget, line, side, 1, 1 + wide)
            line, side = line + (wide or side), int(not wide and not side)
        grid.setRowStretch(line + 1, 1)
        for side in (0, 1):
            grid.setColumnStretch(side, 1)
        if old := self._area.takeWidget():
            old.deleteLater()
        self._area.setWidget(Panel(grid if blocks else column(hint(empty))))

    def _widget(self, block: Block) -> QWidget:
        if isinstance(block, Text):
            return label(block.text, "muted" * block.note, wrap=True)
        if isinstance(block, Figures):
            figures = [
                column(label(v, "figure"), label(name, "muted"), spacing=0)
                for name, v in block.values.items()
            ]
            return Panel(row(*figures, None, spacing=36))
        body: Item
        if isinstance(block, Table):
            body = row(_grid(block), None)
        elif isinstance(block, Matrix):
            body = row(MatrixPlot(block, self._show_example), None)
        else:
            body = BarsPlot(block) if isinstance(block, Bars) else CurvesPlot(block)
        return Panel(column(label(block.title, "heading", wrap=True), body, None))

    def _show_example(self, chart: Matrix, cell: tuple[int, int]) -> None:
        """Each click on a cell goes to its next example, in the main window."""
        present = {recording.id for recording in self._document.recordings}
        examples = [
            one
            for one in (chart.examples or {})[cell]
            if one.recording in present and one.tier in self._document.scheme.tiers
        ]
        if examples:
            turn = (self._clicked[1] + 1) % len(examples) if self._clicked[0] == (id(chart), cell) else 0
            self._clicked, one = ((id(chart), cell), turn), examples[turn]
            self._window.place.go_to(one.recording, one.start, one.end, one.lane)
            self._window.say(
                f"{chart.down} {chart.rows[cell[0]]}, {chart.across} {chart.columns[cell[1]]}: "
                f"example {turn + 1} of {len(examples)}"
            )
            self._window.activateWindow()


def _grid(table: Table) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    grid.setVerticalSpacing(5)
    for i, cells in enumerate(table.rows):
        for j, cell in enumerate(cells):
            side = Qt.AlignmentFlag.AlignLeft if j < table.names else Qt.AlignmentFlag.AlignRight
            grid.addWidget(label(cell, "" if i else "muted"), i, j, side)
    return grid


def offer(choice: QComboBox, options: dict[str, object]) -> None:
    """Refill a choice, and keep what was chosen if it is still there."""
    chosen = choice.currentText()
    choice.clear()
    for name, value in options.items():
        choice.addItem(name, value)
    choice.setCurrentIndex(max(0, choice.findText(chosen)))
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    choice.setMaximumWidth(220)
