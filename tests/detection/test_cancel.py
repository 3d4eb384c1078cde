import pytest
from scenes import dark_shapes, write_scenes
from studies import imported

from kinegraph.core.detection import detectors
from kinegraph.core.detection.finding import find_people
from kinegraph.core.errors import Cancelled
from kinegraph.core.project.store import Project


def test_a_cancelled_search_keeps_whom_it_found_as_far_as_it_got(tmp_path, monkeypatch):
    def halfway(done, doing):
        if done >= 0.5:
            raise Cancelled

    monkeypatch.setattr(detectors, "outlines", dark_shapes)
    with Project(imported(tmp_path / "p.kinegraph", write_scenes(tmp_path / "s") / "scene0.mp4")) as project:
        with pytest.raises(Cancelled):
            find_people(project, progress=halfway)
        (data,) = project.load_all()
    assert [track.leaves(0) for track in data.tracks.values()] == [pytest.approx(1.5)] * 5
    assert not data.tracked
