"""A row of the timeline, and which of its spans are in view."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from kinegraph.app.frame import theme
from kinegraph.app.frame.painting import draw_text
from kinegraph.app.timeline.scale import GUTTER, Scale
from kinegraph.core.arrays import Array


class Row:
    """Rows are made anew whenever what they show changes. The canvas sets `top` and `height`."""

    title = ""
    least = 24
    """The height that it needs."""
    most = 0
    """The height to which it may grow, if that is more."""
    pinned = False
    """Whether it stays in view, above the others, while they scroll."""
    top = 0
    height = 0

    def paint(self, painter: QPainter, scale: Scale) -> None:
        """Paint what lies to the right of the gutter."""

    def paint_title(self, painter: QPainter) -> None:
        draw_text(
            painter, QRectF(10, self.top, GUTTER - 14, min(self.height, 24)), self.title, theme.colours().text
        )

    def tip(self, time: float, y: float) -> str:
        """Plain text on what is under the pointer."""
        return ""


def visible(spans: Array, scale: Scale) -> tuple[Array, Array, Array]:
    """The spans in view, at most one a pixel, with the pixels at which each starts and ends.

    `spans` has ordered `start` and `end` fields. Those wide enough are parted by a pixel.
    """
    spans = spans[
        np.searchsorted(spans["end"], scale.start, "right") : np.searchsorted(spans["start"], scale.end)
    ]
    left = np.rint(np.maximum(scale.x(spans["start"]), GUTTER))
    last = np.flatnonzero(np.diff(left, append=np.inf))
    spans, left = spans[last], left[last]
    right = np.rint(np.minimum(scale.x(spans["end"]), GUTTER + scale.width + 1))
    return spans, left, np.maximum(right - (right - left > 5), left + 1)
