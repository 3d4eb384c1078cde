"""What each person looks like: HOG built in, or a pretrained network with the `vision` extra."""

import os
from functools import cache
from importlib.util import find_spec
from typing import Any

import cv2
import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError, how_to_install
from kinegraph.core.progress import Pulse

HOG = "hog"
NETWORK = "facebook/dinov2-small"
VERSION = 1
_WINDOW = {HOG: (32, 64), NETWORK: (56, 112)}
_MARGIN = 1.1


def has_vision() -> bool:
    return bool(find_spec("transformers") and find_spec("torch"))


def preferred() -> str:
    """The kind of features that a new model uses. `KINEGRAPH_APPEARANCE=hog` passes over the network."""
    return NETWORK if has_vision() and os.environ.get("KINEGRAPH_APPEARANCE", "").lower() != HOG else HOG


def crops(kind: str, picture: Array, boxes: Array) -> Array:
    """(boxes, height, width, 3): each box of an RGB `picture` with a margin, at the size that `kind` reads.

    Whatever lies beyond the picture repeats its edge.
    """
    width, height = _WINDOW[kind]
    found = np.empty((len(boxes), height, width, 3), np.uint8)
    for crop, (x, y, w, h) in zip(found, boxes, strict=True):
        # Sampled larger and then averaged down, so that big people do not alias.
        over = int(np.clip(np.ceil(h / height), 1, 4))
        across, down = _MARGIN * w / (width * over), _MARGIN * h / (height * over)
        left, top = x - (_MARGIN - 1) * w / 2, y - (_MARGIN - 1) * h / 2
        where = np.array([[across, 0, left + across / 2 - 0.5], [0, down, top + down / 2 - 0.5]])
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (width * over, height * over)
        large = cv2.warpAffine(picture, where, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        crop[:] = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)
    return found


def describe(kind: str, people: Array, check: Pulse) -> Array:
    """(people, columns) in half precision, from their `crops`. `check` is called often, and may raise."""
    if kind == HOG:
        hog = _hog()
        return np.array([hog.compute(crop) for crop in people], np.float16)
    if not has_vision():
        raise KinegraphError(
            f"This model sees people through {kind}. Train again without it, or run: {how_to_install('vision')}"
        )
    from kinegraph.core.features.vision import embed  # torch takes seconds to import

    return embed(kind, people, check).astype(np.float16)


@cache
def _hog() -> Any:
    return cv2.HOGDescriptor(_WINDOW[HOG], (16, 16), (8, 8), (8, 8), 9)
