"""The page that opens when there is no project: the samples, and the way to one's own."""

from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QColor, QIcon, QPainter, QPainterPath, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from kinegraph.app.files import projects
from kinegraph.app.frame import theme
from kinegraph.app.frame.activity import Activity
from kinegraph.app.frame.jobs import Jobs
from kinegraph.app.frame.notices import Notices
from kinegraph.app.frame.widgets import button, column, label, row, tip
from kinegraph.sample_data.catalogue import SAMPLES, Sample, project_of

PICTURE = QSize(384, 216)


class SampleCard(QAbstractButton):
    def __init__(self, sample: Sample) -> None:
        super().__init__()
        self._sample = sample
        self._picture = QPixmap(str(files("kinegraph.resources") / f"{sample.name}.jpg"))
        self.setText(sample.title)
        self.setFixedSize(PICTURE.width(), PICTURE.height() + 88)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, outline, top = theme.colours(), QPainterPath(), PICTURE.height()
        outline.addRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 10, 10)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillPath(outline, QColor(colours.panel))
            painter.setClipPath(outline)
            painter.drawPixmap(0, 0, PICTURE.width(), top, self._picture)
            painter.setClipping(False)
            lit = self.underMouse() or self.hasFocus()
            painter.strokePath(outline, QPen(QColor(colours.accent if lit else colours.line), 2))
            painter.setPen(QColor(colours.muted))
            painter.drawText(
                QRectF(16, top + 36, self.width() - 32, 48), Qt.TextFlag.TextWordWrap, self._sample.summary
            )
            font = painter.font()
            font.setBold(True)
            font.setPointSizeF(font.pointSizeF() * 1.15)
            painter.setFont(font)
            painter.setPen(QColor(colours.text))
            painter.drawText(16, top + 27, self._sample.title)


class Welcome(QWidget):
    wanted = Signal(object)
    """The path of the project to open."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Kinegraph")
        self.notices = Notices()
        self._jobs = Jobs(Path(), self)
        self._jobs.failed.connect(self.notices.fail)
        self.cards = [SampleCard(sample) for sample in SAMPLES]
        for card, sample in zip(self.cards, SAMPLES, strict=True):
            card.clicked.connect(lambda _=False, sample=sample: self._open_sample(sample))
        logo = QLabel(pixmap=QIcon(str(files("kinegraph.resources") / "icon.svg")).pixmap(64, 64))
        motto = label(
            "Label what people do, alone and together. Press Train. See the rest labelled.", "muted"
        )
        own = row(
            button("New project…", lambda: projects.create(self, self.wanted.emit), primary=True),
            button("Open a project…", lambda: projects.choose(self, self.wanted.emit)),
        )
        for path in projects.recent()[:3]:
            name = self.fontMetrics().elidedText(path.stem, Qt.TextElideMode.ElideMiddle, 140)
            recent = button(name, partial(self.wanted.emit, path))
            recent.setToolTip(tip(str(path)))
            recent.setIcon(theme.icon("history"))
            own.addWidget(recent)
        own.addStretch()
        busy = Activity(self._jobs, self._jobs.foremost, 0.2)
        page = column(
            row(logo, column(label("Kinegraph", "title"), motto, spacing=0), None, spacing=16),
            column(
                row(
                    label("Try a sample", "heading"),
                    label("synthetic, and partly labelled", "muted"),
                    None,
                    busy,
                ),
                row(*self.cards, spacing=16),
                spacing=10,
            ),
            column(label("Work on your own recordings", "heading"), own, spacing=10),
            spacing=28,
        )
        self.setLayout(column(self.notices, None, row(None, page, None, margin=24), None, spacing=0))
        self.resize(920, 620)

    def _open_sample(self, sample: Sample) -> None:
        if not self._jobs.running:
            self._jobs.start(
                f"Opening {sample.title}", lambda progress: project_of(sample, progress), self.wanted.emit
            )

    def closeEvent(self, event: QCloseEvent) -> None:
        for job in self._jobs.running:
            job.cancel()
