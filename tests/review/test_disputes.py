from functools import partial

from studies import study, true_postures
from synthetic import NAMES, named, saying

from kinegraph.core.project.edit import Edit
from kinegraph.core.project.store import Project
from kinegraph.core.review.disputes import disputes
from kinegraph.core.training import runs


def test_a_planted_mistake_heads_the_queue(tmp_path):
    rows = [row for name in NAMES for row in true_postures(name)]
    rows[rows.index(("three", "posture", 30, 40, "sitting"))] = ("three", "posture", 30, 40, "standing")
    with Project(study(tmp_path, rows, NAMES)) as project:
        runs.train(project)
        scheme = project.scheme()
        first = disputes(
            scheme, project.load_all(), partial(project.results.prediction, scheme, held_out=True)
        )[0]
        assert first.recording == named(project, "three").id
    assert abs(first.start - 30) < 1
    assert abs(first.end - 40) < 1
    assert [scheme.labels[label].name for label in (first.own, first.said)] == ["standing", "sitting"]


def test_shifted_boundaries_weak_doubts_accepted_labels_and_kept_ones_are_not_disputes(tmp_path):
    with Project(study(tmp_path, true_postures("one"), ["one"])) as project:
        scheme, data = project.scheme(), named(project, "one")
    said = [
        ("posture:standing", 0, 11, 0.99),
        ("posture:sitting", 11, 20, 0.99),
        ("posture:lying", 20, 30, 0.4),
        ("posture:lying", 30, 50, 0.9),
    ]

    def starts(data, skipped=()):
        return disputes(scheme, [data], lambda data: saying(scheme, data, said), skipped)

    found = starts(data)
    assert [(item.start, item.end) for item in found] == [(30, 40), (40, 50)]
    assert starts(data, found[:1]) == found[1:]
    old = data.lane(found[1].lane).at(45)
    assert starts(data.after(Edit.of("", [old], [old._replace(source="accepted")]))) == found[:1]
