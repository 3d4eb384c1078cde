"""The commands that turn predictions into labels."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from kinegraph.app.frame import dialogs, settings
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import label
from kinegraph.app.window import Window
from kinegraph.core.editing.accept import accept, accept_all
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import covering
from kinegraph.core.project.records import NOBODY


class Accepting(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document, self._place = window, window.document, window.place

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Return stays with a field or a button that has the focus."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox | QAbstractButton)
        ):
            event.accept()
            return True
        return False

    def check(self) -> None:
        if self._document.blind:
            raise KinegraphError("Predictions are hidden. Show them again to accept them.")
        if not self._document.project.results.predicted():
            raise KinegraphError("There are no predictions yet. Label a little, then press Train.")

    def selection(self, every_tier: bool) -> None:
        """The range or, without one, the predicted segment under the playhead in the chosen lane."""
        self.check()
        document, place, lane = self._document, self._place, self._place.lane
        span = place.range
        if lane and not span:
            rows = document.prediction.lane(lane.person, lane.tier)
            index = covering(rows, np.array([place.time]))[0]
            span = rows[["start", "end"]][index].tolist() if index >= 0 else None
        if not span or not (lane or every_tier):
            raise KinegraphError("Click a predicted segment, or select a range in a lane, to accept it.")
        people = [NOBODY, *place.people] if place.people else None
        tiers = None if every_tier or not lane else [lane.tier]
        self._apply(accept(document.scheme, document.data, document.prediction, span, people, tiers))

    def _apply(self, edit: Edit) -> None:
        if edit:
            self._document.apply(edit)
        else:
            self._window.say("There is nothing to accept: your own labels stay as they are.")

    def ask_confidence(self) -> None:
        self.check()
        least = QSpinBox(minimum=0, maximum=100, suffix="%", value=settings.get("accept", 95))
        scope = QComboBox()
        scope.addItems(["This recording", "All recordings"])

        def start() -> None:
            settings.put("accept", least.value())
            confidence = least.value() / 100
            chosen = None if scope.currentIndex() else [self._document.data.id]
            self._window.jobs.on_project(
                "Accepting",
                lambda project, progress: accept_all(project, confidence, chosen, progress),
                self._apply,
            )

        why = "They fill the gaps in your labels as one undo step. The model is never scored against them."
        fields: dict[str, QWidget] = {"At least": least, "In": scope, "_why": label(why, "muted", wrap=True)}
        dialogs.Form(self._window, "Accept confident predictions", fields, start, "Accept")


def install(window: Window) -> Accepting:
    act = Accepting(window)
    window.installEventFilter(act)
    window.commands.add(
        (Command("accept", "Accept the prediction", "Label", "Return Enter"), lambda: act.selection(False)),
        (
            Command("accept_tiers", "Accept on every tier", "Label", "Shift+Return"),
            lambda: act.selection(True),
        ),
        (Command("accept_all", "Accept all above a confidence…", "Label"), act.ask_confidence),
    )
    return act
