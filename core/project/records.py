"""What a project holds, one immutable record a row.

Times are seconds on the recording's clock, and every span is `[start, end)`.
Ids exceed 32 bits, so Qt signals carry them as `object`. They are exact as doubles.
"""

import itertools
import re
import secrets
from typing import Literal, NamedTuple

NOBODY = 0
"""The id in an empty reference: the person of a scene tier, no recipient, no parent."""
DEFAULT_RATE = 30.0
"""Frames a second, for whatever has no clock of its own."""
HAIR = 1e-6
"""Times closer than this are the same moment."""

Source = Literal["drawn", "imported", "accepted"]

_NUMBER = re.compile(r"([0-9]{1,99})")
_ids = itertools.count(1 + secrets.randbits(52))


def new_id() -> int:
    """An id that no other process will use, so that an edit can be built without asking the store."""
    return next(_ids)


def natural(name: str) -> list[str | int]:
    """A sort key that puts `walk2` before `walk10`."""
    parts: list[str | int] = [*_NUMBER.split(name.casefold())]
    parts[1::2] = map(int, parts[1::2])
    return parts


class Tier(NamedTuple):
    id: int
    name: str
    position: int
    owner: Literal["person", "scene"] = "person"
    parent: int = NOBODY
    """The label under which a child tier applies."""
    given: bool = False


class Label(NamedTuple):
    id: int
    tier: int
    name: str
    position: int
    key: str
    colour: str


class Rule(NamedTuple):
    """Two labels that may not hold at once."""

    id: int
    one: int
    other: int


class Recording(NamedTuple):
    id: int
    name: str
    subject: str = ""
    frames: int = 0
    """With `rate`, the clock of a recording that has no media."""
    rate: float = DEFAULT_RATE
    stride: int = 1
    """The usual number of frames between rows of its people table."""


class Person(NamedTuple):
    id: int
    recording: int
    name: str
    """Blank for the wearer of a recording's sensors, until someone names them."""


class Media(NamedTuple):
    """A file or folder of a recording, with enough of its clock to do without it."""

    id: int
    recording: int
    kind: Literal["channels", "pictures"]
    format: str
    path: str
    """Absolute, as last seen."""
    relative: str
    """From the project's folder, with forward slashes. It is tried first."""
    digest: str
    """A hash of the content."""
    stamp: str
    """Size and time of change. While it holds, `digest` need not be taken again."""
    frames: int
    start: float
    end: float
    """With `start`, the span on the file's own clock. The last frame lasts a usual step."""
    offset: float = 0.0
    """Added to the file's clock to give the recording's."""
    ticks: bytes = b""
    """The time of each picture as little-endian doubles, when they are not evenly spaced."""
    person: int = NOBODY
    """Whose channels these are."""
    channels: int = 0
    width: int = 0
    height: int = 0
    origin: str = ""
    """The date and time at which the file's clock is 0, in ISO form, if it has one."""
    options: str = "{}"
    """As JSON, what its reader needs to read it the same way again."""


class Box(NamedTuple):
    """A keyframe, in pixels from the top left.

    It holds until `until`. If the person's next keyframe is no later than that, the box glides to it.
    """

    id: int
    recording: int
    person: int
    time: float
    until: float
    x: float
    y: float
    width: float
    height: float
    source: Literal["drawn", "imported", "accepted", "suggested"] = "drawn"
    """Suggested boxes come from a detector, and are neither learned from nor exported."""


class Segment(NamedTuple):
    """One label over a span, or a point event when `start == end`."""

    id: int
    recording: int
    person: int
    tier: int
    label: int
    start: float
    end: float
    source: Source = "drawn"
    rater: str = ""
    note: str = ""
    recipient: int = NOBODY


class Link(NamedTuple):
    """The user's word that two people are in one group, or not. `one < other`."""

    id: int
    recording: int
    one: int
    other: int
    start: float
    end: float
    together: bool
    source: Source = "drawn"


Record = Tier | Label | Rule | Recording | Person | Media | Box | Segment | Link
