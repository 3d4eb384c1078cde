"""Export: the labels in any format, and the stage or the timeline as a picture."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QSaveFile
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from kinegraph.app.files.flags import in_our_words
from kinegraph.app.frame import dialogs, settings
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import tool
from kinegraph.app.timeline.panel import Timeline
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.registry import WRITERS, Format
from kinegraph.core.progress import Progress
from kinegraph.core.project.records import Recording
from kinegraph.core.project.store import Project
from kinegraph.core.project.summary import has_boxes

if TYPE_CHECKING:
    from kinegraph.core.formats.exporting import Exported


def ask_format(window: Window) -> None:
    """It offers the formats that can hold something of this project, and starts as it was last left."""
    document, formats, scope = window.document, QComboBox(), QComboBox()
    boxes = has_boxes(document.project)
    entries = [entry for entry in WRITERS if boxes or entry.holds != "people"]
    names, memory = [entry.name for entry in entries], f"export/{'people' if boxes else 'segments'}"
    name, fill = settings.get(memory, [memory.partition("/")[2], False])
    formats.addItems([entry.title for entry in entries])
    formats.setCurrentIndex(names.index(name) if name in names else 0)
    scope.addItems(["All recordings", "This recording"])
    predicted = QCheckBox("Fill in with predictions wherever I have no label")
    predicted.setEnabled(bool(document.project.results.predicted()))
    predicted.setChecked(fill and predicted.isEnabled())

    def go_on() -> None:
        entry = entries[formats.currentIndex()]
        settings.put(memory, [entry.name, predicted.isChecked()])
        ask_path(
            window, entry, predicted.isChecked(), document.data.recording if scope.currentIndex() else None
        )

    fields: dict[str, QWidget] = (
        {"Format": formats, "Of": scope} if document.recordings[1:] else {"Format": formats}
    )
    dialogs.Form(window, "Export", fields | {"_predicted": predicted}, go_on, "Export…")


def ask_path(window: Window, entry: Format, predicted: bool = False, only: Recording | None = None) -> None:
    def start(out: Path) -> None:
        def write(project: Project, progress: Progress) -> "Exported":
            from kinegraph.core.formats.exporting import export

            return export(project, out, entry.name, predicted, progress, [only.id] if only else None)

        def done(exported: "Exported") -> None:
            window.report(f"Exported to {exported.place}", [*map(in_our_words, exported.notes)])

        window.jobs.on_project("Exporting", write, done)

    name = only.name if only else window.document.path.stem
    name += f" {entry.name}" * (f".{entry.name}" != entry.suffixes[0].lower())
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
        raise KinegraphError(f"{out}: {file.errorString()}. Choose another place.")
    window.say(f"Exported to {out}")


def ask_picture(window: Window, widget: QWidget, what: str) -> None:
    if not widget.isVisible():
        raise KinegraphError(f"This recording has nothing on the {what}. Open another.")
    name, kinds = f"{window.document.data.name} {what}", {"PNG": ".png", "SVG": ".svg"}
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
