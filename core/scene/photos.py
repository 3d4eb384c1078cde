"""A project's still photos, and those among them that meet a filter."""

from typing import Literal, NamedTuple

import numpy as np

from kinegraph.core.progress import Progress, each, silent
from kinegraph.core.project.lane import labels_at
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project


class Filter(NamedTuple):
    kind: Literal["all", "unlabelled", "disagreement", "label", "prediction"] = "all"
    label: int = NOBODY


def is_photo(data: RecordingData) -> bool:
    return data.pictures is not None and data.frames == 1


def photos(project: Project, wanted: Filter = Filter(), progress: Progress = silent) -> set[int]:  # noqa: B008 (it is frozen)
    """Given tiers are inputs, so they do not make a photo labelled."""

    def ids(query: str, *values: int) -> set[int]:
        with project.database.reading() as sql:
            return {row[0] for row in sql.execute(query, values)}

    every = ids("SELECT recording FROM media WHERE kind = 'pictures' AND frames = 1")
    if wanted.kind == "all":
        return every
    if wanted.kind == "label":
        return every & ids("SELECT recording FROM segments WHERE label = ?", wanted.label)
    labelled = ids("SELECT recording FROM segments WHERE tier IN (SELECT id FROM tiers WHERE NOT given)")
    if wanted.kind == "unlabelled":
        return every - labelled
    scheme, found = project.scheme(), set()
    candidates = every & (labelled if wanted.kind == "disagreement" else project.results.predicted().keys())
    for one in each(candidates, progress, "Filtering photos"):
        data = project.load(one)
        if wanted.kind == "disagreement":
            meets = _disputed(project, scheme, data)
        else:
            meets = wanted.label in project.results.prediction(scheme, data).segments["label"]
        if meets:
            found.add(one)
    return found


def _disputed(project: Project, scheme: Scheme, data: RecordingData) -> bool:
    """Whether a model says otherwise than the user: one that did not see the photo, or else the current one."""
    predictions = [project.results.prediction(scheme, data, held_out) for held_out in (True, False)]
    now = np.array([data.time_of(0)])
    for key, lane in data.lanes.items():
        said = [int(labels_at(one.lane(key.person, key.tier), now)[0]) for one in predictions]
        if not key.rater and (said[0] or said[1]) not in (NOBODY, lane.segments[0].label):
            return True
    return False
