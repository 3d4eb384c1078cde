import pytest
from studies import study

from kinegraph.core.editing import scheme as edits
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.records import Segment
from kinegraph.core.project.store import Project

LABELS = [
    ("one", "posture", 0, 10, "standing"),
    ("one", "arms", 5, 8, "folded"),
    ("one", "arms", 20, 25, "waving"),
]


@pytest.fixture
def project(tmp_path):
    with Project(study(tmp_path, LABELS)) as opened:
        yield opened


def label(project, title):
    scheme = project.scheme()
    return next(one for one in scheme.labels.values() if scheme.title(one.id) == title)


def test_a_rule_that_the_labels_break_is_refused_with_its_place(project):
    with pytest.raises(KinegraphError, match=r"one has .* at 5 s"):
        edits.add_rule(project, label(project, "posture:standing").id, label(project, "arms:folded").id)


def test_a_merge_that_would_break_a_rule_is_refused(project):
    with pytest.raises(KinegraphError, match="at 5 s"):
        edits.merge_labels(project, label(project, "posture:standing"), label(project, "posture:lying"))


def test_a_new_parent_is_set_wherever_its_child_is_labelled(project):
    standing = label(project, "posture:standing")
    project.apply(edits.set_parent(project, project.scheme().tier_named("arms"), standing.id))
    assert sorted((one.start, one.end) for one in project.records(Segment, label=standing.id)) == [
        (0, 10),
        (20, 25),
    ]


def test_a_parent_that_contradicts_the_labels_or_makes_a_circle_is_refused(project):
    scheme = project.scheme()
    with pytest.raises(KinegraphError, match="at 5 s"):
        edits.set_parent(project, scheme.tier_named("arms"), label(project, "posture:sitting").id)
    with pytest.raises(KinegraphError, match="cannot be a child"):
        edits.set_parent(project, scheme.tier_named("posture"), label(project, "seat:chair").id)


def test_deleting_a_tier_frees_its_children_and_drops_its_rules(project):
    project.apply(edits.delete(project, project.scheme().tier_named("posture")))
    scheme = project.scheme()
    assert [(tier.name, tier.parent) for tier in scheme.tiers.values()] == [("seat", 0), ("arms", 0)]
    assert not scheme.rules
    assert len(project.records(Segment)) == 2


def test_a_tier_goes_to_the_scene_with_its_segments(project):
    arms = project.scheme().tier_named("arms")
    project.apply(edits.set_owner(project, arms, "scene"))
    assert {one.person for one in project.records(Segment, tier=arms.id)} == {0}


def test_taking_a_key_swaps_it(project):
    project.apply(edits.rekey(project.scheme(), label(project, "arms:waving"), "1"))
    assert (label(project, "arms:waving").key, label(project, "posture:standing").key) == ("1", "w")
