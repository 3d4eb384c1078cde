"""One tier of one person: the user's lane, the predicted lane below it, and where they disagree."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from kinegraph.app.frame import theme
from kinegraph.app.frame.painting import draw_text, fill
from kinegraph.app.frame.widgets import clock
from kinegraph.app.state.document import Document
from kinegraph.app.timeline.row import Row, visible
from kinegraph.app.timeline.scale import GUTTER, Scale
from kinegraph.core.arrays import Array, runs
from kinegraph.core.project.lane import LaneKey, covering, gaps, labels_at
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Segment

OWN, STRIP, PREDICTED, SPACE = 20, 3, 16, 5
"""Heights, from the top of the row."""
REACH = 5
"""Pixels within which the pointer is on a boundary or a point event."""
NARROWEST_TEXT = 30


class LaneRow(Row):
    def __init__(self, document: Document, data: RecordingData, key: LaneKey, title: str) -> None:
        self.scheme, self.data, self.key, self.title = document.scheme, data, key, title
        self.lane = data.lane(key)
        self.points = [point for point in data.points if LaneKey.of(point) == key]
        self.predicted = document.prediction.lane(key.person, key.tier)[: 0 if key.rater else None]
        self._held_out = document.held_out.lane(key.person, key.tier)
        self.least = OWN + SPACE + (STRIP + PREDICTED if len(self.predicted) else 0)

    def paint_title(self, painter: QPainter) -> None:
        indent = 10 + 10 * bool(self.scheme.tiers[self.key.tier].parent)
        draw_text(
            painter, QRectF(indent, self.top, GUTTER - indent - 4, OWN), self.title, theme.colours().text
        )
        if len(self.predicted):
            below = QRectF(indent, self.top + OWN + STRIP, GUTTER - indent, PREDICTED)
            draw_text(painter, below, "predicted", theme.colour(theme.colours().muted, 0.85))

    def paint(self, painter: QPainter, scale: Scale) -> None:
        ground = theme.colour(theme.colours().well)
        track = self.data.tracks.get(self.key.person)
        if track and self.key.person not in self.data.wearers:
            columns = np.arange(GUTTER, GUTTER + scale.width + 1)
            fill(
                painter,
                ground,
                *_stretches(columns, covering(track.spans, scale.time(columns)) >= 0),
                self.top,
                OWN,
            )
        else:
            painter.fillRect(QRectF(GUTTER, self.top, scale.width, OWN), ground)
        self._paint_own(painter, scale)
        self._paint_predicted(painter, scale)
        self._paint_disagreement(painter, scale)
        self._paint_points(painter, scale)

    def _paint_own(self, painter: QPainter, scale: Scale) -> None:
        spans, left, right = visible(self.lane.spans, scale)
        for label in np.unique(spans["label"]).tolist():
            chosen = spans["label"] == label
            fill(
                painter, QColor(self.scheme.labels[label].colour), left[chosen], right[chosen], self.top, OWN
            )
        wide = np.flatnonzero(right - left >= NARROWEST_TEXT)
        for i, index in zip(
            wide, np.searchsorted(self.lane.spans["start"], spans["start"][wide]), strict=True
        ):
            segment = self.lane.segments[index]
            rect = QRectF(left[i] + 4, self.top, right[i] - left[i] - 6, OWN)
            draw_text(
                painter, rect, self._caption(segment), theme.ink_on(self.scheme.labels[segment.label].colour)
            )

    def _paint_predicted(self, painter: QPainter, scale: Scale) -> None:
        """A wash of the label's colour, filled from below as high as the model is confident."""
        spans, left, right = visible(self.predicted, scale)
        top, sure = self.top + OWN + STRIP, np.rint(PREDICTED * spans["confidence"])
        for label in np.unique(spans["label"]).tolist():
            chosen, colour = spans["label"] == label, self.scheme.labels[label].colour
            fill(painter, theme.colour(colour, 0.16), left[chosen], right[chosen], top, PREDICTED)
            fill(
                painter,
                theme.colour(colour, 0.36),
                left[chosen],
                right[chosen],
                top + PREDICTED - sure[chosen],
                sure[chosen],
            )
        upright = painter.font()
        slanted = painter.font()
        slanted.setItalic(True)
        painter.setFont(slanted)
        for i in np.flatnonzero(right - left >= NARROWEST_TEXT):
            rect = QRectF(left[i] + 4, top, right[i] - left[i] - 6, PREDICTED)
            draw_text(painter, rect, self.scheme.labels[int(spans["label"][i])].name, theme.colours().text)
        painter.setFont(upright)

    def rival(self, times: Array) -> Array:
        """The label to set against the lane's: the user's for another rater, and otherwise the model's."""
        if self.key.rater:
            return labels_at(self.data.lane(self.key._replace(rater="")).spans, times)
        unseen = labels_at(self._held_out, times)
        return np.where(unseen, unseen, labels_at(self.predicted, times))

    def _paint_disagreement(self, painter: QPainter, scale: Scale) -> None:
        columns = np.arange(GUTTER, GUTTER + scale.width + 1)
        times = scale.time(columns + 0.5)
        own, rival = labels_at(self.lane.spans, times), self.rival(times)
        differing = _stretches(columns, (own != 0) & (rival != 0) & (own != rival))
        fill(painter, QColor(theme.colours().alert), *differing, self.top + OWN, STRIP - 1)

    def _paint_points(self, painter: QPainter, scale: Scale) -> None:
        shown = {
            round(scale.x(point.start)): point
            for point in self.points
            if scale.start <= point.start <= scale.end
        }
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.colours().text), 1))
        middle = self.top + OWN / 2
        for x, point in shown.items():
            painter.setBrush(QColor(self.scheme.labels[point.label].colour))
            painter.drawPolygon(
                [QPointF(x + dx, middle + dy) for dx, dy in ((0, -8), (5, 0), (0, 8), (-5, 0))]
            )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _caption(self, segment: Segment) -> str:
        recipient = self.data.people.get(segment.recipient)
        name = self.scheme.labels[segment.label].name
        return (
            name
            + (f" → {recipient.name}" if recipient else "")
            + (f" · {segment.note}" if segment.note else "")
        )

    def outline(self, painter: QPainter, scale: Scale, segment: Segment) -> None:
        left, right = max(scale.x(segment.start), -9.0), min(scale.x(segment.end), GUTTER + scale.width + 9.0)
        margin = 6 if segment.start == segment.end else 0
        painter.setPen(QPen(QColor(theme.colours().text), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(
            QRectF(round(left) - margin, self.top + 1, round(right - left) + 2 * margin, OWN - 2)
        )

    def paint_pending(self, painter: QPainter, scale: Scale, segment: Segment) -> None:
        """A label that is still running. It is hatched, because it is not kept until it ends."""
        left, label = max(scale.x(segment.start), GUTTER), self.scheme.labels[segment.label]
        rect = QRectF(left, self.top, max(scale.x(segment.end) - left, 1), OWN)
        painter.fillRect(rect, QColor(label.colour))
        painter.fillRect(rect, QBrush(theme.colour(theme.colours().panel, 0.6), Qt.BrushStyle.BDiagPattern))
        draw_text(painter, rect.adjusted(4, 0, 0, 0), label.name, theme.ink_on(label.colour))

    def in_own(self, y: float) -> bool:
        return y < self.top + OWN + STRIP

    def segment_at(self, scale: Scale, time: float) -> Segment | None:
        near = [point for point in self.points if abs(point.start - time) <= REACH * scale.pixel]
        return near[0] if near else self.lane.at(time)

    def prediction_at(self, time: float) -> Array:
        """The predicted segment at a time, as an array of one row or none."""
        index = int(covering(self.predicted, np.array([time]))[0])
        return self.predicted[index : index + 1] if index >= 0 else self.predicted[:0]

    def predicted_gap(self, time: float) -> tuple[float, float] | None:
        """The part of the predicted segment at a time that reaches to the user's labels on either side."""
        for start, end in self.prediction_at(time)[["start", "end"]].tolist():
            own = [(one.start, one.end) for one in self.lane.overlapping(start, end)]
            return next((gap for gap in gaps(own, start, end) if gap[0] <= time < gap[1]), None)
        return None

    def tip(self, time: float, y: float) -> str:
        if not self.in_own(y):
            return "".join(
                f"{self.scheme.labels[int(row['label'])].name}: predicted, {row['confidence']:.0%} sure\n"
                f"{clock(row['start'])} to {clock(row['end'])}"
                for row in self.prediction_at(time)
            )
        segment = self.lane.at(time)
        if segment is None:
            return ""
        lines = [self._caption(segment), f"{clock(segment.start)} to {clock(segment.end)}, {segment.source}"]
        if (rival := int(self.rival(np.array([time]))[0])) not in (0, segment.label):
            who = "You say" if self.key.rater else "Without your label, the model says"
            lines.append(f"{who} {self.scheme.labels[rival].name}")
        return "\n".join(lines)


def _stretches(columns: Array, marked: Array) -> tuple[Array, Array]:
    first, last = runs(marked)
    return columns[first[marked[first]]], columns[last[marked[first]] - 1] + 1
