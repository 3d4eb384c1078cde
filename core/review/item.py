"""A place in a project to look at."""

from typing import NamedTuple

from kinegraph.core.project.lane import LaneKey, gaps
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY


class Item(NamedTuple):
    """A stretch of a recording. `person` and `tier` name the lane that is most in question."""

    recording: int
    person: int
    tier: int
    start: float
    end: float
    confidence: float
    """The model's, in what it says here. 0 if it says nothing."""
    own: int = 0
    said: int = 0
    """In a dispute, the user's label and the model's."""
    rater: str = ""

    @property
    def lane(self) -> LaneKey:
        return LaneKey(self.person, self.tier, self.rater)

    def is_open(self, data: RecordingData) -> bool:
        """Whether a disputed label is still there, or else whether any of the lane is still unlabelled."""
        if self.own:
            return any(
                one.label == self.own for one in data.lane(self.lane).overlapping(self.start, self.end)
            )
        lanes = [data.lane(self.lane._replace(rater=rater)) for rater in data.raters]
        taken = [(one.start, one.end) for lane in lanes for one in lane.overlapping(self.start, self.end)]
        return bool(gaps(taken, self.start, self.end))


def company(data: RecordingData, person: int) -> list[int]:
    """Whom a stretch asks about along with `person`: all who are in boxes, or one wearer. The scene may go too."""
    tracked, wearers = data.tracked, data.wearers
    if tracked:
        return [NOBODY, *tracked] if person in (NOBODY, *tracked) else [person]
    return [NOBODY, *wearers] if len(wearers) == 1 else [person]
