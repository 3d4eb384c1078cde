import pytest
from studies import study
from synthetic import lanes, named, postures, saying

from kinegraph.core.editing.accept import accept, accept_all
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs

SAID = [
    ("posture:sitting", 0, 20, 0.9),
    ("posture:standing", 20, 40, 0.6),
    ("seat:chair", 0, 20, 0.8),
    ("arms:folded", 0, 40, 0.95),
]


@pytest.fixture
def accepted(tmp_path):
    with Project(study(tmp_path, [("one", "posture", 5, 10, "lying")])) as project:
        scheme, data = project.scheme(), named(project, "one")

    def result(tiers=None, **how):
        ids = tiers and [scheme.tier_named(name).id for name in tiers]
        return lanes(scheme, data.after(accept(scheme, data, saying(scheme, data, SAID), tiers=ids, **how)))

    return result


def test_it_fills_gaps_and_yields_to_the_users_labels_and_their_rules(accepted):
    assert accepted(span=(2, 12)) == [
        ("arms:folded", 2, 5, "accepted"),
        ("arms:folded", 10, 12, "accepted"),
        ("posture:lying", 5, 10, "imported"),
        ("posture:sitting", 2, 5, "accepted"),
        ("posture:sitting", 10, 12, "accepted"),
        ("seat:chair", 2, 5, "accepted"),
        ("seat:chair", 10, 12, "accepted"),
    ]


def test_a_child_brings_its_parent_and_no_other_tier(accepted):
    assert {row[0] for row in accepted(["seat"], span=(12, 14))} == {
        "posture:lying",
        "posture:sitting",
        "seat:chair",
    }


def test_the_confidence_is_a_floor_that_counts_as_reached(accepted):
    assert {row[0] for row in accepted(confidence=0.9)} == {"posture:lying", "posture:sitting", "arms:folded"}


def test_accepting_everything_is_one_undo_step(tmp_path):
    with Project(postures(tmp_path, 2)) as project:
        runs.train(project)
        runs.predict(project)
        project.apply(accept_all(project, 0.5))
        sources = {data.name: {one.source for one in data.segments} for data in project.load_all()}
        assert sources == {
            "one": {"imported"},
            "two": {"imported"},
            "three": {"accepted"},
            "four": {"accepted"},
        }
        project.undo()
        assert [data.name for data in project.load_all() if data.segments] == ["one", "two"]
