import pytest
from scenes import dark_shapes, painted, write_scenes, write_video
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


def test_frames_that_have_not_changed_are_not_searched_again(tmp_path, monkeypatch):
    searched = []
    monkeypatch.setattr(detectors, "outlines", lambda picture: searched.append(1) or dark_shapes(picture))
    video = write_video(tmp_path / "still.mp4", [painted(0, 0)] * 15 + [painted(0, 2)] * 15, crf="10")
    with Project(imported(tmp_path / "p.kinegraph", video)) as project:
        assert find_people(project) == 5
        (data,) = project.load_all()
    assert len(searched) == 2
    assert [track.leaves(0) for track in data.tracks.values()] == [pytest.approx(3)] * 5
