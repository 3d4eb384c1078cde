"""The appearance of a recording's people, through the cache."""

import hashlib
from contextlib import ExitStack
from functools import cache, partial

import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.cache import cached
from kinegraph.core.features import appearance
from kinegraph.core.formats.media import current_digest, open_pictures
from kinegraph.core.formats.pictures import Pictures
from kinegraph.core.progress import Progress
from kinegraph.core.project.records import HAIR
from kinegraph.core.training.groups.samples import Sample

_BLOCK_SECONDS = 4.0
"""Pictures are cached a few together, so moving a box costs this much video."""


def looks(sample: Sample, kind: str, progress: Progress) -> Array | None:
    """(rows, columns): features of each box, or None without pictures.

    Only the regular steps are looked at, so that labelling never costs a picture. The others take the person's last.
    """
    data, scenes = sample.data, sample.scenes
    if data.pictures is None or not len(scenes.frame):
        return None
    order, seen = scenes.layout.people.order, sample.regular[scenes.frame]
    seen[order[scenes.layout.people.starts]] = True
    rows = np.flatnonzero(seen)
    times, boxes = scenes.times[scenes.frame[rows]], scenes.boxes[rows].round(2)
    frames = np.searchsorted(data.frame_times, times + HAIR) - 1
    digest, blocks = current_digest(data, data.pictures), []
    with ExitStack() as stack:

        @cache
        def pictures() -> Pictures:
            return stack.enter_context(open_pictures(data))

        def describe(first: int, last: int) -> dict[str, Array]:
            check, crops = partial(progress, first / len(rows), f"Looking at the people in {data.name}"), []
            for low, high in np.column_stack(runs(frames[first:last])) + first:
                check()
                crops.append(appearance.crops(kind, pictures().read(frames[low]), boxes[low:high]))
            return {"features": appearance.describe(kind, np.concatenate(crops), check)}

        for first, last in zip(*runs(times // _BLOCK_SECONDS), strict=True):
            progress(first / len(rows), f"Looking at the people in {data.name}")
            where = hashlib.sha256(frames[first:last].tobytes() + boxes[first:last].tobytes()).hexdigest()
            key = "appearance", appearance.VERSION, kind, digest, where
            blocks.append(np.array(cached(key, partial(describe, first, last))["features"]))
    latest = np.empty(len(order), int)
    latest[order] = order[np.maximum.accumulate(np.where(seen[order], np.arange(len(order)), 0))]
    features: Array = np.concatenate(blocks)[np.searchsorted(rows, latest)]
    return features
