"""What a report is made of, as plain values. The window and the HTML page each have a way to show them."""

from collections.abc import Sequence
from typing import NamedTuple

from kinegraph.core.arrays import Array
from kinegraph.core.review.item import Item

FAINT = 0.45
"""The opacity of whatever rests on predictions."""


class Text(NamedTuple):
    text: str
    note: bool = False


class Figures(NamedTuple):
    """Headline figures, each by its name."""

    values: dict[str, str]


class Table(NamedTuple):
    title: str
    rows: list[list[str]]
    """The first is the header."""
    names: int = 1
    """How many columns hold words. Those after them hold numbers."""


class Piece(NamedTuple):
    length: float
    colour: str
    predicted: bool = False


class Bar(NamedTuple):
    name: str
    pieces: list[Piece]
    text: str = ""


class Bars(NamedTuple):
    title: str
    axis: str
    bars: list[Bar]
    whole: bool = False
    """Whether they are counts, whose axis has no fractions."""

    @property
    def longest(self) -> float:
        return max((sum(piece.length for piece in bar.pieces) for bar in self.bars), default=0) or 1.0


class Line(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]


class Curves(NamedTuple):
    title: str
    across: str
    up: str
    lines: list[Line]


class Matrix(NamedTuple):
    title: str
    down: str
    across: str
    rows: list[str]
    columns: list[str]
    seconds: Array
    """(rows, columns), or counts. Each cell is shown as its share of its row."""
    examples: dict[tuple[int, int], list[Item]] | None = None

    @property
    def shares(self) -> Array:
        shares: Array = self.seconds / self.seconds.sum(axis=1, keepdims=True).clip(1e-12)
        return shares

    def text(self, share: float) -> str:
        return "" if not share else "<1" if share < 0.005 else f"{100 * share:.0f}"


Chart = Bars | Curves | Matrix
Block = Text | Figures | Table | Chart


def shortened(name: str, most: int = 24) -> str:
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"
