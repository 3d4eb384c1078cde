"""A window of what the models have learned, one heat map at a time."""

from math import isnan
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QDialog, QScrollArea, QWidget

from kinegraph.app.files.exporting import ask_picture
from kinegraph.app.frame import theme
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import button, column, label, row
from kinegraph.app.training.trainer import Trainer
from kinegraph.app.window import Window
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import Project

if TYPE_CHECKING:
    from kinegraph.core.training.heat import Heat

FOR, AGAINST = "#3d8fd6", "#e8862e"
LONGEST_NAME = 170
SMALLEST_CELL = (40, 22)


class HeatMap(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heat: Heat | None = None

    def show_heat(self, heat: "Heat | None") -> None:
        self.heat = heat
        if heat:
            left, top, right = self._margins(heat)
            self.setMinimumSize(
                left + right + SMALLEST_CELL[0] * len(heat.columns), top + SMALLEST_CELL[1] * len(heat.rows)
            )
        self.update()

    def _margins(self, heat: "Heat") -> tuple[int, int, int]:
        """Left, top and right. The names of columns slant upwards."""
        left, slant = (
            min(max(map(self.fontMetrics().horizontalAdvance, names)), LONGEST_NAME)
            for names in (heat.rows, heat.columns)
        )
        return left + 18, round(slant * 0.65) + 24, round(slant * 0.6)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, heat = theme.colours(), self.heat
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.panel))
            if heat is None:
                return
            left, top, right = self._margins(heat)
            width = min((self.width() - left - right) // len(heat.columns), 84)
            height = min((self.height() - top) // len(heat.rows), 48)
            left += (self.width() - left - right - width * len(heat.columns)) // 2
            most = 1.0 if heat.shares else max(float(np.nanmax(np.abs(heat.values))), 1e-9)
            painter.setPen(QColor(colours.text))
            for (i, j), value in np.ndenumerate(heat.values):
                if not isnan(value):
                    cell = QRectF(left + j * width, top + i * height, width - 1, height - 1)
                    painter.fillRect(cell, QColor(colours.well))
                    painter.fillRect(
                        cell, theme.colour(FOR if value > 0 else AGAINST, 0.8 * min(abs(value) / most, 1))
                    )
                    text = f"{value:.0%}" if heat.shares else f"{value:+z.{1 + (most < 1 and width > 46)}f}"
                    painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text.replace("-", "−"))
            for i, name in enumerate(heat.rows):
                place = QRectF(0, top + i * height, left - 8, height)
                painter.drawText(
                    place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self._short(name)
                )
            for j, name in enumerate(heat.columns):
                painter.save()
                painter.translate(left + (j + 0.4) * width, top - 6)
                painter.rotate(-40)
                painter.drawText(0, 0, self._short(name))
                painter.restore()

    def _short(self, name: str) -> str:
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, LONGEST_NAME + 1)


class Learned(QDialog):
    """It stays open beside the window, and follows each training."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.heats: list[Heat] = []
        self.choice, self.legend, self.map = QComboBox(), label(role="muted", wrap=True), HeatMap()
        self.choice.currentIndexChanged.connect(self._choose)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.map)
        self._export = button("Export…", lambda: ask_picture(window, self.map, "heat map"))
        head = row(self.choice, self._export)
        head.setStretch(0, 1)
        self.setLayout(column(head, self.legend, scroll, margin=12, spacing=8))
        self.setWindowTitle("What the model learned")
        self.resize(760, 500)
        window.part(Trainer).trained.connect(self.read)
        window.document.scheme_changed.connect(self.read)
        self.show()

    def read(self) -> None:
        def work(project: Project, progress: Progress) -> "list[Heat]":
            from kinegraph.core.training.heat import heat_maps  # the models are slow to import

            return heat_maps(project)

        if self.isVisible():
            self._window.jobs.on_project("Reading the model", work, self._fill)

    def _fill(self, heats: "list[Heat]") -> None:
        chosen = self.choice.currentText()
        self.choice.clear()
        self.heats = heats
        self.choice.addItems([heat.title for heat in heats])
        self.choice.setCurrentIndex(max(0, self.choice.findText(chosen)))
        self._choose()

    def _choose(self) -> None:
        heat = self.heats[self.choice.currentIndex()] if self.choice.count() else None
        key = " Blue is for, and orange against." if heat and not heat.shares else ""
        self.legend.setText(
            heat.legend + key if heat else "There is no model yet. Label a little, then press Train."
        )
        self._export.setEnabled(heat is not None)
        self.map.show_heat(heat)


def install(window: Window) -> None:
    def show() -> None:
        learned = window.findChild(Learned) or Learned(window)
        learned.show()
        learned.raise_()
        learned.read()

    window.commands.add((Command("learned", "What the model learned…", "Model"), show))
