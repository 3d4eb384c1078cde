"""The timeline's row of who is with whom: a bar for each group, for as long as it lasts."""

from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QColor, QPainter

from kinegraph.app.frame import theme
from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.painting import draw_text
from kinegraph.app.frame.widgets import clock
from kinegraph.app.scene.drawing import APART, UNLABELLED, group_colour
from kinegraph.app.scene.views import Views
from kinegraph.app.timeline.lane_row import NARROWEST_TEXT, SPACE
from kinegraph.app.timeline.panel import Timeline
from kinegraph.app.timeline.row import Row
from kinegraph.app.timeline.scale import GUTTER, Scale
from kinegraph.app.window import Window
from kinegraph.core.editing.people import suggested
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Link
from kinegraph.core.scene.graph import Group, Stretch

USUAL, HIGHEST = 64, 110
"""The row's height for a few groups, and for a crowd."""
THINNEST, THICKEST = 11, 21


class GroupRow(Row):
    title, heading, pinned = "groups", "Together", True

    def __init__(self, data: RecordingData, stretches: list[Stretch]) -> None:
        self._people, self.stretches = data.people, stretches
        self.drawn: list[Link] = []
        """Shown as lines along the foot of the row, since a predicted group may take a linked pair in."""
        levels = 1 + max((one.level for one in stretches), default=0)
        height = min(THICKEST * levels, max(USUAL, THINNEST * levels), HIGHEST)
        self._pitch, self.least = min(THICKEST, height / levels), height + SPACE

    def shade(self, one: Stretch) -> str:
        return group_colour(one.level)

    def names(self, one: Stretch) -> str:
        return ", ".join(self._people[person].name for person in one.group.members if person in self._people)

    def paint(self, painter: QPainter, scale: Scale) -> None:
        colours, upright, font = theme.colours(), painter.font(), painter.font()
        painter.fillRect(QRectF(GUTTER, self.top, scale.width, self.least - SPACE), QColor(colours.well))
        for one in self.stretches:
            if one.end > scale.start and one.start < scale.end:
                left = round(scale.x(max(one.start, scale.start)))
                right = round(scale.x(min(one.end, scale.end)))
                top = self.top + round(one.level * self._pitch)
                rect = QRectF(left, top, max(right - left - 1, 1), max(int(self._pitch) - 1, 1))
                shade, own = self.shade(one), one.group.own
                painter.fillRect(rect, theme.colour(shade, 1 if own else 0.34))
                if rect.width() >= NARROWEST_TEXT and rect.height() >= 9:
                    font.setItalic(not own)
                    font.setPixelSize(min(11, int(rect.height())))
                    painter.setFont(font)
                    ink = theme.ink_on(shade) if own else colours.text
                    draw_text(painter, rect.adjusted(4, -2, -2, 2), self.names(one), ink)
        painter.setFont(upright)
        for link in self.drawn:
            start, end = (scale.x(min(max(time, scale.start), scale.end)) for time in (link.start, link.end))
            painter.fillRect(
                QRectF(start, self.top + self.least - SPACE + 1, end - start, 2),
                QColor(colours.text if link.together else APART),
            )

    def tip(self, time: float, y: float) -> str:
        if y >= self.top + self.least - SPACE:
            return "\n".join(
                f"{'Linked' if link.together else 'Apart'}: "
                f"{self._people[link.one].name} and {self._people[link.other].name}, "
                f"{clock(link.start)} to {clock(link.end)}"
                for link in self.drawn
                if link.start <= time < link.end
            )
        return "".join(
            f"{self.heading}: {self.names(one)}{'' if one.group.own else ' (predicted)'}\n"
            f"{clock(one.start)} to {clock(one.end)}"
            for one in self.stretches
            if one.level == (y - self.top) // self._pitch and one.start <= time < one.end
        )


class SuggestionRow(GroupRow):
    """A bar for each person whom a detector suggests. They get lanes of their own once they are accepted."""

    title, heading = "suggested", "Suggested"

    def __init__(self, data: RecordingData) -> None:
        stretches, free = [], list[float]()  # when each level is next free
        for person in sorted(suggested(data), key=lambda person: data.tracks[person].boxes[0].time):
            start, end = data.tracks[person].boxes[0].time, data.tracks[person].boxes[-1].until
            level = next((i for i, time in enumerate(free) if time <= start), len(free))
            free[level : level + 1] = [end]
            stretches.append(Stretch(Group((person,), False), start, end, level))
        super().__init__(data, stretches)

    def shade(self, one: Stretch) -> str:
        return UNLABELLED


class Groups(QObject):
    """Works the groups out in the background, whenever links or predictions change."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self._scene = window.part(Views).scene
        self._from: tuple[object, ...] = ()
        self._job: Job | None = None
        self._document.opened.connect(lambda: self._show([]))
        self._document.edited.connect(self._find)
        self._document.prediction_changed.connect(self._find)

    @property
    def _grouped(self) -> bool:
        data = self._document.data
        return data.frames > 1 and bool(data.links or len(self._document.prediction.edges))

    def rows(self) -> list[Row]:
        data = self._document.data
        row = GroupRow(data, self._scene.stretches)
        drawn = (link for link in data.links if link.source == "drawn")
        row.drawn = sorted(drawn, key=lambda link: not link.together)  # apart is painted over together
        rows: list[Row] = [row] if self._grouped else []
        return [SuggestionRow(data), *rows] if data.frames > 1 and suggested(data) else rows

    def _find(self) -> None:
        data = self._document.data
        if self._from == (sources := (data.links, data.people, self._document.prediction)):
            return
        self._from = sources
        if self._job:
            self._job.cancel()

        if not self._grouped:
            self._show([])
        else:
            work = self._scene.moments.graphs.over_time
            self._job = self._window.jobs.start("Finding groups", work, self._show, shown=False)

    def _show(self, stretches: list[Stretch]) -> None:
        self._scene.set_stretches(stretches)
        self._window.part(Timeline).canvas.rebuild()


def install(window: Window) -> Groups:
    groups = Groups(window)
    window.row_sources.append(groups.rows)
    return groups
