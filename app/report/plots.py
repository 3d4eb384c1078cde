"""The report's charts as widgets."""

import html
from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from kinegraph.app.frame import theme
from kinegraph.app.frame.widgets import tip
from kinegraph.core.report.charts import FAINT, Bars, Curves, Matrix, shortened
from kinegraph.core.wording import duration

_ROW = 22


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """It neither pans nor zooms, so the wheel scrolls the page."""

    def __init__(self, across: str, up: str = "") -> None:
        colours = theme.colours()
        super().__init__(background=colours.panel, enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for side, name in (("bottom", across), ("left", up)):
            axis = self.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, hideOverlappingLabels=True, tickLength=3)
            if name:
                axis.setLabel(html.escape(name), color=colours.muted)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def write(
        self, text: str, x: float, y: float, anchor: tuple[float, float], ink: object, angle: int = 0
    ) -> None:
        item = pg.TextItem(text, ink, anchor=anchor, angle=angle)
        item.setPos(x, y)
        self.addItem(item)


class BarsPlot(Plot):
    def __init__(self, chart: Bars) -> None:
        super().__init__(chart.axis)
        colours, rows = theme.colours(), []
        for y, bar in enumerate(chart.bars):
            ends = np.cumsum([0, *(piece.length for piece in bar.pieces)])
            rows += [
                (start, piece.length, y, theme.colour(piece.colour, FAINT if piece.predicted else 1))
                for start, piece in zip(ends, bar.pieces, strict=False)
            ]
            self.write(bar.text, ends[-1], y, (0, 0.5), colours.muted)
        starts, lengths, places, brushes = map(list, zip(*rows, strict=True))
        self.addItem(
            pg.BarGraphItem(
                x0=starts, width=lengths, y=places, height=0.7, brushes=brushes, pen=pg.mkPen(None)
            )
        )
        names = [shortened(bar.name) for bar in chart.bars]
        axis = self.getAxis("left")
        axis.setTicks([list(enumerate(names))])
        axis.setTextPen(colours.text)
        axis.setWidth(14 + max(map(self.fontMetrics().horizontalAdvance, names)))
        self.getAxis("bottom").setTickDensity(0.6)
        if chart.whole and chart.longest < 10:
            self.getAxis("bottom").setTickSpacing(1, 1)
        self.invertY()
        room = 1.05 + max(len(bar.text) for bar in chart.bars) / 32
        self.setRange(xRange=(0, chart.longest * room), yRange=(-0.6, len(names) - 0.4), padding=0)
        self.setFixedHeight(48 + _ROW * len(names))


class CurvesPlot(Plot):
    def __init__(self, chart: Curves) -> None:
        super().__init__(chart.across, chart.up)
        colours = theme.colours()
        for line in chart.lines:
            pen = pg.mkPen(colours.accent, width=2)
            self.plot(
                line.x, line.y, pen=pen, symbol="o", symbolBrush=colours.accent, symbolPen=None, symbolSize=8
            )
            for x, y in zip(line.x, line.y, strict=True):
                self.write(f"{y:.1f}", x, y, (0.5, 1.2), colours.text)
        xs, ys = (np.concatenate([line[i] for line in chart.lines]) for i in (1, 2))
        room = max(1, 0.15 * np.ptp(ys))
        self.setRange(xRange=(0, 1.08 * xs.max()), yRange=(ys.min() - room, ys.max() + room), padding=0)
        self.setFixedHeight(340)


class MatrixPlot(Plot):
    """One unit is a cell. `chosen` is told of a click on a cell that has examples."""

    def __init__(self, chart: Matrix, chosen: Callable[[Matrix, tuple[int, int]], None]) -> None:
        super().__init__("")
        self.chart, self._chosen = chart, chosen
        colours, shares, metrics = theme.colours(), chart.shares, self.fontMetrics()
        rows, columns = ([shortened(name) for name in names] for names in (chart.rows, chart.columns))
        size = 36 if len(columns) <= 8 else 28
        slant = 0.72 * max(map(metrics.horizontalAdvance, columns)) + 16
        left, below = max(max(map(metrics.horizontalAdvance, rows)) + 36, slant) / size, (slant + 24) / size
        down, across = np.indices(shares.shape).reshape(2, -1)
        brushes = [theme.colour(colours.accent, 0.07 + 0.93 * share) for share in shares.flat]
        self.addItem(
            pg.BarGraphItem(x0=across, y0=down, width=0.96, height=0.96, brushes=brushes, pen=pg.mkPen(None))
        )
        for (i, j), share in np.ndenumerate(shares):
            if share:
                ink = colours.on_accent if share > 0.6 else colours.text
                self.write(chart.text(share), j + 0.48, i + 0.48, (0.5, 0.5), ink)
        for i, name in enumerate(rows):
            self.write(name, -0.05, i + 0.48, (1, 0.5), colours.text)
        for j, name in enumerate(columns):
            self.write(name, j + 0.6, len(rows) + 0.1, (1, 0.5), colours.text, 45)
        self.write(shortened(chart.down), -left, len(rows) / 2, (0.5, 0), colours.muted, 90)
        self.write(shortened(chart.across), len(columns) / 2, len(rows) + below, (0.5, 1), colours.muted)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.invertY()
        whole = QRectF(-left, 0, left + len(columns) + 0.2, len(rows) + below)
        self.setRange(whole, padding=0)
        self.setFixedSize((whole.size() * size).toSize())

    def _cell(self, event: QMouseEvent) -> tuple[int, int] | None:
        point: QPointF = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
        inside = 0 <= point.y() < len(self.chart.rows) and 0 <= point.x() < len(self.chart.columns)
        return (int(point.y()), int(point.x())) if inside else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chart, cell = self.chart, self._cell(event)
        live = cell in (chart.examples or {})
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if live else Qt.CursorShape.ArrowCursor)
        text = f"{chart.down} {chart.rows[cell[0]]}, {chart.across} {chart.columns[cell[1]]}" if cell else ""
        more = f": {duration(chart.seconds[cell])}\nClick for an example" if cell and live else ""
        self.setToolTip(tip(text + more))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (cell := self._cell(event)) and cell in (self.chart.examples or {}):
            self._chosen(self.chart, cell)

    mouseDoubleClickEvent = mousePressEvent
