"""Where people stand, seen from above. It is rough: all that it has to go by is their boxes."""

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.recording import RecordingData

STATURE = 1.7
"""Metres."""
_SAMPLE = 1000
"""About how many keyframes are looked at."""
_LEVEL = 0.6
"""The correlation of boxes' heights with their feet above which the ground is taken to be level."""


class Ground:
    """People shrink with distance. On level ground their feet tell it better than their own height does."""

    def __init__(self, data: RecordingData) -> None:
        each = max(1, _SAMPLE // max(1, len(data.tracks)))
        some = [box[5:9] for one in data.tracks.values() for box in one.boxes[:: 1 + len(one.boxes) // each]]
        boxes = np.array(some or [(0, 0, 1, 2)], float)
        feet, heights, pictures = boxes[:, 1] + boxes[:, 3], boxes[:, 3], data.pictures
        size = (pictures.width, pictures.height) if pictures else (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
        self._middle, self._focal = size[0] / 2, max(*size, 1)
        level = (
            len(boxes) > 3
            and min(feet.std(), heights.std()) > 0
            and np.corrcoef(feet, heights)[0, 1] > _LEVEL
        )
        self._line = np.polyfit(feet, heights, 1) if level else None
        (left, near), (right, far) = np.quantile(self.places(boxes), [0.01, 0.99], axis=0).tolist()
        self.extent = (left, near, right, far)
        """The least x and z and the greatest x and z of nearly all places."""

    def places(self, boxes: Array) -> Array:
        """(N, 2) metres, x to the right and z away from the camera, of (N, 4) boxes."""
        x, y, width, height = boxes.T
        if self._line is not None:
            height = np.clip(np.polyval(self._line, y + height), height / 1.6, height * 1.6)
        across = x + width / 2 - self._middle
        places: Array = np.c_[across, np.full(len(x), self._focal)] * (STATURE / height)[:, None]
        return places
