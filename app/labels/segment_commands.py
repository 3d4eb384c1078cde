"""The commands that change segments that are there."""

from kinegraph.app.frame.commands import Command
from kinegraph.app.labels.segment_form import ask_details
from kinegraph.app.window import Window
from kinegraph.core.editing import complete, segments
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import Segment


class SegmentCommands:
    def __init__(self, window: Window) -> None:
        self._window, self._document, self._place = window, window.document, window.place

    def _lanes(self) -> list[LaneKey]:
        """The chosen lane, for each selected person."""
        if (lane := self._place.lane) is None:
            raise KinegraphError("Click a lane on the timeline first.")
        return [lane._replace(person=person) for person in self._place.people] if lane.person else [lane]

    def _meant(self) -> list[Segment]:
        """The selected segments, or those in the range or under the playhead in the chosen lane."""
        place, data = self._place, self._document.data
        if place.segments:
            return place.segments
        if place.range:
            found = [one for key in self._lanes() for one in data.lane(key).overlapping(*place.range)]
        else:
            found = [
                point
                for point in data.points
                if LaneKey.of(point) in self._lanes() and abs(point.start - place.time) < data.step / 2
            ]
            found = found or [one for key in self._lanes() if (one := data.lane(key).at(place.time))]
        if not found:
            raise KinegraphError("There is no segment here. Click one, or move the playhead into it.")
        return found

    def delete(self) -> None:
        document = self._document
        if span := self._place.range:
            if not (edit := segments.erase(document.scheme, document.data, self._lanes(), *span)):
                self._window.say(
                    "You have no label here. To correct a prediction, press the right label's key."
                )
            document.apply(edit)
        else:
            document.apply(segments.delete(document.scheme, document.data, self._meant()))

    def split(self) -> None:
        data = self._document.data
        self._document.apply(segments.split(self._meant(), data.floor(self._place.time)))

    def merge(self) -> None:
        """With one segment, merge it with the next."""
        document, chosen = self._document, self._meant()
        if len(chosen) == 1:
            lane = document.data.lane(LaneKey.of(chosen[0]))
            chosen = [*chosen, *lane.overlapping(chosen[0].end, document.data.span[1])[:1]]
        document.apply(segments.merge(document.scheme, document.data, chosen))

    def nudge(self, by: int) -> None:
        """Move the boundary that is nearest to the playhead by a frame, and follow it."""
        document, place, data = self._document, self._place, self._document.data
        key = self._lanes()[0]
        lane = data.lane(key)
        index = int(lane.spans["start"].searchsorted(place.time))
        near = place.segments or [
            *lane.segments[max(index - 1, 0) : index + 1],
            *(p for p in data.points if LaneKey.of(p) == key),
        ]
        if not near:
            raise KinegraphError("This lane has no boundary to nudge. Click a segment first.")
        sides: tuple[segments.Side, ...] = ("start", "end")
        segment, side = min(
            ((one, side) for one in near for side in sides), key=lambda end: abs(getattr(*end) - place.time)
        )
        time = data.neighbour(getattr(segment, side), by)
        document.apply(segments.move_boundary(document.scheme, data, segment, side, time))
        place.seek(time)

    def mark_complete(self) -> None:
        document, place = self._document, self._place
        if place.range is None:
            raise KinegraphError(
                "Select the range in which you have labelled everything, or all of it with Select all."
            )
        if not document.apply(complete.complete(document.scheme, document.data, self._lanes(), *place.range)):
            self._window.say("This range has no gaps to fill.")

    def details(self) -> None:
        ask_details(self._window, self._meant()[0])


def install(window: Window) -> None:
    act = SegmentCommands(window)
    window.commands.add(
        (Command("delete", "Delete", "Edit", "Del Backspace"), act.delete),
    )
    window.commands.add(
        (Command("split", "Split at the playhead", "Label", "Ctrl+K"), act.split),
        (Command("merge", "Merge", "Label", "Ctrl+J"), act.merge),
        (Command("nudge_back", "Nudge the boundary back", "Label", ","), lambda: act.nudge(-1)),
        (Command("nudge_on", "Nudge the boundary on", "Label", "."), lambda: act.nudge(1)),
        (Command("details", "Edit the segment…", "Label", "F2"), act.details),
        (Command("complete", "Mark as complete", "Label", "Ctrl+D"), act.mark_complete),
    )
