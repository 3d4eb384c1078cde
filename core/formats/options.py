"""What the user may say about an import."""

import json
from dataclasses import dataclass, replace
from typing import Literal

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "days": 86400.0}
"""Seconds in each. The unit `frames` counts at the rate."""
NO_CLOCK = "none"
"""As the time column: the table has none, and its rows come at the rate."""
_READING = ("rate", "time_column", "time_unit", "label_columns")


@dataclass(frozen=True)
class ImportOptions:
    rate: float | None = None
    """Frames a second, for files that have no clock."""
    time_column: str | None = None
    """A table's time column, by its name or its number from 1, or `NO_CLOCK`."""
    time_unit: str | None = None
    """One of `TIME_UNITS`, or `frames`."""
    label_columns: tuple[str, ...] = ()
    """Columns of a channel table that hold labels, besides those with names such as `label` and `activity`."""
    recording: str | None = None
    """The recording that a label file, or one more sensor or video file, belongs to."""
    without_media: bool = False
    """Labels for a recording that the project lacks make a recording without media."""
    rater: str = ""
    """The rater of labels that name none."""
    replace: bool = False
    """Imported labels overwrite what they overlap."""
    subject: str = ""
    """Who was recorded."""
    folder: Literal["auto", "photos", "clip"] = "auto"
    """What a folder of images is."""
    format: str | None = None
    """The name of the format of the files given, for when it is not recognised."""

    def to_json(self, part: str = "") -> str:
        """What is needed to read a channel file the same way again, and which of its people is meant."""
        chosen = {name: getattr(self, name) for name in _READING} | {"part": part}
        return json.dumps({name: value for name, value in chosen.items() if value})

    def remembering(self, kept: str) -> "ImportOptions":
        """These options, with those of `to_json` wherever they are silent."""
        earlier = json.loads(kept)
        return replace(self, **{n: earlier[n] for n in _READING if n in earlier and not getattr(self, n)})


def part_of(kept: str) -> str:
    """The person that `ImportOptions.to_json` was given."""
    return str(json.loads(kept).get("part", ""))
