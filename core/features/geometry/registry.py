"""The cues that the group model measures on each person, beside their own shape and movement."""

from collections.abc import Callable

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry import surroundings
from kinegraph.core.features.geometry.pairs import Relations

CUES: dict[str, Callable[[Relations], Array]] = {
    "neighbours": surroundings.neighbours,
    "formation": surroundings.formation,
    "traffic": surroundings.traffic,
}
"""Each gives (rows, columns). A model keeps the names that it learned from, so a changed cue needs a new name."""
