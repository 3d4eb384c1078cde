"""Model files of format 1, trained on the synthetic projects of these tests, must go on working.

If a change to a model breaks this, read the old form as well, or raise that model's version so that users are told.
"""

from pathlib import Path

from studies import study, true_postures
from synthetic import write_street

from kinegraph.core.api import Project

FIXTURES = Path(__file__).with_name("fixtures")


def test_a_motion_model_of_format_1(tmp_path):
    with Project(study(tmp_path, names=["one"], scheme="")) as project:
        project.import_model(FIXTURES / "motion-1.kgmodel")
        found = project.predict()[["recording", "tier", "start", "end", "label"]].round()
    assert list(found.itertuples(index=False, name=None)) == true_postures("one")


def test_a_group_model_of_format_1(tmp_path):
    with Project(tmp_path / "p.kinegraph", create=True) as project:
        project.add(write_street(tmp_path / "people.csv", ["a", "b"], labelled=False, seed=7))
        project.import_model(FIXTURES / "groups-1.kgmodel")
        project.predict()
        found = project.people(predicted=True)
    assert found.groupby("scene")["activity"].agg(set).to_dict() == {"a": {"waiting"}, "b": {"walking"}}
    assert found["group"].tolist() == ["1", "1", "2", "2"] * 24
