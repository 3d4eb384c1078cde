"""The commands that look at the pictures for the user: Find people, its suggestions, and Follow."""

from importlib.util import find_spec
from math import inf
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from kinegraph.app.frame import dialogs, settings
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import label
from kinegraph.app.window import Window
from kinegraph.core.detection.names import BUILT_IN, PRETRAINED
from kinegraph.core.editing import people
from kinegraph.core.errors import KinegraphError, how_to_install
from kinegraph.core.progress import Progress
from kinegraph.core.project.records import HAIR
from kinegraph.core.project.store import Project
from kinegraph.core.wording import counted

if TYPE_CHECKING:
    from kinegraph.core.detection.following import Followed

FOLLOW = 4.0
"""Seconds for which Follow runs, when no range is selected."""
Scope = tuple[list[int] | None, tuple[float, float]]


class Finder:
    def __init__(self, window: Window) -> None:
        self._window, self._document, self._place = window, window.document, window.place
        self._waiting: tuple[int, int] = (0, 0)
        window.document.data_changed.connect(self._offer)

    def _scopes(self) -> dict[str, Scope]:
        data, frame, scopes = self._document.data, self._place.frame, dict[str, Scope]()
        if data.pictures and self._place.range:
            scopes["The selected range"] = [data.id], self._place.range
        if data.pictures:
            scopes["This recording" if data.frames > 1 else "This photo"] = [data.id], (-inf, inf)
        if data.pictures and data.frames > 1:
            scopes["This frame"] = [data.id], (data.time_of(frame), data.time_of(frame + 1))
        return scopes | {"The whole project": (None, (-inf, inf))}

    def ask(self) -> None:
        scopes, where, kind = self._scopes(), QComboBox(), QComboBox()
        name = QLineEdit(settings.get("detector/name", PRETRAINED))
        where.addItems(list(scopes))
        kind.addItems(["Built in: whole, upright people", "Pretrained: slower, and finds more"])
        needs = "" if find_spec("transformers") else f", after you run: {how_to_install('vision')}"
        note = label(f"A pretrained network is downloaded once{needs}.", "muted", wrap=True)
        note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        fields: dict[str, QWidget] = {"In": where, "Detector": kind, "Network": name, "_note": note}

        def start() -> None:
            network = name.text().strip() or PRETRAINED
            settings.put("detector/name", network)
            settings.put("detector/pretrained", kind.currentIndex())
            self.find(scopes[where.currentText()], network if kind.currentIndex() else BUILT_IN)

        def show_fields(pretrained: int) -> None:
            for field in (name, note):
                form.rows.setRowVisible(field, bool(pretrained))
            form.adjustSize()

        form = dialogs.Form(self._window, "Find people", fields, start, "Find")
        kind.setCurrentIndex(settings.get("detector/pretrained", 0))
        kind.currentIndexChanged.connect(show_fields)
        show_fields(kind.currentIndex())

    def find(self, scope: Scope, name: str) -> None:
        def work(project: Project, progress: Progress) -> tuple[int, list[KinegraphError]]:
            from kinegraph.core.detection.finding import find_people  # OpenCV is slow to import

            skipped: list[KinegraphError] = []
            return find_people(project, *scope, name, progress=progress, skipped=skipped.append), skipped

        def done(outcome: tuple[int, list[KinegraphError]]) -> None:
            self._document.catch_up()
            found = f"Found {counted(outcome[0], 'person')}" if outcome[0] else "Found no one new"
            self._window.report(found, [str(error) for error in outcome[1]])

        self._window.jobs.on_project("Finding people", work, done)

    def _offer(self) -> None:
        """Tell of suggestions when they come into view, and keep the count right while that is shown."""
        data, notices = self._document.data, self._window.notices
        before, self._waiting = self._waiting, (data.id, count := len(people.suggested(data)))
        if not count:
            notices.dismiss("suggestions")
        elif notices.showing("suggestions") or before[0] != data.id or count > before[1]:
            accept, delete = (self._window.commands.keys(name) for name in ("accept", "delete"))
            text = f"{counted(count, 'person')} suggested, in dashed boxes. "
            text += f"Select some, then {accept} accepts and {delete} drops them."
            notices.tell(text, ("Accept all", lambda: self.accept(everyone=True)), "suggestions")

    def _suggested(self, everyone: bool) -> list[int]:
        """Those that are selected, or all if none is."""
        if not (waiting := people.suggested(self._document.data)):
            raise KinegraphError("No one is suggested here. Choose People ▸ Find people.")
        return (
            waiting if everyone or not self._place.people else [p for p in waiting if p in self._place.people]
        )

    def accept(self, everyone: bool = False) -> None:
        self._document.apply(people.accept(self._document.data, self._suggested(everyone)))

    def accept_selected(self) -> bool:
        """Whether there was a selected suggestion to accept."""
        return self._document.apply(people.accept(self._document.data, self._place.people))

    def dismiss(self) -> None:
        self._document.apply(people.delete(self._document.data, self._suggested(everyone=True)))

    def follow(self) -> None:
        """Over the selected range, or for a few seconds, after which the playhead shows where the box got to."""
        data, chosen, now = self._document.data, self._place.people, self._place.time
        start, end = self._place.range or (now, now + FOLLOW + data.step)
        first, last = data.frame_at(start), data.frame_at(end - 3 * HAIR)

        def work(progress: Progress) -> "dict[int, Followed]":
            from kinegraph.core.detection.following import follow  # OpenCV is slow to import

            return follow(data, chosen, first, last, progress)

        def done(found: "dict[int, Followed]") -> None:
            from kinegraph.core.detection.following import as_edit

            document, here = self._document, self._document.data.id == data.id
            document.apply(
                as_edit(document.scheme, document.data if here else document.project.load(data.id), found)
            )
            if here and self._place.time == now:
                self._place.seek(data.time_of(min(one.path[-1][0] for one in found.values())))
            if lost := [person for person, one in found.items() if one.lost and not one.left]:
                self._window.say(f"Lost {people.named(data, lost)}. Put the box right, and follow again.")
            elif not all(one.left for one in found.values()):
                key = self._window.commands.keys("follow")
                self._window.say(f"Followed this far. Check the box, and {key} goes on.")

        self._window.jobs.start("Following", work, done)


def install(window: Window) -> Finder:
    finder = Finder(window)
    window.commands.add(
        (Command("find_people", "Find people…", "People", "Ctrl+Shift+F"), finder.ask),
        (Command("accept_people", "Accept the suggested", "People", "Ctrl+Shift+A"), finder.accept),
        (Command("dismiss_people", "Dismiss all suggestions", "People"), finder.dismiss),
        (Command("follow", "Follow", "People", "Ctrl+Shift+L"), finder.follow),
    )
    window.commands.claim("accept", finder.accept_selected)
    return finder
