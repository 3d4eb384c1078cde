"""The commands on the selected people and their tracks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QLineEdit

from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import Command
from kinegraph.app.scene.views import Views
from kinegraph.app.window import Window
from kinegraph.core.editing import people, tracks
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.records import HAIR
from kinegraph.core.project.scheme import DIRECTIONS


class PeopleCommands:
    def __init__(self, window: Window) -> None:
        self._window, self._document, self._place = window, window.document, window.place
        self._scene, *self._views = window.part(Views)

    def _selected(self, count: int = 1) -> list[int]:
        """Exactly `count` people who have boxes."""
        chosen = [
            person
            for person in self._place.people or self._scene.pair or ()
            if person in self._document.data.tracks
        ]
        if len(chosen) != count:
            raise KinegraphError("Select one person first." if count == 1 else "Select two people first.")
        return chosen

    def _on_stage(self) -> bool:
        return any(view.hasFocus() for view in self._views)

    def next_person(self, by: int) -> None:
        """From left to right, in the next frame that has anyone. Without boxes, Tab moves the focus as usual."""
        data, now = self._document.data, self._place.time
        if not data.tracks or isinstance(QApplication.focusWidget(), QLineEdit):
            self._window.focusNextPrevChild(by > 0)
            return
        if not self._scene.now.people:
            times = [box.time for track in data.tracks.values() for box in track.boxes]
            self._place.seek(min(times, key=lambda time: ((time - now) * by < 0, abs(time - now))))
        if not (figures := self._scene.now.people):
            return
        order = sorted(figures, key=lambda person: figures[person].box[0] + figures[person].box[2] / 2)
        last = next((order.index(person) for person in reversed(self._place.people) if person in order), None)
        self._scene.select([order[min(by, 0) if last is None else (last + by) % len(order)]])
        next(view for view in self._views if view.wanted()).setFocus()

    def select_everyone(self) -> bool:
        if self._on_stage():
            self._scene.select(self._scene.now.people)
        return self._on_stage()

    def delete_on_stage(self) -> bool:
        if self._on_stage() and self._scene.pair:
            self._scene.link(self._scene.pair, False)
        elif self._on_stage() and self._place.people:
            self.delete()
        else:  # with nothing selected, it must not fall on a segment that the user is not looking at
            return self._on_stage() and not (self._place.range or self._place.segments)
        return True

    def confirm_edge(self) -> bool:
        """Whether there was a selected edge."""
        if pair := self._scene.pair:
            self._scene.link(pair, True)
        return bool(pair)

    def delete(self) -> None:
        if not self._place.people:
            raise KinegraphError("Select a person first.")
        self._document.apply(people.delete(self._document.data, self._place.people))

    def rename(self) -> None:
        document, (person,) = self._document, self._selected()
        dialogs.ask_text(
            self._window,
            "Rename the person",
            "Name",
            document.data.people[person].name,
            lambda name: document.apply(people.rename(document.data, person, name)),
        )

    def turn(self, by: int) -> None:
        """Everyone selected takes the first one's direction, turned by an eighth."""
        figures = self._scene.now.people
        now = next((figures[person].direction for person in self._place.people if person in figures), None)
        self._scene.face(self._place.people, DIRECTIONS.index("front") if now is None else (now + by) % 8)

    def link(self, together: bool | None) -> None:
        self._scene.link(self._scene.pair or self._place.people, together)

    def go_to_keyframe(self, by: int) -> None:
        track, now = self._document.data.tracks[self._selected()[0]], self._place.time
        ahead = [box.time for box in track.boxes[::by] if (box.time - now) * by > HAIR]
        self._place.seek(ahead[0] if ahead else now)

    def add_keyframe(self) -> None:
        """It also brings back someone who is out of view, where they were last seen."""
        data, (person,), figures = self._document.data, self._selected(), self._scene.now.people
        rect = figures[person].box if person in figures else tracks.last_seen(data, person, self._place.time)
        self._document.apply(tracks.set_boxes(data, self._place.frame, {person: rect}))

    def delete_keyframe(self) -> None:
        self._document.apply(
            tracks.delete_keyframe(
                self._document.scheme, self._document.data, self._selected()[0], self._place.frame
            )
        )

    def leave(self) -> None:
        data = self._document.data
        start, end = self._place.range or (data.time_of(self._place.frame), None)
        self._document.apply(tracks.leave(self._document.scheme, data, self._selected()[0], start, end))

    def split(self) -> None:
        edit = tracks.split(self._document.data, self._selected()[0], self._place.frame)
        if self._document.apply(edit):
            self._scene.select([edit.added[0].id])

    def join(self) -> None:
        self._document.apply(tracks.join(self._document.scheme, self._document.data, self._place.people))

    def swap(self) -> None:
        one, other = self._selected(2)
        self._document.apply(tracks.swap(self._document.data, one, other, self._place.frame))


def install(window: Window) -> None:
    act = PeopleCommands(window)
    sections: list[list[tuple[str, str, str, Callable[[], None]]]] = [
        [
            ("together", "They are together", "Ctrl+G", partial(act.link, True)),
            ("apart", "They are apart", "Ctrl+Shift+G", partial(act.link, False)),
            ("unlink", "Leave that to the model", "", partial(act.link, None)),
        ],
        [
            ("turn_left", "Turn anticlockwise", "[", partial(act.turn, -1)),
            ("turn_right", "Turn clockwise", "]", partial(act.turn, 1)),
            ("rename_person", "Rename…", "", act.rename),
            ("delete_people", "Delete with their labels", "", act.delete),
        ],
        [
            ("add_keyframe", "Add a keyframe, or come back", "Ins Ctrl+Shift+B", act.add_keyframe),
            ("delete_keyframe", "Delete this keyframe", "Shift+Del", act.delete_keyframe),
            ("leave", "Leave the view", "Ctrl+Del", act.leave),
            ("split_track", "Split the track here", "Ctrl+Shift+K", act.split),
            ("join_tracks", "Join into one person", "Ctrl+Shift+J", act.join),
            ("swap_tracks", "Swap identities from here", "Ctrl+Shift+X", act.swap),
        ],
    ]
    for section in sections:
        window.commands.add(
            *((Command(name, title, "People", keys), run) for name, title, keys, run in section)
        )
    window.commands.add(
        (Command("person_on", "Next person", "Go", "Tab"), partial(act.next_person, 1)),
        (Command("person_back", "Previous person", "Go", "Shift+Tab"), partial(act.next_person, -1)),
        (Command("keyframe_back", "Previous keyframe", "Go", "Ctrl+["), partial(act.go_to_keyframe, -1)),
        (Command("keyframe_on", "Next keyframe", "Go", "Ctrl+]"), partial(act.go_to_keyframe, 1)),
    )
    window.commands.claim("delete", act.delete_on_stage)
    window.commands.claim("accept", act.confirm_edge)
    window.commands.claim("select_all", act.select_everyone)
