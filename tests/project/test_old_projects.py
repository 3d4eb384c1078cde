"""A synthetic project of each format version must open whole: records, history, models and predictions."""

import shutil
from pathlib import Path

from kinegraph.core.project.schema import FORMAT_VERSION, TABLES
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs

FIXTURES = Path(__file__).with_name("fixtures")


def test_there_is_a_fixture_of_each_version():
    names = {path.stem for path in FIXTURES.glob("*.kinegraph")}
    assert names == {f"format-{version}" for version in range(1, FORMAT_VERSION + 1)}


def postures(project):
    scheme, data = project.scheme(), project.load_all()[-1]
    lane = project.results.prediction(scheme, data).lane(*data.people, scheme.tier_named("posture").id)
    return [scheme.labels[label].name for label in lane["label"].tolist()]


def test_format_1(tmp_path):
    with Project(shutil.copytree(FIXTURES, tmp_path / "copy") / "format-1.kinegraph") as project:
        assert [len(project.records(kind)) for kind in TABLES] == [5, 12, 1, 5, 17, 1, 192, 25, 24]
        (point,) = project.load_all()[-1].points
        assert (point.start, point.rater, point.note) == (5, "B", "très bien")
        assert postures(project) == ["standing", "sitting"] * 3
        assert runs.predict(project) == 5
        assert postures(project) == ["standing", "sitting"] * 3
        assert [bool(project.undo()) for _ in range(4)] == [True, True, True, False]
        assert not any(project.records(kind) for kind in TABLES)
