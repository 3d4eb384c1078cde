"""The street itself: shop fronts, pavement, road and street furniture."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from kinegraph.sample_data.generate.canvas import Camera, Canvas, Span, mix, shade

KERB, NEAR_KERB = 6.2, 10.6
ZEBRA = (0.2, 3.4)
KIOSK = -5.4
BUS_STOP = 7.6

_STREET = (-16.0, 18.0)
_CREAM, _GLASS, _IRON, _WOOD, _PAVING = "#fbf5e9", "#c5dade", "#5b6875", "#c29c76", "#e9e2d6"
_LEAVES = ("#7fa583", "#92b58f", "#a7c59c")
_WARES = ("#dfa592", "#ebcf98", "#94b5b0", "#f6efe2", "#a3aec9")
# Each building's left edge, shop sign, wall and paint, and whether it has an awning. The kiosk's has no shop.
_BUILDINGS = (
    (-12.4, "BOOKS", "#dcd9e2", "#8d8fb0", True),
    (-7.9, "", "#e9e4d8", "#d9d2c3", False),
    (-3.4, "BAKERY", "#f0d9c6", "#cf917b", True),
    (1.1, "FLOWERS", "#f3ead6", "#8fab8c", False),
    (5.6, "GROCER", "#d6dfe4", "#7f9bb5", True),
    (10.1, "CYCLES", "#ecdcd6", "#b78f94", False),
)
_FRONTAGE = 4.5


def _glass(canvas: Canvas, x: Span, y: Span, z: float = 0) -> None:
    canvas.wall(x, y, z, _GLASS)
    width = x[1] - x[0]
    for start, breadth in ((0.12, 0.2), (0.38, 0.06)):
        corners = ((start, y[0]), (start + breadth, y[0]), (start + breadth + 0.4, y[1]), (start + 0.4, y[1]))
        canvas.polygon([(x[0] + width * share, height, z) for share, height in corners], "#ffffff30")
    canvas.wall(x, (y[1] - 0.08, y[1]), z, "#232a4518")


def _awning(canvas: Canvas, x: Span, top: float, z: float, paint: str) -> None:
    low, out = top - 0.28, z + 0.6
    canvas.wall((x[0] + 0.08, x[1] - 0.08), (top - 0.72, top), z, "#232a4520")
    for index, (left, right) in enumerate(pairwise(np.linspace(*x, 2 * round((x[1] - x[0]) / 0.56) + 2))):
        colour = _CREAM if index % 2 else paint
        canvas.ball(((left + right) / 2, low - 0.03, out), (right - left) / 2, shade(colour, 0.07))
        canvas.polygon([(left, top, z), (right, top, z), (right, low, out), (left, low, out)], colour)


def _plants(canvas: Canvas, x: Span, y: float, z: float, rng: np.random.Generator) -> None:
    """A trough whose rim is at height `y`, in flower."""
    for along in np.arange(x[0] + 0.1, x[1] - 0.05, 0.13):
        canvas.ball((along, y + rng.uniform(0.02, 0.13), z), 0.12, _LEAVES[rng.integers(3)])
    for along in np.arange(x[0] + 0.08, x[1] - 0.05, 0.11):
        canvas.ball(
            (along, y + rng.uniform(0.05, 0.24), z), 0.04, ("#e59c96", _CREAM, "#f0cd7e")[rng.integers(3)]
        )
    canvas.wall(x, (y - 0.2, y), z, _WOOD)


def _building(canvas: Canvas, left: float, name: str, wall: str, paint: str, awning: bool) -> None:
    rng = np.random.default_rng(list(name.encode()))
    right = left + _FRONTAGE
    canvas.wall((left, right), (0, 5), 0, wall)
    canvas.wall((left, right), (0, 0.25), 0, shade(wall, 0.1))
    canvas.wall((left, left + 0.04), (0, 5), 0, shade(wall, 0.1))
    for index, middle in enumerate(left + np.array([0.95, 2.25, 3.55])):
        canvas.wall((middle - 0.43, middle + 0.43), (3.62, 5), 0, _CREAM)
        for pane in (middle - 0.36, middle + 0.025):
            _glass(canvas, (pane, pane + 0.335), (3.7, 5))
        canvas.wall((middle - 0.5, middle + 0.5), (3.56, 3.63), 0, shade(wall, 0.13))
        if (index == 1) != awning:
            _plants(canvas, (middle - 0.42, middle + 0.42), 3.76, 0.1, rng)
    if name:
        _shop_front(canvas, left, name, paint, awning, rng)
    else:
        for course in np.arange(0.65, 3.3, 0.42):
            canvas.wall((left + 0.04, right), (course, course + 0.025), 0, paint)


def _shop_front(
    canvas: Canvas, left: float, name: str, paint: str, awning: bool, rng: np.random.Generator
) -> None:
    right = left + _FRONTAGE
    front = mix(paint, _CREAM, 0.3)
    canvas.wall((left + 0.3, right - 0.3), (0, 3.1), 0, front)
    canvas.wall((left + 0.3, right - 0.3), (2.6, 3.15), 0, paint)
    canvas.wall((left + 0.22, right - 0.22), (3.13, 3.22), 0, shade(paint))
    canvas.text(((left + right) / 2, 2.87, 0), " ".join(name), 0.29, _CREAM)
    _glass(canvas, (left + 0.5, left + 2.95), (0.6, 2.42))
    for shelf in (0.62, 1.25):
        for along in np.arange(left + 0.62, left + 2.75, 0.14 if name == "BOOKS" else 0.31):
            ware = _WARES[rng.integers(len(_WARES))]
            if name == "BOOKS":
                canvas.wall((along, along + 0.115), (shelf, shelf + rng.uniform(0.24, 0.38)), 0, ware)
            elif name == "BAKERY":
                loaf = mix("#e9c793", _WOOD, rng.random())
                canvas.rod(
                    (along + 0.05, shelf + 0.07, 0), (along + 0.14, shelf + 0.07, 0), (0.09, 0.09), loaf
                )
            else:
                canvas.ball((along + 0.04, shelf + 0.25, 0), 0.11, _LEAVES[1] if name == "FLOWERS" else ware)
                canvas.wall((along - 0.04, along + 0.12), (shelf, shelf + 0.16), 0, ware)
        canvas.wall((left + 0.5, left + 2.95), (shelf - 0.04, shelf + 0.01), 0, _CREAM)
    canvas.wall((left + 3.12, left + 4.02), (0, 2.42), 0, paint)
    _glass(canvas, (left + 3.24, left + 3.9), (0.85, 2.3))
    canvas.wall((left + 3.24, left + 3.9), (0.18, 0.7), 0, shade(paint, 0.08))
    canvas.wall((left + 3.16, left + 3.2), (0.95, 1.25), 0, _CREAM)
    if awning:
        _awning(canvas, (left + 0.3, right - 0.3), 2.6, 0, paint)
    else:
        _plants(canvas, (left + 0.6, left + 2.85), 0.22, 0.3, rng)


def _ground(canvas: Canvas) -> None:
    rng = np.random.default_rng(0)
    canvas.floor(_STREET, (0, 13), shade(_PAVING, 0.05))
    for row, z in enumerate([*np.arange(0, KERB - 0.5, 1.0), NEAR_KERB + 0.2]):
        for x in np.arange(_STREET[0] + row % 2 * 0.6, _STREET[1], 1.2):
            canvas.floor(
                (x + 0.012, x + 1.188), (z + 0.025, z + 0.975), mix(_PAVING, _CREAM, rng.uniform(0, 0.25))
            )
    for depth in np.linspace(0.15, 0.9, 6):
        canvas.floor(_STREET, (0, depth), "#232a4506")
    canvas.floor(_STREET, (KERB, NEAR_KERB), "#a3abb5")
    canvas.floor(_STREET, (KERB, KERB + 0.55), "#99a1ac")
    canvas.floor(_STREET, (KERB, KERB + 0.25), "#bdbab4")
    for z in (KERB - 0.2, NEAR_KERB):
        for x in np.arange(*_STREET, 1.0):
            canvas.floor((x + 0.01, x + 0.99), (z, z + 0.2), "#f5f1e9")
    canvas.floor(ZEBRA, (KERB - 0.65, KERB - 0.2), "#ead6ab")
    canvas.floor(ZEBRA, (KERB - 0.2, KERB + 0.25), "#dedad2")
    for z in np.arange(KERB + 0.65, NEAR_KERB - 0.4, 0.78):
        canvas.floor(ZEBRA, (z, z + 0.42), "#f1f0ec")
    middle = (KERB + NEAR_KERB) / 2 + 0.1
    for gap in np.arange(0.9, 14, 2.0):
        for x in (ZEBRA[0] - gap - 1.1, ZEBRA[1] + gap):
            canvas.floor((x, x + 1.1), (middle, middle + 0.12), "#dfe1e1")


def _kiosk(canvas: Canvas) -> None:
    paint, front = "#5f9c93", 1.7
    left, right = KIOSK - 1.05, KIOSK + 1.05
    for spread in np.linspace(0.05, 0.4, 6):
        canvas.floor((left - spread / 3, right + spread), (0.5, front + spread), "#232a4508")
    canvas.block((left, right), (0, 2.4), (0.6, front), paint)
    canvas.wall((left + 0.15, right - 0.15), (1.0, 2.2), front, "#f0dfc0")
    for shelf in (1.32, 1.62):
        canvas.wall((left + 0.15, right - 0.15), (shelf - 0.03, shelf), front, _WOOD)
        for index, x in enumerate(np.arange(left + 0.9, right - 0.3, 0.19)):
            canvas.wall((x, x + 0.11), (shelf, shelf + 0.15), front, _WARES[(index + round(shelf)) % 5])
    canvas.wall((left + 0.25, left + 0.75), (1.0, 1.48), front, _IRON)
    canvas.wall((left + 0.32, left + 0.68), (1.06, 1.28), front, _GLASS)
    for x in np.arange(left + 0.21, right - 0.1, 0.21):
        canvas.wall((x, x + 0.02), (0.05, 0.95), front, shade(paint, 0.1))
    canvas.block((left + 0.05, right - 0.05), (0.93, 1.0), (front, front + 0.2), _WOOD)
    canvas.block((left - 0.08, right + 0.08), (2.4, 2.8), (0.55, front), shade(paint, 0.18))
    canvas.text((KIOSK, 2.6, front), " ".join("COFFEE"), 0.24, _CREAM)
    _awning(canvas, (left - 0.08, right + 0.08), 2.4, front, "#e6bd74")


def _tree(canvas: Canvas, x: float, z: float) -> None:
    rng = np.random.default_rng(1)
    canvas.shadow(x, z, 0.7)
    canvas.block((x - 0.3, x + 0.3), (0, 0.4), (z - 0.3, z + 0.3), "#cfc6b8")
    canvas.floor((x - 0.24, x + 0.24), (z - 0.22, z + 0.22), "#9a8672", 0.4)
    canvas.rod((x, 0.44, z), (x, 2.9, z), (0.06, 0.04), "#94795f")
    canvas.rod((x, 2, z), (x + 0.35, 2.7, z), (0.035, 0.025), "#94795f")
    for layer, colour in enumerate(_LEAVES):
        for angle in np.linspace(0, 2 * np.pi, 8, endpoint=False) + layer:
            reach = 0.48 - 0.15 * layer
            centre = (x - 0.1 * layer + reach * np.cos(angle), 3.2 + 0.14 * layer + reach * np.sin(angle), z)
            canvas.ball(centre, rng.uniform(0.3, 0.4) - 0.04 * layer, colour)
        canvas.ball((x, 3.25, z), 0.25, colour)


def _bench(canvas: Canvas, x: float, z: float) -> None:
    canvas.shadow(x, z + 0.2, 0.7)
    for leg in (x - 0.65, x + 0.6):
        canvas.wall((leg, leg + 0.05), (0, 0.88), z, _IRON)
        canvas.wall((leg, leg + 0.05), (0, 0.42), z + 0.4, _IRON)
    for y in (0.56, 0.74):
        canvas.wall((x - 0.8, x + 0.8), (y, y + 0.13), z, _WOOD)
    canvas.block((x - 0.8, x + 0.8), (0.4, 0.46), (z, z + 0.45), _WOOD)


def _bollard(canvas: Canvas, x: float, z: float) -> None:
    canvas.shadow(x, z, 0.14)
    canvas.rod((x, 0.04, z), (x, 0.72, z), (0.055, 0.048), _IRON)
    canvas.wall((x - 0.05, x + 0.05), (0.56, 0.63), z, _CREAM)


def _bus_stop(canvas: Canvas, x: float, z: float) -> None:
    canvas.shadow(x, z, 0.16)
    canvas.rod((x, 0.03, z), (x, 2.5, z), (0.032, 0.028), _IRON)
    canvas.ball((x, 2.5, z), 0.28, _CREAM)
    canvas.ball((x, 2.5, z), 0.24, "#5d84ad")
    canvas.text((x, 2.5, z), "BUS", 0.18, _CREAM)
    canvas.wall((x - 0.18, x + 0.18), (1.3, 1.85), z, _IRON)
    canvas.wall((x - 0.15, x + 0.15), (1.33, 1.82), z, _CREAM)
    for y in np.arange(1.4, 1.78, 0.08):
        canvas.wall((x - 0.1, x + 0.1), (y, y + 0.02), z, "#a3abb5")


# What people can pass behind, each with its depth.
FURNITURE: list[tuple[float, Callable[[Canvas], None]]] = [
    (KERB - 0.3, partial(paint, x=x, z=KERB - 0.3))
    for paint, x in ((_bollard, ZEBRA[0] - 0.2), (_bollard, ZEBRA[1] + 0.2), (_bus_stop, BUS_STOP))
]


def backdrop(camera: Camera) -> Canvas:
    """Everything that lies behind or under the people."""
    canvas = Canvas(camera)
    _ground(canvas)
    for building in _BUILDINGS:
        _building(canvas, *building)
    _kiosk(canvas)
    _bench(canvas, 7.6, 0.5)
    for x in (-7.6, 1.1, 10.1):
        _tree(canvas, x, 0.9)
    return canvas
