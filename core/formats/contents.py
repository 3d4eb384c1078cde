"""What a file holds, in the one form that every reader gives. Everything is by name: there are no ids."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from kinegraph.core.channels import Channels
from kinegraph.core.project.records import HAIR, Source

Named = tuple[str, str]
"""A tier and one of its labels."""
DEFAULT_TIER = "label"
"""For files that name no tier."""


class TierSpec(NamedTuple):
    """A tier that a file declares. Tiers that are only used need none, and belong to the person."""

    name: str
    labels: tuple[str, ...] = ()
    owner: Literal["person", "scene"] | None = None
    parent: Named | None = None
    given: bool | None = None
    keys: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()


class Footage(NamedTuple):
    """Pictures, on a clock that starts at 0."""

    frames: int
    end: float
    width: int
    height: int
    ticks: bytes = b""


class Span(NamedTuple):
    """A segment, in seconds."""

    tier: str
    label: str
    start: float
    end: float
    recording: str = ""
    """Blank for the recording that the file belongs to."""
    person: str = ""
    rater: str = ""
    note: str = ""
    recipient: str = ""
    source: Source = "imported"
    line: int = 0


class Shot(NamedTuple):
    """A frame of a scene, or else a picture by its file."""

    scene: str = ""
    """Blank for the recording that the file belongs to."""
    frame: int = 0
    picture: str = ""
    """A file's name, or its path from the label file. The suffix may be missing."""


class Figure(NamedTuple):
    """What is said of one person in one frame. Without a box and a person, what is said of the scene."""

    shot: Shot
    person: str | None = None
    """None for someone who is not followed from frame to frame."""
    box: tuple[float, float, float, float] | None = None
    """x, y, width and height."""
    labels: tuple[Named, ...] = ()
    group: str = ""
    until: int | None = None
    """The frame before which it holds. By default it holds for the scene's usual step."""
    line: int = 0


@dataclass
class Contents:
    name: str = ""
    """The recording that the file belongs to, if it is not the one with the file's name."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """For a recording's name, or blank, the media files that it was coded from."""
    tiers: list[TierSpec] = field(default_factory=list)
    forbid: list[tuple[Named, Named]] = field(default_factory=list)
    footage: Footage | None = None
    channels: dict[str, Channels] = field(default_factory=dict)
    """By person: blank for the wearer."""
    of_video: bool = False
    """The channels have a row for each frame of a video, and so its rate."""
    spans: list[Span] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    relative_boxes: bool = False
    """Boxes are shares of the picture's width and height, not pixels."""
    blank_is_someone: bool = False
    """Labels that name no person are not those of the one person whom the others name."""
    may_overlap: bool = False
    """Labels may overlap, and their tiers are only wishes, or blank. The importer sorts them into tiers."""
    precision: float = HAIR
    """How far the format's rounding may have moved a time."""
    used: list[Path] = field(default_factory=list)
    """Other files that were read with this one."""
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out. The importer adds the file's name."""
