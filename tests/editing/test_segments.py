"""Whatever the user does, in whatever order, the lanes keep the scheme and every step can be undone."""

import numpy as np
import pytest
from studies import study

from kinegraph.core.editing import complete, segments
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.store import Project

TIMES = np.arange(600) / 10 + 0.05


def gesture(random, scheme, data):
    (person,) = data.people
    label = list(scheme.labels.values())[random.integers(len(scheme.labels))]
    start, end = np.sort(random.choice(601, 2, replace=False)) / 10
    key = LaneKey(person, label.tier)
    lane = data.lane(key).segments
    kind = random.integers(9) if lane else 0
    if kind < 2:
        return segments.write(
            scheme, data, [segments.new_segment(scheme, data, person, label.id, start, end)], "Label"
        )
    one = lane[random.integers(len(lane))]
    return [
        lambda: segments.erase(scheme, data, [key], start, end),
        lambda: segments.delete(scheme, data, [one]),
        lambda: segments.relabel(scheme, data, [one], label.id),
        lambda: segments.move_boundary(scheme, data, one, random.choice(["start", "end"]), start),
        lambda: segments.split([one], round((one.start + one.end) / 2, 1)),
        lambda: segments.merge(scheme, data, [one, lane[-1]]),
        lambda: complete.complete(scheme, data, [key], start, end),
    ][kind - 2]()


@pytest.mark.parametrize("seed", range(6))
def test_random_gestures_keep_the_scheme_and_can_be_undone(tmp_path, seed):
    random = np.random.default_rng(seed)
    with Project(study(tmp_path, names=["one"])) as project, project.database.writing():
        scheme, (data,), history = project.scheme(), project.load_all(), []
        (person,) = data.people
        for _ in range(150):
            try:
                edit = gesture(random, scheme, data)
            except KinegraphError:
                continue
            history += [set(data.segments)] * bool(edit)
            project.apply(edit)
            scheme, data = scheme.after(edit), data.after(edit)
            assert set(data.segments) == set(project.load(data.id).segments)
            assert all(0 <= one.start < one.end <= 60 + 1e-6 for one in data.segments)
            held = np.stack([data.labels_at(person, tier, TIMES) for tier in scheme.tiers], axis=1)
            for state in ({label for label in row if label} for row in np.unique(held, axis=0).tolist()):
                assert not any(scheme.conflict(one, other) for one in state for other in state), edit.title
                assert all(parent.id in state for one in state for parent in scheme.implied(one)), edit.title
        assert len(history) > 80
        for before in reversed(history):
            project.undo()
            assert set(project.load(data.id).segments) == before
