"""Reads pictures on one thread of its own, so that the window never waits for them."""

import threading
from collections import OrderedDict
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from kinegraph.core.arrays import Array
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Media

if TYPE_CHECKING:
    from kinegraph.core.formats.pictures import Pictures

KEPT_BYTES = 256 << 20
BEHIND = 16
"""Frames that are kept on the way to one that lies just behind the last, for the next steps back."""


class Request(NamedTuple):
    data: RecordingData
    frame: int
    width: int
    """The pixels across which it will be shown."""


class Decoded(NamedTuple):
    media: Media | None
    frame: int
    pixels: Array
    """(H, W, 3), whole."""
    reduced: QImage
    """Smaller by a whole factor, but no narrower than was asked for."""


def as_image(pixels: Array, width: int = 0) -> QImage:
    """An image of RGB pixels that is quick to paint, averaged down by a whole factor to no less than `width`."""
    import cv2  # slow to import

    height, across = pixels.shape[:2]
    if width and (factor := min(across // width, height)) > 1:
        size = (across // factor, height // factor)
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    image = QImage(
        pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888
    )
    return image.convertToFormat(QImage.Format.Format_RGB32)


class Decoder(QObject):
    """A new request takes the place of the one that is waiting, so playback drops frames and never falls behind."""

    decoded = Signal(object)
    failed = Signal(object, object)
    """With the media and the error."""
    _done = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wake = threading.Condition()
        self._waiting: Request | None = None
        self._closed = False
        self._thread: threading.Thread | None = None
        self._media: Media | None = None
        self._pictures: Pictures | None = None
        self._kept: OrderedDict[int, Array] = OrderedDict()
        self._last = 0
        self._done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def request(self, request: Request) -> None:
        if self._thread is None and not self._closed:
            self._thread = threading.Thread(target=self._run, name="kinegraph: pictures", daemon=True)
            self._thread.start()
        with self._wake:
            self._waiting = request
            self._wake.notify()

    def close(self) -> None:
        with self._wake:
            self._closed = True
            self._wake.notify()
        if self._thread:
            self._thread.join(5)

    def _deliver(self, request: Request, outcome: Decoded | Exception) -> None:
        if self._closed:
            return
        if isinstance(outcome, Decoded):
            self.decoded.emit(outcome)
        else:
            self.failed.emit(request.data.pictures, outcome)

    def _run(self) -> None:
        while request := self._next():
            outcome: Decoded | Exception
            try:
                pixels = self._read(request)
                outcome = Decoded(
                    request.data.pictures, request.frame, pixels, as_image(pixels, request.width)
                )
            except Exception as error:
                self._let_go()
                outcome = error
            if not self._closed:
                self._done.emit(request, outcome)
        self._let_go()

    def _next(self) -> Request | None:
        with self._wake:
            self._wake.wait_for(lambda: self._waiting or self._closed)
            request, self._waiting = self._waiting, None
            return None if self._closed else request

    def _let_go(self) -> None:
        if self._pictures:
            self._pictures.close()
        self._pictures = None
        self._kept.clear()

    def _read(self, request: Request) -> Array:
        from kinegraph.core.formats.media import open_pictures  # the readers are slow to import

        media, frame, kept = request.data.pictures, request.frame, self._kept
        if self._pictures is None or media != self._media:
            self._let_go()
            self._pictures, self._media, self._last = open_pictures(request.data), media, 0
        if frame not in kept:
            stepping_back = media and media.format == "video" and 0 < self._last - frame <= BEHIND
            for one in range(max(0, frame - BEHIND) if stepping_back else frame, frame + 1):
                kept[one] = self._pictures.read(one)
                kept.move_to_end(one)
                while len(kept) > max(1, KEPT_BYTES // kept[one].nbytes):
                    kept.popitem(last=False)
        self._last = frame
        return kept[frame]
