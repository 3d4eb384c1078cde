"""A perspective camera that paints flat shapes given in metres.

X runs along the street, Y is up, and Z comes from the shop fronts towards the camera. The camera is level,
with its picture shifted down, so that upright things stay upright.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont
from scipy.spatial import ConvexHull

from kinegraph.sample_data.generate.figure import Array, Point

WIDTH, HEIGHT = 960, 540
_OVERSAMPLING = 3
_FOCAL, _DISTANCE, _ELEVATION, _HORIZON = 1536, 24, 4.4, 3
_ANGLES = np.linspace(0, 2 * np.pi, 28, endpoint=False)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)])  # facing the camera
RING = CIRCLE[:, [0, 2, 1]]  # lying flat

Span: TypeAlias = tuple[float, float]


def mix(colour: str, other: str, share: float) -> str:
    """`colour` with a `share` of `other` in it."""
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


def shade(colour: str, share: float = 0.15) -> str:
    """`colour` out of the sun."""
    return mix(colour, "#232a45", share)


@dataclass(frozen=True)
class Camera:
    """Where along the street the camera stands."""

    x: float

    def project(self, points: Array) -> Array:
        """Pixels (..., 2) of points (..., 3)."""
        scale = _FOCAL / (_DISTANCE - points[..., 2])
        across, down = points[..., 0] - self.x, _ELEVATION - points[..., 1]
        return np.stack([WIDTH / 2 + across * scale, _HORIZON + down * scale], axis=-1)


@cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels)


class Canvas:
    """A picture in the making. Later shapes cover earlier ones, and a colour may have an alpha."""

    def __init__(self, camera: Camera, backdrop: "Canvas | None" = None) -> None:
        self.camera = camera
        size = (WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING)
        self._image: Image.Image = backdrop._image.copy() if backdrop else Image.new("RGB", size)
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def picture(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def _pixels(self, points: Sequence[Point] | Array) -> Array:
        return self.camera.project(np.asarray(points, dtype=float)) * _OVERSAMPLING

    def polygon(self, points: Sequence[Point] | Array, colour: str) -> None:
        self._draw.polygon(self._pixels(points).round().ravel().tolist(), fill=colour)

    def hull(self, points: Array, colour: str) -> None:
        """The outline of the convex solid around `points` (n, 3)."""
        self.polygon(points[ConvexHull(self._pixels(points)).vertices], colour)

    def wall(self, x: Span, y: Span, z: float, colour: str) -> None:
        self.polygon([(x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)], colour)

    def floor(self, x: Span, z: Span, colour: str, y: float = 0) -> None:
        self.polygon([(x[0], y, z[0]), (x[1], y, z[0]), (x[1], y, z[1]), (x[0], y, z[1])], colour)

    def block(self, x: Span, y: Span, z: Span, colour: str) -> None:
        self.hull(np.array([(a, b, c) for a in x for b in y for c in z], dtype=float), shade(colour, 0.2))
        self.floor(x, z, mix(colour, "#ffffff", 0.2), y[1])
        self.wall(x, y, z[1], colour)

    def ball(self, centre: Point | Array, radius: float, colour: str) -> None:
        corners = self._pixels(np.asarray(centre) + radius * np.array([(-1, 1, 0), (1, -1, 0)]))
        self._draw.ellipse(corners.round().ravel().tolist(), fill=colour)

    def rod(self, start: Point | Array, end: Point | Array, radii: Span, colour: str) -> None:
        """A round-ended limb that tapers from the first radius to the second."""
        self.hull(np.vstack([CIRCLE * radii[0] + start, CIRCLE * radii[1] + end]), colour)

    def shadow(self, x: float, z: float, radius: float) -> None:
        """A soft patch on the ground, under something that stands at (x, z)."""
        for size in np.linspace(0.5, 1.25, 7):
            self.polygon(RING * radius * size * (1.15, 0, 1) + (x + 0.25 * radius, 0, z), "#232a450a")

    def text(self, centre: Point, words: str, height: float, colour: str) -> None:
        middle, top = self._pixels([centre, (centre[0], centre[1] + height, centre[2])])
        font = _font(round(middle[1] - top[1]))
        self._draw.text(tuple(middle), words, fill=colour, font=font, anchor="mm", stroke_width=1)
