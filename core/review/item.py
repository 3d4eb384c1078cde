"""A place in a project to look at."""

from typing import NamedTuple

from kinegraph.core.project.lane import LaneKey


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
