"""The commands that play, step, and select by keyboard."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kinegraph.app.frame.commands import Command
from kinegraph.app.timeline.panel import Timeline
from kinegraph.app.window import Window
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import HAIR


class Navigation:
    def __init__(self, window: Window) -> None:
        self._window, self._document, self._place = window, window.document, window.place
        self._anchor: float | None = None
        """The fixed end of a range that is being extended. A label or any other move lets it go."""
        window.document.edited.connect(self._let_go)
        window.place.selected.connect(self._let_go)

    def _let_go(self) -> None:
        self._anchor = None

    def frame(self, by: int) -> float:
        return self._document.data.neighbour(self._place.time, by)

    def second(self, by: int) -> float:
        return self._document.data.nearest(self._place.time + by)

    def boundary(self, by: int) -> float:
        """The next start or end of a segment in the chosen lane, the user's or a predicted one."""
        document, key, now = self._document, self._place.lane, self._place.time
        marks = [np.array(document.data.span)]
        if key:
            for spans in (document.data.lane(key).spans, document.prediction.lane(key.person, key.tier)):
                marks += [spans["start"], spans["end"]]
            marks.append(
                np.array([point.start for point in document.data.points if LaneKey.of(point) == key])
            )
        ahead = (np.concatenate(marks) - now) * by
        return now + by * float(ahead[ahead > HAIR].min()) if (ahead > HAIR).any() else now

    def edge(self, by: int) -> float:
        return self._document.data.span[by > 0]

    def go(self, target: Callable[[int], float], by: int) -> None:
        self._place.seek(target(by))
        self._let_go()
        if not self._window.playback.looping:
            self._place.select_range(None)

    def extend(self, target: Callable[[int], float], by: int) -> None:
        anchor = self._place.time if self._anchor is None else self._anchor
        self._place.seek(target(by))
        self._place.select_range((anchor, self._place.time))
        self._anchor = anchor

    def change_lane(self, by: int) -> None:
        keys = [row.key for row in self._window.part(Timeline).canvas.lanes]
        if keys:
            index = keys.index(self._place.lane) + by if self._place.lane in keys else 0
            key = keys[min(max(index, 0), len(keys) - 1)]
            self._place.select_people([key.person] if key.person else self._place.people)
            self._place.select_lane(key)

    def deselect(self) -> None:
        if self._place.range or self._place.segments:
            self._place.select_range(None)
        else:
            self._place.select_people([])


def install(window: Window) -> None:
    playback, moves = window.playback, Navigation(window)
    window.commands.add(
        (Command("play", "Play or pause", "Go", "Space", "play"), playback.toggle),
        (Command("slower", "Slower", "Go", "<"), lambda: playback.shift_speed(-1)),
        (Command("faster", "Faster", "Go", ">"), lambda: playback.shift_speed(1)),
        (
            Command("loop", "Loop the selection", "Go", "Ctrl+L", "repeat", checkable=True),
            playback.set_looping,
        ),
    )
    steps = [
        ("frame_back", "the previous frame", "Left", "", moves.frame, -1),
        ("frame_on", "the next frame", "Right", "", moves.frame, 1),
        ("second_back", "a second earlier", "Ctrl+Left", "", moves.second, -1),
        ("second_on", "a second later", "Ctrl+Right", "", moves.second, 1),
        ("boundary_back", "the previous boundary", "Alt+Left", "skip-previous", moves.boundary, -1),
        ("boundary_on", "the next boundary", "Alt+Right", "skip-next", moves.boundary, 1),
        ("start", "the start", "Home", "", moves.edge, -1),
        ("end", "the end", "End", "", moves.edge, 1),
    ]
    window.commands.add(
        *(
            (Command(name, f"Go to {where}", "Go", keys, icon), partial(moves.go, target, by))
            for name, where, keys, icon, target, by in steps
        )
    )
    window.commands.add(
        (Command("lane_up", "Lane above", "Go", "Up"), lambda: moves.change_lane(-1)),
        (Command("lane_down", "Lane below", "Go", "Down"), lambda: moves.change_lane(1)),
    )
    window.commands.add(
        (
            Command("select_all", "Select all", "Edit", "Ctrl+A"),
            lambda: window.place.select_range(window.document.data.span),
        ),
        (Command("deselect", "Select nothing", "Edit", "Esc"), moves.deselect),
        *(
            (
                Command(f"select_{name}", f"Select to {where}", "Edit", f"Shift+{keys}"),
                partial(moves.extend, target, by),
            )
            for name, where, keys, _, target, by in steps
        ),
    )
