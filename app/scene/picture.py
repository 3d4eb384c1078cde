"""The picture, with its people and their graph. The overlay is always that of the frame on show."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from kinegraph.app.scene import overlay
from kinegraph.app.scene.box_tools import DrawTool, MoveTool, ResizeTool
from kinegraph.app.scene.decoder import Decoded, Decoder, Request, as_image
from kinegraph.app.scene.drawing import PICTURE, Drawing
from kinegraph.app.scene.graph_tool import BandTool, GraphTool
from kinegraph.app.scene.state import Scene
from kinegraph.app.scene.tags import Tags
from kinegraph.app.scene.view import SceneView
from kinegraph.app.stage.figure import paint_figure, sample_at
from kinegraph.app.window import Window
from kinegraph.core.editing.people import Rect
from kinegraph.core.project.records import HAIR, Media
from kinegraph.core.scene.moment import Figure


class PictureView(SceneView):
    def __init__(self, window: Window, scene: Scene) -> None:
        super().__init__(window, scene)
        self.shown: Decoded | None = None
        self.trouble = ""
        """Why the picture cannot be shown."""
        self._asked: tuple[Media, int] | None = None
        self._whole_image: QImage | None = None
        self._ahead: tuple[Drawing, Tags] | None = None
        self._moving: dict[int, Rect] = {}
        self.graph, self.mover = GraphTool(self), MoveTool(self)
        corners, sides = ResizeTool(self, corners=True), ResizeTool(self, corners=False)
        self.tools = [BandTool(self), corners, self.graph, sides, self.mover, DrawTool(self)]
        self.decoder = Decoder(self)
        self.decoder.decoded.connect(self._show)
        self.decoder.failed.connect(self._fail)
        window.closing.connect(self.decoder.close)
        window.place.moved.connect(self._ask)
        window.document.data_changed.connect(self._ask)
        window.signals.changed.connect(self.refresh)
        window.playback.changed.connect(self.refresh)
        window.jobs.started.connect(self.update)
        window.jobs.ended.connect(lambda: self.update())

    def wanted(self) -> bool:
        return self.document.data.pictures is not None

    @property
    def frame(self) -> int:
        """The frame on show, which follows the playhead as fast as it can be decoded."""
        return self.shown.frame if self.shown else self.place.frame

    @property
    def _size(self) -> tuple[int, int]:
        media = self.document.data.pictures
        return (media.width, media.height) if media else (1, 1)

    @property
    def whole(self) -> QRectF:
        """Where the picture is."""
        return self.transform.mapRect(QRectF(0, 0, *self._size))

    def fitted(self) -> QTransform:
        width, height = self._size
        scale = min(self.width() / width, self.height() / height)
        left, top = (self.width() - scale * width) // 2, (self.height() - scale * height) // 2
        return QTransform(scale, 0, 0, scale, left, top)

    def _ask(self) -> None:
        data, frame = self.document.data, self.place.frame
        if self._asked and self._asked[0] != data.pictures:
            self.shown, self._asked, self.trouble = None, None, ""
        if data.pictures and self._asked != (data.pictures, frame):
            self._asked = (data.pictures, frame)
            self.decoder.request(Request(data, frame, round(self.whole.width() * self.devicePixelRatioF())))
            if self.shown and not self.host.playback.playing:  # while that is being decoded
                self._ahead = self._lay_out(frame)
        if self.shown is None or data.wearers:
            self.refresh()

    def _show(self, decoded: Decoded) -> None:
        if decoded.media == self.document.data.pictures:
            self.shown, self._whole_image, self.trouble = decoded, None, ""
            ahead = self._ahead
            self.refresh()
            if ahead and ahead[0].moment.frame == decoded.frame:
                self._laid = ahead

    def refresh(self) -> None:
        self._ahead = None
        super().refresh()

    def _fail(self, media: Media, error: Exception) -> None:
        if media == self.document.data.pictures:
            if not self.trouble:
                self.host.notices.fail(error)
            self.shown, self.trouble = None, "The picture cannot be read. Its boxes and labels are safe."
            self.refresh()

    def preview(self, rects: dict[int, Rect]) -> None:
        """Show boxes where a drag has them."""
        self._moving = rects
        self.refresh()

    def lay_out(self) -> tuple[Drawing, Tags]:
        return self._lay_out(self.frame)

    def _lay_out(self, frame: int) -> tuple[Drawing, Tags]:
        moment = self.scene.at(frame)
        if not self.dragging:
            self._moving = {}
        for person, rect in self._moving.items():
            figure = moment.people.get(
                person, Figure(self.document.data.people[person].name, rect, False, [], None)
            )
            moment = moment._replace(people=moment.people | {person: figure._replace(box=rect)})
        bounds = self.whole.intersected(QRectF(self.rect()))
        return overlay.lay_out(moment, self.transform, self.whole, bounds, self.font(), self.place.people)

    def paint(self, painter: QPainter) -> None:
        data, whole = self.document.data, self.whole
        during = data.time_of(0) - HAIR <= self.place.time <= data.time_of(data.frames) + HAIR
        if self.shown and during:
            image = self.shown.reduced
            if image.width() < min(whole.width() * painter.deviceTransform().m11(), self._size[0]) - 1:
                image = self._whole_image = self._whole_image or as_image(self.shown.pixels)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(whole, image)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_keypoints(painter)
        if during:
            overlay.paint_overlay(painter, *self.laid, self.place.people, self.scene.pair)
        if advice := self.trouble or (self._advice() if during else "There is no picture at this time."):
            self.paint_advice(painter, advice)

    def _advice(self) -> str:
        data, chosen, keys = self.document.data, self.place.people, self.host.commands.keys
        if self.dragging or self.host.playback.playing:
            return ""
        if not data.people:
            return (
                ""
                if self.host.jobs.foremost()
                else "Drag a box around each person, or choose People ▸ Find people."
            )
        if data.tracks and not (self.laid[0].spots or chosen):
            return f"No one has a box here. {keys('person_on')} goes to the next who has."
        boxes = data.tracks[chosen[0]].boxes if len(chosen) == 1 and chosen[0] in data.tracks else []
        if len(boxes) == 1 and boxes[0].source == "drawn" and data.frames > 1:
            return f"This box stays put. Move it in a later frame, or press {keys('follow')} to follow them."
        return ""

    def _paint_keypoints(self, painter: QPainter) -> None:
        """Joints in two dimensions are in the picture's pixels."""
        time, origin = self.document.data.time_of(self.frame), self.transform.map(QPointF())
        for person, body in self.host.signals.bodies.items():
            channels = self.host.signals.channels[person]
            if len(body.upright) == 2 and (sample := sample_at(channels, time)) is not None:
                scale = self.transform.m11()
                points = channels.positions(slice(sample, sample + 1))[0] * scale + [origin.x(), origin.y()]
                width = min(max(body.size * scale / 70, 1.5), 4)
                paint_figure(painter, body, points, np.zeros(len(points)), width, QColor(PICTURE.paper))
