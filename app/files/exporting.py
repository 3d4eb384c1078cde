"""Export: the labels in any format, and the stage or the timeline as a picture."""

from pathlib import Path

from PySide6.QtCore import QPoint, QSaveFile
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import tool
from kinegraph.app.timeline.panel import Timeline
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.registry import WRITERS, Format
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import Project


def ask_format(window: Window) -> None:
    formats, predicted = QComboBox(), QCheckBox("Fill in with predictions wherever I have no label")
    formats.addItems([entry.title for entry in WRITERS])
    formats.setCurrentIndex(
        [entry.name for entry in WRITERS].index("people" if window.document.data.tracked else "segments")
    )
    predicted.setEnabled(bool(window.document.project.results.predicted()))
    fields: dict[str, QWidget] = {"Format": formats, "_predicted": predicted}
    dialogs.Form(
        window,
        "Export",
        fields,
        lambda: ask_path(window, WRITERS[formats.currentIndex()], predicted.isChecked()),
        "Export…",
    )


def ask_path(window: Window, entry: Format, predicted: bool = False) -> None:
    def start(out: Path) -> None:
        def write(project: Project, progress: Progress) -> list[str]:
            from kinegraph.core.formats.exporting import export

            return export(project, out, entry.name, predicted, progress)

        window.jobs.on_project("Exporting", write, lambda notes: window.report(f"Exported {out.name}", notes))

    name = f"{window.document.path.stem} {entry.name}"
    dialogs.ask_where(window, "Export", name, {entry.title: entry.suffixes[0]}, start)


def save_picture(window: Window, widget: QWidget, out: Path) -> None:
    """Write what a widget shows: as vectors to `.svg`, and otherwise as a PNG of twice its size."""
    from kinegraph.core.formats.exporting import refuse_precious

    refuse_precious(window.document.project, [out])
    file = QSaveFile(str(out))
    if file.open(QSaveFile.OpenModeFlag.WriteOnly):
        if out.suffix.lower() == ".svg":
            vectors = QSvgGenerator()
            vectors.setOutputDevice(file)
            vectors.setSize(widget.size())
            vectors.setViewBox(widget.rect())
            vectors.setResolution(widget.logicalDpiX())
            with QPainter(vectors) as painter:
                widget.render(painter, QPoint())
        else:
            image = QImage(widget.size() * 2, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(2)
            widget.render(image)
            image.save(file, "PNG")  # type: ignore[call-overload]
    if not file.isOpen() or not file.commit():
        raise KinegraphError(f"{out}: {file.errorString()}.")
    window.say(f"Exported {out.name}")


def ask_picture(window: Window, widget: QWidget, what: str) -> None:
    if not widget.isVisible():
        raise KinegraphError(f"This recording has nothing on the {what}.")
    name, kinds = f"{window.document.data.name} {what}".replace("/", " "), {"PNG": ".png", "SVG": ".svg"}
    dialogs.ask_where(
        window, f"Export the {what}", name, kinds, lambda out: save_picture(window, widget, out)
    )


def install(window: Window) -> None:
    window.commands.add(
        (Command("export", "Export…", "File", "Ctrl+E", "tray-arrow-up"), lambda: ask_format(window)),
        (
            Command("export_stage", "Export the stage as a picture…", "File"),
            lambda: ask_picture(window, window.stage, "stage"),
        ),
        (
            Command("export_timeline", "Export the timeline as a picture…", "File"),
            lambda: ask_picture(window, window.part(Timeline).canvas, "timeline"),
        ),
    )
    window.toolbar.addWidget(tool(window.commands["export"], text=True))
