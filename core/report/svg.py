"""Charts as SVG, with no script, font or file from elsewhere."""

import math
import re
from collections.abc import Sequence
from html import escape

import numpy as np

from kinegraph.core.project.palette import COLOURS
from kinegraph.core.report.charts import FAINT, Bars, Chart, Curves, Matrix, shortened

ACCENT, INK, MUTED, RULE = "#12806d", "#1c2730", "#5f6c79", "#d8dee4"
_WIDTH, _LETTER, _ROW = 420, 6.8, 20
"""Pixels: a chart, a letter and a row."""

Drawing = tuple[float, float, list[str]]
"""A width, a height and elements."""


def chart(one: Chart) -> str:
    return _wrapped(*_drawn(one), one.title)


def sheet(charts: Sequence[Chart]) -> str:
    """Several charts side by side on white, as a file of its own."""
    across, height, parts = 8.0, 0.0, ['<rect width="100%" height="100%" fill="#fff"/>']
    for wide, high, elements in map(_drawn, charts):
        parts += [f'<g transform="translate({across:.0f} 8)">', *elements, "</g>"]
        across, height = across + wide + 8, max(height, high + 16)
    return _wrapped(across, height, parts, ", ".join(one.title for one in charts)) + "\n"


def _drawn(one: Chart) -> Drawing:
    width, height, elements = (
        _bars(one) if isinstance(one, Bars) else _curves(one) if isinstance(one, Curves) else _matrix(one)
    )
    title = _text(0, 10, one.title, more='font-size="13" font-weight="600"')
    return max(width, 7.8 * len(one.title)), height, [title, *elements]


def _wrapped(width: float, height: float, elements: list[str], title: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" aria-label="{escape(title)}" '
        f'font-family="system-ui, sans-serif" font-size="11.5">{"".join(elements)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = INK, more: str = "") -> str:
    return (
        f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{fill}" {more}>{escape(text)}</text>'
    )


def _box(x: float, y: float, width: float, height: float, fill: str, opacity: float = 1) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{safe_colour(fill)}" '
        f'fill-opacity="{opacity:.2f}"/>'
    )


def safe_colour(colour: str) -> str:
    """A project file can come from anyone, so only a plain colour goes into a page."""
    return colour if re.fullmatch("#[0-9a-fA-F]{6}", colour) else MUTED


def _ticks(low: float, high: float) -> list[float]:
    """Round values that span a range."""
    rough = (high - low or 1) / 6
    step = next(s for k in (1, 2, 5, 10) if (s := k * 10 ** math.floor(math.log10(rough))) >= rough)
    first = math.floor(low / step + 1e-9)
    return [round(i * step, 9) for i in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]


def _bars(one: Bars) -> Drawing:
    names, ticks = [shortened(bar.name) for bar in one.bars], _ticks(0, one.longest)
    left, bottom = 10 + _LETTER * max(map(len, names), default=0), 26 + _ROW * len(names)
    scale = (_WIDTH - left - 14 - _LETTER * max((len(bar.text) for bar in one.bars), default=0)) / ticks[-1]
    parts = [_text(left + scale * ticks[-1] / 2, bottom + 26, one.axis, "middle", MUTED)]
    for tick in (tick for tick in ticks if not (one.whole and tick % 1)):
        parts.append(_box(left + tick * scale, 26, 1, bottom - 26, RULE))
        parts.append(_text(left + tick * scale, bottom + 10, f"{tick:g}", "middle", MUTED))
    for index, (name, bar) in enumerate(zip(names, one.bars, strict=True)):
        x, y = left, 26 + _ROW * (index + 0.5)
        for piece in (piece for piece in bar.pieces if piece.length):
            parts.append(
                _box(x, y - 7, piece.length * scale, 14, piece.colour, FAINT if piece.predicted else 1)
            )
            x += piece.length * scale
        parts += [_text(left - 6, y, name, "end"), _text(x + 5, y, bar.text, fill=MUTED)]
    return _WIDTH, bottom + 36, parts


def _curves(one: Curves) -> Drawing:
    across = _ticks(0, max(x for line in one.lines for x in line.x))
    up = _ticks(*np.quantile([y for line in one.lines for y in line.y], (0, 1)))
    left, right, top, bottom = 46, _WIDTH - 16, 32, 250

    def place(x: float, y: float) -> tuple[float, float]:
        return left + (right - left) * x / across[-1], float(np.interp(y, (up[0], up[-1]), (bottom, top)))

    turn = f'transform="rotate(-90 8 {(top + bottom) / 2})"'
    parts = [_text(8, (top + bottom) / 2, one.up, "middle", MUTED, turn)]
    parts.append(_text((left + right) / 2, bottom + 30, one.across, "middle", MUTED))
    parts += [_text(place(x, 0)[0], bottom + 12, f"{x:g}", "middle", MUTED) for x in across]
    for value in up:
        y = place(0, value)[1]
        parts += [_box(left, y, right - left, 1, RULE), _text(left - 6, y, f"{value:g}", "end", MUTED)]
    named = len(one.lines) > 1
    for index, (line, colour) in enumerate(
        zip(one.lines, [ACCENT, *COLOURS[:2], *COLOURS[3:]], strict=False)
    ):
        points = list(map(place, line.x, line.y))
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in points]
        if named:
            x, y = left + 180 * (index % 2), bottom + 52 + 17 * (index // 2)
            parts += [_box(x, y - 2, 14, 4, colour), _text(x + 20, y, line.name)]
    return _WIDTH, bottom + 44 + named * 17 * math.ceil(len(one.lines) / 2), parts


def _matrix(one: Matrix) -> Drawing:
    rows, columns = ([shortened(name) for name in names] for names in (one.rows, one.columns))
    cell = 34 if len(columns) <= 8 else 26
    slant = 0.72 * _LETTER * max(map(len, columns))
    left, top = max(28 + _LETTER * max(map(len, rows)), slant), 26
    bottom, middle = top + cell * len(rows), top + cell * len(rows) / 2
    parts = [_text(6, middle, one.down, "middle", MUTED, f'transform="rotate(-90 6 {middle})"')]
    parts.append(_text(left + cell * len(columns) / 2, bottom + slant + 26, one.across, "middle", MUTED))
    parts += [_text(left - 6, top + cell * (i + 0.5), name, "end") for i, name in enumerate(rows)]
    for j, name in enumerate(columns):
        x, y = left + cell * (j + 0.5), bottom + 8
        parts.append(_text(x, y, name, "end", more=f'transform="rotate(-45 {x:.1f} {y:.1f})"'))
    for (i, j), share in np.ndenumerate(one.shares):
        x, y = left + cell * j, top + cell * i
        parts.append(_box(x, y, cell - 1, cell - 1, ACCENT, 0.05 + 0.95 * share))
        if share:
            ink = "#ffffff" if share > 0.65 else INK
            parts.append(_text(x + cell / 2 - 0.5, y + cell / 2, one.text(share), "middle", ink))
    return max(left + cell * len(columns) + 8, _WIDTH), bottom + slant + 38, parts
