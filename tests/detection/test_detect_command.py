import importlib
import sys
from unittest.mock import MagicMock

import numpy as np
import pytest
from scenes import dark_shapes, painted, write_video
from studies import imported

from kinegraph.app.cli import main
from kinegraph.core.detection import detectors
from kinegraph.core.project.store import Project


@pytest.fixture
def path(tmp_path):
    videos = [
        write_video(tmp_path / f"{name}.mp4", (painted(0, frame) for frame in range(20))) for name in "ab"
    ]
    return imported(tmp_path / "p.kinegraph", *videos)


@pytest.fixture
def transformers(monkeypatch):
    """Stands in for the library, so that nothing is downloaded."""
    monkeypatch.setitem(sys.modules, "transformers", MagicMock())
    monkeypatch.setattr(detectors, "has_vision", lambda: True)
    yield importlib.reload(importlib.import_module("kinegraph.core.detection.network")).transformers
    del sys.modules["kinegraph.core.detection.network"]


def detect(path, *options):
    with pytest.raises(SystemExit) as ending:
        main(["detect", str(path), *options])
    with Project(path) as project:
        return ending.value.code, project.load_all()


def test_detect_suggests_people_once(path, monkeypatch, capsys):
    monkeypatch.setattr(detectors, "outlines", dark_shapes)
    for said in ("Found 10 people. They are suggestions", "Found 0 people."):
        status, recordings = detect(path)
        assert status == 0 and said in capsys.readouterr().out
        assert [(len(data.people), data.tracked) for data in recordings] == [(5, [])] * 2


def test_detect_accepts_people_in_part_of_one_recording(path, monkeypatch):
    monkeypatch.setattr(detectors, "outlines", dark_shapes)
    _, (a, b) = detect(path, "--recording", "b", "--start", "1", "--end", "1.5", "--every", "0", "--accept")
    assert not a.people and len(b.tracked) == 5
    assert [box.time for box in b.tracks[b.tracked[0]].boxes] == pytest.approx([1, 1.1, 1.2, 1.3, 1.4])


@pytest.mark.parametrize(
    ("options", "cause"), [(["--recording", "c"], "no recording 'c'"), (["--start", "9"], "no pictures")]
)
def test_detect_names_what_is_wrong(path, options, cause):
    message, _ = detect(path, *options)
    assert cause in message and path.name in message


def test_a_failed_download_says_so_and_changes_nothing(path, transformers):
    transformers.pipeline.side_effect = OSError("We couldn't connect")
    message, recordings = detect(path, "--detector", "some/network")
    assert "some/network could not be downloaded" in message
    assert not any(data.people for data in recordings)


def test_a_network_gives_only_its_people(transformers):
    corners = {"xmin": 10, "ymin": 20, "xmax": 40, "ymax": 100}
    pipeline = transformers.pipeline.return_value
    pipeline.model.config.id2label = {0: "person", 1: "dog"}
    pipeline.return_value = [
        {"label": "dog", "score": 1, "box": corners | {"xmax": 300}},
        {"label": "person", "score": 0.9, "box": corners},
    ]
    assert detectors.detector("some/network")(painted(0, 0)).tolist() == [[10, 20, 30, 80]]


@pytest.mark.parametrize("shape", [(1, 1), (8, 4000), (4000, 8), (60, 30)])
def test_the_built_in_detector_takes_pictures_of_any_shape(shape):
    assert detectors.outlines(np.zeros((*shape, 3), np.uint8)).shape == (0, 4)
