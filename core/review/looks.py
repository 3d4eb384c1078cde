"""A few numbers for each stretch, by which to tell whether two are alike. They owe nothing to a model."""

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.cache import cached
from kinegraph.core.formats.media import channels_key, load_channels
from kinegraph.core.project.recording import RecordingData

_VERSION = 1
_BLOCK = 512
"""Stretches summed at a time, so that memory does not grow with the recording."""


def of_motion(data: RecordingData, person: int, starts: Array, ends: Array) -> dict[str, Array]:
    """The mean and the spread of each channel over evenly spaced stretches. NaN where there is no sample."""
    channels = load_channels(data, person)
    joints = np.array(list(channels.joints.values()), int)

    def compute() -> dict[str, Array]:
        cuts, parts = np.searchsorted(channels.time, np.append(starts, ends[-1])), []
        for first in range(0, len(starts), _BLOCK):
            rows = cuts[first : first + _BLOCK + 1]
            values = channels.values[rows[0] : rows[-1]].astype(float)
            if len(joints):  # where a body stands says little of what it does
                body = values[:, joints]
                present = np.isfinite(body).sum(axis=1, keepdims=True).clip(1)
                values[:, joints] = body - np.nansum(body, axis=1, keepdims=True) / present
            known = np.isfinite(values)
            values[~known] = 0
            count, total, squares = (
                np.diff(np.insert(np.cumsum(one, axis=0), 0, 0, axis=0)[rows - rows[0]], axis=0)
                for one in (known, values, values**2)
            )
            count = np.where(count, count, np.nan)
            variance = (squares / count - (total / count) ** 2).clip(0)
            parts.append(np.hstack([total / count, variance**0.25]))
        return {"looks": np.vstack(parts).astype(np.float32)}

    key = "looks", _VERSION, channels_key(data, person), float(starts[0]), float(ends[-1]), len(starts)
    names = [f"{what} {name}" for what in ("mean", "spread") for name in channels.names]
    return dict(zip(names, np.array(cached(key, compute)["looks"]).T, strict=True))


def of_frames(data: RecordingData, times: Array) -> dict[str, Array]:
    """How many people are in view, and their mean place, size and speed."""
    count, totals = np.zeros(len(times)), np.zeros((len(times), 5))
    for person in data.tracked:
        track = data.tracks[person]
        rows = np.arange(*times.searchsorted([track.spans["start"][0], track.spans["end"][-1]]))
        boxes = track.at(times[rows])
        rows, boxes = rows[np.isfinite(boxes[:, 0])], boxes[np.isfinite(boxes[:, 0])]
        height = boxes[:, 3:].clip(1)
        centre = boxes[:, :2] + boxes[:, 2:] / 2
        speed = np.gradient(centre, times[rows], axis=0) / height if len(rows) > 1 else 0 * centre
        count[rows] += 1
        totals[rows] += np.hstack([centre, np.log(height), np.abs(speed) ** 0.5])
    means = totals / count.clip(1)[:, None]
    return {"crowd": count**0.5} | dict(zip(("x", "y", "size", "across", "along"), means.T, strict=True))
