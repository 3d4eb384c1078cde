"""Export of the picture with its overlay: this frame as PNG or SVG, or a clip as MP4."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from kinegraph.app.files.exporting import save_picture
from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import Command
from kinegraph.app.scene import overlay
from kinegraph.app.scene.decoder import as_image
from kinegraph.app.scene.views import Views
from kinegraph.app.window import Window
from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import Progress, each
from kinegraph.core.project.records import HAIR, Media
from kinegraph.core.scene.moment import Moment


def _page(media: Media) -> QSize:
    """The size at which the overlay is laid out. Pixels are written at twice that, so that its text is sharp."""
    longest = max(media.width, media.height)
    scale = min(max(longest / 2, 640), 960) / longest
    return QSize(max(1, round(media.width * scale)), max(1, round(media.height * scale)))


def _paint(painter: QPainter, media: Media, pixels: Array, moment: Moment, font: QFont) -> None:
    page = _page(media)
    whole = QRectF(0, 0, page.width(), page.height())
    transform = QTransform.fromScale(page.width() / media.width, page.height() / media.height)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(whole, as_image(pixels, 2 * page.width()))
    overlay.paint_overlay(painter, *overlay.lay_out(moment, transform, whole, whole, font))


class Still(QWidget):
    """One frame, without the handles, zoom and margins of the stage."""

    def __init__(self, media: Media, pixels: Array, moment: Moment) -> None:
        super().__init__()
        self._shown = media, pixels, moment
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.resize(_page(media))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint(painter, *self._shown, self.font())


def _save_still(window: Window, out: Path) -> None:
    scene, picture, _ = window.part(Views)
    if picture.shown is None or picture.shown.media is None:
        raise KinegraphError(
            "The picture cannot be read, so it cannot be exported. Try File ▸ Find missing media."
        )
    save_picture(window, Still(picture.shown.media, picture.shown.pixels, scene.at(picture.frame)), out)


def _save_film(window: Window, media: Media, out: Path) -> None:
    """Of the selected range, or else of the whole recording."""
    from kinegraph.core.formats.exporting import refuse_precious

    data, moments, font = window.document.data, window.part(Views).scene.moments, window.font()
    frames = range(*np.searchsorted(data.frame_times, np.array(window.place.range or data.span) - HAIR))
    refuse_precious(window.document.project, [out])
    if not frames:
        raise KinegraphError("There are no pictures in the selected range. Select another, or none.")

    def painted(progress: Progress) -> Iterator[tuple[float, Array]]:
        from kinegraph.core.formats.media import open_pictures

        image = QImage(_page(media) * 2, QImage.Format.Format_RGBX8888)
        image.setDevicePixelRatio(2)
        with open_pictures(data) as pictures:
            for frame in each(frames, progress, f"Exporting {out.name}"):
                with QPainter(image) as painter:
                    _paint(painter, media, pictures.read(frame), moments.at(frame), font)
                pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
                yield data.time_of(frame) - data.time_of(frames.start), pixels

    def write(progress: Progress) -> None:
        from kinegraph.core.scene.film import write_film  # PyAV is slow to import
        from kinegraph.core.sound import RATE, load_sound

        sound, size = load_sound(data, progress), _page(media) * 2
        samples = (
            sound.samples[round((data.time_of(frames.start) - data.time_of(0)) * RATE) :] if sound else None
        )
        write_film(out, painted(progress), (size.width(), size.height()), 1 / data.step, samples)

    window.jobs.start("Exporting", write, lambda _: window.say(f"Exported to {out}"))


def _pictures(window: Window) -> Media:
    if (media := window.document.data.pictures) is None:
        raise KinegraphError("This recording has no pictures. File ▸ Export the stage writes its plan.")
    return media


def save(window: Window, film: bool, out: Path) -> None:
    window.commands.attempt(
        lambda: _save_film(window, _pictures(window), out) if film else _save_still(window, out)
    )


def ask(window: Window, film: bool) -> None:
    _pictures(window)
    kinds = {"MP4": ".mp4"} if film else {"PNG": ".png", "SVG": ".svg"}
    title = "Export the selected range" if film and window.place.range else "Export"
    name = f"{window.document.data.name} graph"
    dialogs.ask_where(window, title, name, kinds, lambda out: save(window, film, out))


def install(window: Window) -> None:
    window.commands.add(
        (
            Command("export_frame", "Export this frame with its graph…", "File"),
            lambda: ask(window, film=False),
        ),
        (Command("export_film", "Export the video with its graph…", "File"), lambda: ask(window, film=True)),
    )
