"""What a label's key or button does, paused and while playing."""

import time
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QDoubleSpinBox, QLineEdit, QMenu

from kinegraph.app.frame import dialogs, settings
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import label as text_label
from kinegraph.app.frame.widgets import literal, swatch
from kinegraph.app.window import Window
from kinegraph.core.editing import people, segments
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import HAIR, NOBODY, Label, Segment

HELD = 0.4
"""Seconds after which a key that is still down is being held, and not tapped."""


@dataclass
class Running:
    """A label that began during playback and has not ended yet."""

    label: Label
    lanes: list[LaneKey]
    start: float
    pressed: float
    interrupted: Label | None
    """What was running before, and resumes if this label's key turns out to be held."""


class Labeller(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._document = window.document
        self._place = window.place
        self._playback = window.playback
        self.running: dict[int, Running] = {}
        """By tier."""
        self._down: dict[int, Label] = {}
        self._playback.changed.connect(self._end_if_paused)
        self._playback.jumping.connect(self._end_all)
        self._document.scheme_changed.connect(self._drop_deleted)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Watches the window's native surface, so that a key labels whichever panel has the focus."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.ShortcutOverride:
            return False
        if event.type() == QEvent.Type.KeyRelease:
            if not event.isAutoRepeat() and (label := self._down.pop(event.key(), None)):
                self.release(label)
            return False
        typing = isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox)
        plain = not event.modifiers() & ~(
            Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.ShiftModifier
        )
        if (
            typing
            or not plain
            or QApplication.activePopupWidget()
            or not (label := self._label_of(event.text()))
        ):
            return False
        if not event.isAutoRepeat():
            self._down[event.key()] = label
            self.press(label)
        return True

    def _label_of(self, key: str) -> Label | None:
        """Where tiers share a key, the chosen lane's label wins."""
        lane = self._place.lane
        found = [label for label in self._document.scheme.labels.values() if key and label.key == key.lower()]
        return min(found, key=lambda label: not lane or label.tier != lane.tier, default=None)

    def _lanes(self, label: Label) -> list[LaneKey]:
        lane, scene = self._place.lane, self._document.scheme.tiers[label.tier].owner == "scene"
        owners = [NOBODY] if scene else self._place.people
        return [LaneKey(person, label.tier, lane.rater if lane else "") for person in owners]

    def press(self, label: Label) -> None:
        window, lanes = self._window, self._lanes(label)
        if not self._document.data.id or not lanes:
            window.say("Select a person first." if self._document.data.id else "Import a recording first.")
            return
        self._place.select_lane(lanes[0])
        if window.commands["point"].isChecked():
            window.commands["point"].setChecked(False)
            self._write(label, [(lane, self._now(), self._now()) for lane in lanes], f"Mark {label.name}")
        elif self._playback.playing and not (
            self._playback.looping and (self._place.range or self._place.segments)
        ):
            self._switch(label, lanes)
        else:
            self._label_selection(label)

    def add_menu(self, menu: QMenu, title: str, tier: int) -> None:
        """A submenu of a tier's labels, which label what is selected."""
        labels = menu.addMenu(literal(title))
        for one in self._document.scheme.labels_of(tier):
            labels.addAction(swatch(one.colour), literal(one.name), partial(self._label_selection, one))

    def _label_selection(self, label: Label) -> None:
        document, place = self._document, self._place
        if place.segments and all(segment.tier == label.tier for segment in place.segments):
            document.apply(segments.relabel(document.scheme, document.data, place.segments, label.id))
            return
        if spans := self.spans(self._lanes(label)):
            self._write(label, spans, f"Label {label.name}")
        elif place.range:
            self._window.say("They have no box in this range. Select a range in which they are in view.")
        else:
            self._window.say(
                "Select a range first: drag on the timeline, or hold Shift and press an arrow. Or play."
            )

    def spans(self, lanes: list[LaneKey]) -> list[tuple[LaneKey, float, float]]:
        """What a label would cover on each lane while paused."""
        place = self._place
        chosen = [place.range] if place.range else [(one.start, one.end) for one in place.segments]
        return [
            (lane, *piece)
            for lane in lanes
            for span in chosen or self._onwards(lane)
            for piece in people.present(self._document.data, lane.person, *span)
        ]

    def _onwards(self, lane: LaneKey) -> list[tuple[float, float]]:
        """With nothing selected, a label runs from this frame to its lane's next boundary.

        In an unlabelled stretch of channels that could be hours away, so nothing is labelled.
        """
        data = self._document.data
        start, end = data.floor(min(self._place.time, data.span[1] - 3 * HAIR)), data.span[1]
        if inside := data.lane(lane).at(start):
            return [(start, inside.end)]
        if data.frames > 1 and (lane.person in data.wearers or not data.tracks):
            return []
        if lane.person in data.tracks:
            said = [(one.start, one.end) for one in data.lane(lane).segments]
            return [span] if (span := people.onwards(data, [lane.person], start, said)) else []
        return [(start, min([end, *(one.start for one in data.lane(lane).overlapping(start, end)[:1])]))]

    def _write(self, label: Label, spans: list[tuple[LaneKey, float, float]], title: str) -> None:
        scheme, data = self._document.scheme, self._document.data
        made = [
            segments.new_segment(scheme, data, lane.person, label.id, start, end, rater=lane.rater)
            for lane, start, end in spans
        ]
        labelled = people.accept(data, [lane.person for lane, _, _ in spans])
        self._document.apply(segments.write(scheme, data, made, title).then(labelled))

    def _now(self) -> float:
        """The frame that the user is reacting to."""
        data, playback = self._document.data, self._playback
        late = settings.get("reaction", 0.0) * playback.speed if playback.playing else 0.0
        return data.floor(self._place.time - late)

    def _switch(self, label: Label, lanes: list[LaneKey]) -> None:
        now, before = self._now(), self.running.get(label.tier)
        for tier, run in list(self.running.items()):
            if tier == label.tier or self._document.scheme.conflict(run.label.id, label.id):
                self._end(tier, now)
        if not before or (before.label.id, before.lanes) != (label.id, lanes):
            self.running[label.tier] = Running(
                label, lanes, now, time.monotonic(), before.label if before else None
            )

    def release(self, label: Label) -> None:
        run = self.running.get(label.tier)
        if run and run.label.id == label.id and time.monotonic() - run.pressed >= HELD:
            now = self._now()
            self._end(label.tier, now)
            if run.interrupted and run.interrupted.id in self._document.scheme.labels:
                self.running[label.tier] = Running(run.interrupted, run.lanes, now, float("inf"), None)

    def _end(self, tier: int, end: float) -> None:
        run = self.running.pop(tier)
        if end > run.start + HAIR:
            data = self._document.data
            spans = [
                (lane, *one)
                for lane in run.lanes
                for one in people.present(data, lane.person, run.start, end)
            ]
            self._write(run.label, spans, f"Label {run.label.name}")

    def _end_all(self) -> None:
        data, reached = self._document.data, self._playback.reached
        for tier in sorted(self.running, key=lambda tier: self.running[tier].start):
            self._end(tier, reached if reached >= data.span[1] else data.floor(reached))

    def _end_if_paused(self) -> None:
        if not self._playback.playing:
            self._end_all()

    def _drop_deleted(self) -> None:
        self.running = {
            tier: run for tier, run in self.running.items() if run.label.id in self._document.scheme.labels
        }

    def pending(self) -> list[Segment]:
        """What the running labels would be if they ended now."""
        return [
            Segment(
                NOBODY,
                self._document.data.id,
                lane.person,
                tier,
                run.label.id,
                run.start,
                self._place.time,
                rater=lane.rater,
            )
            for tier, run in self.running.items()
            for lane in run.lanes
        ]

    def ask_reaction(self) -> None:
        field = QDoubleSpinBox(
            minimum=0, maximum=2, singleStep=0.05, suffix=" s", value=settings.get("reaction", 0.0)
        )
        why = text_label(
            "While playing, a key labels from this long before you pressed it.", "muted", wrap=True
        )
        dialogs.Form(
            self._window,
            "Reaction time",
            {"Reaction time": field, "_why": why},
            lambda: settings.put("reaction", field.value()),
        )


def install(window: Window) -> Labeller:
    labeller = Labeller(window)
    window.winId()
    window.windowHandle().installEventFilter(labeller)

    def arm(armed: bool) -> None:
        window.say("Press a label's key to mark a point event at the playhead." if armed else "")

    window.commands.add(
        (
            Command(
                "point", "Make the next label a point event", "Label", ";", "rhombus-medium", checkable=True
            ),
            arm,
        ),
        (Command("reaction", "Reaction time…", "Label"), labeller.ask_reaction),
    )
    return labeller
