"""The detectors. Each gives the (N, 4) boxes of the people in an RGB picture."""

from collections.abc import Callable

import cv2
import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.detection.boxes import distinct
from kinegraph.core.detection.names import BUILT_IN
from kinegraph.core.errors import KinegraphError, how_to_install
from kinegraph.core.features.appearance import has_vision

Detector = Callable[[Array], Array]

_PIXELS = 1_100_000
"""Pictures are searched at about this size, where the smallest person found is a ninth of their height."""
_BODY = np.array([0.56, 0.8])
"""The share of the detector's window, across and down, that the person fills."""
_LEAST_SCORE = 0.5


def detector(name: str) -> Detector:
    """`BUILT_IN`, or the name on the Hugging Face Hub, or the folder, of an object detector that knows `person`."""
    if name == BUILT_IN:
        return outlines
    if not has_vision():
        raise KinegraphError(
            f"The detector {name} needs the vision extra. Use the built-in one, or run: {how_to_install('vision')}"
        )
    from kinegraph.core.detection.network import Network  # torch takes seconds to import

    return Network(name)


def outlines(picture: Array) -> Array:
    """OpenCV's detector of whole, upright people (Dalal and Triggs, 2005)."""
    scale = min(np.sqrt(_PIXELS / picture[..., 0].size), 3.0)
    if min(picture.shape[0] / 128, picture.shape[1] / 64) * scale < 1:
        return np.zeros((0, 4))
    resized = cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(np.asarray(cv2.HOGDescriptor.getDefaultPeopleDetector()))
    found, weights = hog.detectMultiScale(resized, winStride=(8, 8), padding=(16, 16), scale=1.1)
    windows, scores = np.reshape(found, (-1, 4)) / scale, np.ravel(weights)
    boxes = np.hstack([windows[:, :2] + windows[:, 2:] * (1 - _BODY) / 2, windows[:, 2:] * _BODY])
    return distinct(boxes[scores > _LEAST_SCORE], scores[scores > _LEAST_SCORE], 0.4, 0.7)
