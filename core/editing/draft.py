"""An edit to one recording, built up step by step."""

from collections.abc import Iterable, Sequence

from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import LaneKey, gaps
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY, Record, Segment, new_id
from kinegraph.core.project.scheme import Scheme


def together(title: str, edits: Sequence[Edit]) -> Edit:
    """One step made of edits that touch different records, such as one for each recording."""
    return Edit(
        title,
        tuple(record for edit in edits for record in edit.removed),
        tuple(record for edit in edits for record in edit.added),
    )


class Draft:
    """Keeps the hierarchy and the rules as it goes. `data` is the recording with the steps so far."""

    def __init__(self, scheme: Scheme, data: RecordingData) -> None:
        self.scheme, self.data = scheme, data
        self._removed: dict[int, Record] = {}
        self._added: dict[int, Record] = {}
        self._cleared: dict[str, None] = {}

    def edit(self, title: str) -> Edit:
        """The steps as one, under a title that also names the labels that had to give way."""
        cleared = f", clearing {', '.join(self._cleared)}" if self._cleared else ""
        return Edit.of(title + cleared, self._removed.values(), self._added.values())

    def change(self, removed: Iterable[Record] = (), added: Iterable[Record] = ()) -> None:
        step = Edit("", tuple(removed), tuple(added))
        for record in step.removed:
            if self._added.pop(record.id, None) is None:
                self._removed[record.id] = record
        self._added |= {record.id: record for record in step.added}
        self.data, self.scheme = self.data.after(step), self.scheme.after(step)

    def cut(self, segment: Segment, start: float, end: float) -> None:
        """Take a span out of a segment."""
        pieces = gaps([(start, end)], segment.start, segment.end)
        ids = (segment.id, new_id())
        self.change(
            [segment],
            [segment._replace(id=i, start=a, end=b) for i, (a, b) in zip(ids, pieces, strict=False)],
        )

    def erase(self, key: LaneKey, start: float, end: float) -> None:
        """Make a span unknown, on a lane and on the child tiers that depended on it."""
        for segment in self.data.lane(key).overlapping(start, end):
            self.cut(segment, start, end)
            self.orphan(segment, max(start, segment.start), min(end, segment.end))

    def orphan(self, segment: Segment, start: float, end: float) -> None:
        """Erase the children of a segment's label over a span that it no longer covers."""
        for key in list(self.data.lanes):
            if self._related(key, segment) and self.scheme.tiers[key.tier].parent == segment.label:
                self.erase(key, start, end)

    def write(self, segment: Segment) -> None:
        """Make a segment's label hold over its span. What already says the same stays as it is."""
        key = LaneKey.of(segment)
        for old in self.data.lane(key).overlapping(segment.start, segment.end):
            if old.label != segment.label or (old.source == "accepted" and segment.source != "accepted"):
                self.cut(old, segment.start, segment.end)
        self._fill(segment)
        self.settle(segment)

    def settle(self, segment: Segment) -> None:
        """Set the parents of a segment's label over its span, and clear what conflicts with it."""
        for parent in self.scheme.implied(segment.label)[:-1]:
            person = NOBODY if self.scheme.tiers[parent.tier].owner == "scene" else segment.person
            needed = segment._replace(
                person=person, tier=parent.tier, label=parent.id, note="", recipient=NOBODY
            )
            self._clear_conflicts(needed)
            self._fill(needed)
        self._clear_conflicts(segment)

    def _clear_conflicts(self, segment: Segment) -> None:
        for key in [key for key in self.data.lanes if self._related(key, segment)]:
            for old in self.data.lane(key).overlapping(segment.start, segment.end):
                if self.scheme.conflict(old.label, segment.label):
                    self.cut(old, segment.start, segment.end)
                    self._cleared[self.scheme.labels[old.label].name] = None

    def _fill(self, segment: Segment) -> None:
        """Put the segment into its lane's gaps, joined to any neighbour that differs only in time."""
        key = LaneKey.of(segment)
        taken = self.data.lane(key).overlapping(segment.start, segment.end)
        for start, end in gaps([(old.start, old.end) for old in taken], segment.start, segment.end):
            near = self.data.lane(key).overlapping(start - 3 * HAIR, end + 3 * HAIR)
            alike = [
                old
                for old in near
                if old._replace(id=segment.id, start=segment.start, end=segment.end) == segment
            ]
            start, end = min([start, *(old.start for old in alike)]), max([end, *(old.end for old in alike)])
            self.change(alike, [segment._replace(id=new_id(), start=start, end=end)])

    @staticmethod
    def _related(key: LaneKey, segment: Segment) -> bool:
        return key.rater == segment.rater and (
            key.person == segment.person or NOBODY in (key.person, segment.person)
        )
