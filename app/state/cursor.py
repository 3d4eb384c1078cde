"""Where the user is in the open recording, and what they have selected."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from kinegraph.app.state.document import Document
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import HAIR, NOBODY, Segment

Span = tuple[float, float]


class Cursor(QObject):
    moved = Signal()
    """The playhead."""
    selected = Signal()
    """The range, the segments, the people or the lane."""
    sought = Signal(float, float)
    """A stretch that the timeline should bring into view."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.time = 0.0
        self.range: Span | None = None
        self.segments: list[Segment] = []
        """At most one of `range` and `segments` is set."""
        self.people: list[int] = []
        """Whom a label's key labels."""
        self._lane: LaneKey | None = None
        document.opened.connect(self._reset)
        document.data_changed.connect(self._prune)

    @property
    def frame(self) -> int:
        return self._document.data.frame_at(self.time)

    @property
    def lane(self) -> LaneKey | None:
        """The lane that commands act on: the one last chosen or labelled, or else the first."""
        tiers, chosen = self._document.scheme.tiers, self._lane
        tier = tiers.get(chosen.tier if chosen else NOBODY) or next(
            (t for t in tiers.values() if not t.given), None
        )
        if tier is None or (tier.owner == "person" and not self.people):
            return None
        rater = chosen.rater if chosen and not self._document.blind else ""
        return LaneKey(NOBODY if tier.owner == "scene" else self.people[0], tier.id, rater)

    def seek(self, time: float) -> None:
        start, end = self._document.data.span
        time = min(max(float(time), start), end)
        if time != self.time:
            self.time = time
            self.moved.emit()

    def select_range(self, span: Span | None) -> None:
        self.range = (min(span), max(span)) if span and abs(span[1] - span[0]) > HAIR else None
        self.segments = []
        self.selected.emit()

    def select_segments(self, segments: Iterable[Segment]) -> None:
        self.range, self.segments = None, list(segments)
        self.selected.emit()

    def select_people(self, people: Iterable[int]) -> None:
        """Where there is only one person, that person stays selected."""
        everyone = self._document.data.people
        self.people = list(everyone if len(everyone) == 1 else (one for one in people if one in everyone))
        self.segments = [segment for segment in self.segments if segment.person in (NOBODY, *self.people)]
        self.selected.emit()

    def select_lane(self, key: LaneKey) -> None:
        self._lane = key
        self.select_people([key.person] if key.person and key.person not in self.people else self.people)

    def go_to(self, recording: int, start: float, end: float, lane: LaneKey | None = None) -> None:
        """Open a recording, and select and show a stretch of it."""
        self._document.open(recording)
        if lane:
            self.select_people([lane.person])
            self.select_lane(lane)
        self.seek(start)
        self.select_range((start, end))
        self.sought.emit(start, end)

    def _reset(self) -> None:
        self.time, self.range, self.segments = self._document.data.span[0], None, []
        self._lane = self._lane and self._lane._replace(rater="")
        self.select_people([])
        self.moved.emit()

    def _prune(self) -> None:
        """Selected segments follow their edits, and whatever is gone is let go."""
        data, ids = self._document.data, {segment.id for segment in self.segments}
        near = [one for s in self.segments for one in data.lane(LaneKey.of(s)).overlapping(s.start, s.end)]
        self.segments = list(dict.fromkeys(one for one in (*near, *data.points) if one.id in ids))
        self.select_people(self.people)
        self.seek(self.time)
