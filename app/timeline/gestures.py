"""What the mouse does on the timeline."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QMenu

from kinegraph.app.frame.widgets import SLACK, clock
from kinegraph.app.labels.labeller import Labeller
from kinegraph.app.timeline import ruler
from kinegraph.app.timeline.canvas import Canvas
from kinegraph.app.timeline.lane_row import REACH, LaneRow
from kinegraph.app.timeline.scale import GUTTER
from kinegraph.app.window import Window
from kinegraph.core.editing import segments
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import Segment
from kinegraph.core.wording import duration

OWN_MENU = ("details", "split", "merge", "complete", "delete")
_UNSNAP = "Hold Alt so that it does not snap to boundaries."
Handler = Callable[[QMouseEvent], object]


class Gestures(QObject):
    def __init__(self, window: Window, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._window, self._document, self._place = window, window.document, window.place
        self._canvas, self._scale = canvas, canvas.scale
        self._pressed_at = 0.0
        self._playhead = 0.0
        """Where the playhead was before the gesture moved it."""
        self._chosen: LaneKey | None = None
        """Selected when the gesture ends, because selecting a person can move the rows."""
        self._dragging = False
        self._drag: Handler | None = None
        self._drop: Handler | None = None
        self._click: Handler | None = None
        canvas.installEventFilter(self)
        window.commands.claim("deselect", self._abandon)
        window.document.leaving.connect(self._abandon)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self._wheel(event)
        elif isinstance(event, QMouseEvent):
            {
                QEvent.Type.MouseButtonPress: self._press,
                QEvent.Type.MouseMove: self._move,
                QEvent.Type.MouseButtonRelease: self._release,
                QEvent.Type.MouseButtonDblClick: self._double_click,
            }[event.type()](event)
        else:
            return False
        return True

    def _time(self, event: QMouseEvent | QWheelEvent) -> float:
        return self._scale.time(event.position().x())

    def _wheel(self, event: QWheelEvent) -> None:
        scale, delta = self._scale, event.angleDelta()
        if abs(delta.x()) > abs(delta.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            scale.pan(-(delta.x() or delta.y()) * scale.pixel)
        elif event.position().x() < GUTTER or self._scrolls(event):
            self._canvas.bar.setValue(self._canvas.bar.value() - delta.y() // 3)
        else:
            scale.zoom(1.3 ** (delta.y() / 120), self._time(event))

    def _scrolls(self, event: QWheelEvent) -> bool:
        """Over lanes that do not all fit, the wheel scrolls them, and zooms only with Ctrl."""
        over_lanes = isinstance(self._canvas.row_at(event.position().y()), LaneRow)
        return (
            over_lanes
            and self._canvas.bar.isVisible()
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        )

    def _press(self, event: QMouseEvent) -> None:
        self._abandon()
        self._canvas.setFocus()
        self._pressed_at, time, y = event.position().x(), self._time(event), event.position().y()
        self._playhead, row = self._place.time, self._canvas.row_at(y)
        lane = row if isinstance(row, LaneRow) else None
        if event.button() == Qt.MouseButton.MiddleButton:
            self._drag = lambda event: self._scale.pan(time - self._time(event))
            return
        in_own = lane is not None and lane.in_own(y)
        held = self._boundary(lane, time) if lane and in_own else None
        self._chosen = lane.key if lane else None
        if self._pressed_at < GUTTER - REACH:
            return
        if event.button() == Qt.MouseButton.RightButton:
            self._click = lambda event: self._offer_menu(lane, in_own, event)
        elif y < ruler.HEIGHT:
            self._drag = self._click = lambda event: self._place.seek(
                self._document.data.nearest(self._time(event))
            )
            self._drag(event)
        else:
            self._click = lambda event: self._pick(lane, in_own, event)
            if held:
                self._hold_boundary(*held)
            else:
                anchor = self._snapped(event)
                self._drag = lambda event: self._stretch(anchor, event)

    def _move(self, event: QMouseEvent) -> None:
        if self._drag:
            self._dragging |= abs(event.position().x() - self._pressed_at) >= SLACK
            if self._dragging:
                self._drag(event)
            return
        row = self._canvas.row_at(event.position().y())
        held = (
            isinstance(row, LaneRow)
            and row.in_own(event.position().y())
            and self._boundary(row, self._time(event))
        )
        self._canvas.setCursor(Qt.CursorShape.SplitHCursor if held else Qt.CursorShape.ArrowCursor)

    def _release(self, event: QMouseEvent) -> None:
        finish, chosen = self._drop if self._dragging else self._click, self._chosen
        self._abandon()
        if chosen:
            self._place.select_lane(chosen)
        if finish:
            finish(event)

    def _abandon(self) -> bool:
        was_dragging = self._dragging
        if self._drop:
            self._canvas.preview(None)
        self._drag = self._drop = self._click = None
        self._chosen = None
        self._dragging = False
        return was_dragging

    def _double_click(self, event: QMouseEvent) -> None:
        if self._place.segments and event.button() == Qt.MouseButton.LeftButton:
            self._window.commands["details"].trigger()
        else:
            self._press(event)

    def _pick(self, row: LaneRow | None, in_own: bool, event: QMouseEvent) -> None:
        """A click moves the playhead, and selects the user's segment or else the range of a predicted one.

        That range stops at the user's labels, so that correcting a prediction never overwrites them.
        """
        place, time = self._place, self._time(event)
        place.seek(self._document.data.nearest(time))
        if row and not in_own and not row.lane.at(time):
            place.select_range(row.predicted_gap(time))
            return
        segment = row.segment_at(self._scale, time) if row else None
        adding = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
        kept = place.segments if adding else []
        place.select_segments(
            [one for one in kept if one != segment] + ([segment] if segment and segment not in kept else [])
        )

    def _offer_menu(self, row: LaneRow | None, in_own: bool, event: QMouseEvent) -> None:
        place, time = self._place, self._time(event)
        selected = [place.range] if place.range else [(one.start, one.end) for one in place.segments]
        if not any(start <= time <= end for start, end in selected):
            self._pick(row, in_own, event)
        place.seek(self._document.data.nearest(time))
        menu = QMenu(self._canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if row and (place.range or place.segments):
            self._window.part(Labeller).add_menu(menu, "Label as", row.key.tier)
        predicted = row and not place.segments and row.predicted_gap(time)
        names = ["accept"] * bool(predicted) + [*OWN_MENU] * (in_own or not predicted)
        menu.addActions([self._window.commands[name] for name in names])
        menu.popup(event.globalPosition().toPoint())

    def _stretch(self, anchor: float, event: QMouseEvent) -> None:
        time = self._snapped(event)
        self._place.select_range((anchor, time))
        start, end = sorted((anchor, time))
        self._window.say(f"{clock(start)} to {clock(end)}, {duration(end - start)}. {_UNSNAP}")
        self._place.seek(time)

    def _boundary(self, row: LaneRow, time: float) -> tuple[Segment, segments.Side] | None:
        reach = REACH * self._scale.pixel
        near = [*row.points, *row.lane.overlapping(time - reach, time + reach)]
        sides: tuple[segments.Side, ...] = ("end", "start")
        ends = [(abs(getattr(one, side) - time), one, side) for one in near for side in sides]
        closest = min(ends, key=lambda end: end[0], default=None)
        return closest[1:] if closest and closest[0] <= reach else None

    def _hold_boundary(self, segment: Segment, side: segments.Side) -> None:
        document = self._document
        data, scheme, origin = document.data, document.scheme, getattr(segment, side)

        def moved(event: QMouseEvent) -> Edit:
            time = self._snapped(event, besides=origin)
            self._window.say(f"{clock(time)}. {_UNSNAP}")
            self._place.seek(time)
            return segments.move_boundary(scheme, data, segment, side, time)

        self._drag = lambda event: self._canvas.preview(data.after(moved(event)))
        self._drop = lambda event: document.apply(moved(event))

    def _snapped(self, event: QMouseEvent, besides: float | None = None) -> float:
        """The nearest boundary or playhead within reach, or else the nearest frame. Alt gives frames only."""
        data, reach = self._document.data, (REACH + 1) * self._scale.pixel
        time = min(max(self._time(event), data.span[0]), data.span[1])
        marks = [*data.span, self._playhead]
        for row in self._canvas.lanes:
            for side in ("start", "end"):
                times = row.lane.spans[side]
                index = np.searchsorted(times, time)
                marks += times[max(index - 1, 0) : index + 1].tolist()
        closest = min((mark for mark in marks if mark != besides), key=lambda mark: abs(mark - time))
        free = event.modifiers() & Qt.KeyboardModifier.AltModifier or abs(closest - time) > reach
        return self._document.data.nearest(time) if free else closest
