"""The times of samples."""

from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.project.records import DEFAULT_RATE


def rate_of(options: ImportOptions, notes: list[str]) -> float:
    """The rate of a file that has no clock."""
    if options.rate is None:
        notes.append(
            f"it has no clock, so it was given {DEFAULT_RATE:g} frames a second (--rate sets another)"
        )
    return options.rate or DEFAULT_RATE
