from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import study, write_segments
from synthetic import label_id, named, saying

from kinegraph.core.api import Project as Api
from kinegraph.core.evaluation.align import align, joint_accuracy
from kinegraph.core.evaluation.scores import edit_distance, score_tiers
from kinegraph.core.project.store import Project

TRUE = [
    ("one", "posture", 0, 10, "standing"),
    ("one", "posture", 10, 20, "sitting"),
    ("one", "posture", 30, 40, "standing"),
    ("one", "arms", 0, 20, "none"),
]


def test_figures_against_a_case_worked_by_hand(tmp_path):
    with Project(study(tmp_path, TRUE)) as project:
        scheme, data = project.scheme(), named(project, "one")
    said = [
        ("posture:standing", 0, 12, 1),
        ("posture:sitting", 12, 33, 1),
        ("posture:standing", 33, 37, 1),
        ("arms:waving", 0, 5, 1),
        ("arms:none", 5, 60, 1),
    ]
    aligned = list(align(scheme, data, saying(scheme, data, said)))
    assert joint_accuracy(aligned) == pytest.approx((5 + 8 + 4) / 30)
    score = score_tiers(scheme, [(data.id, one) for one in aligned])[scheme.tier_named("posture").id]
    assert score.confusion.tolist() == [[14, 3, 0, 3], [2, 8, 0, 0], [0, 0, 0, 0]]
    assert score.accuracy == pytest.approx(22 / 30)
    assert score.by_label[label_id(scheme, "posture:standing")] == pytest.approx(
        (14 / 16, 14 / 20, 28 / 36, 20)
    )
    assert score.by_label[label_id(scheme, "posture:lying")] == (None, None, None, 0)
    assert score.macro_f1 == pytest.approx((28 / 36 + 16 / 21) / 2)
    assert [score.segment_f1(overlap) for overlap in (0.25, 0.5)] == pytest.approx([6 / 7, 4 / 7])
    assert score.edit_score == pytest.approx(3 / 4)
    assert [(item.start, item.end) for item in score.examples[0, 1]] == [(30, 33)]
    assert [(item.start, item.end) for item in score.examples[0, 0]] == [(0, 10), (33, 37)]


@given(*[st.lists(st.integers(0, 2), max_size=7).map(tuple)] * 2)
def test_edit_distance_equals_its_definition(one, other):
    @cache
    def slow(a, b):
        if not a or not b:
            return len(a + b)
        return min(slow(a[1:], b) + 1, slow(a, b[1:]) + 1, slow(a[1:], b[1:]) + (a[0] != b[0]))

    assert edit_distance(np.array(one), np.array(other)) == slow(one, other)


def agreement(tmp_path, first, second):
    with Api(study(tmp_path, [("one", "posture", *row) for row in first])) as project:
        rows = [("one", "posture", *row) for row in second]
        project.add(write_segments(tmp_path / "second.csv", rows), rater="second")
        (row,) = project.agreement().to_dict("records")
    return row


def test_kappa_is_cohens_over_the_time_that_both_labelled(tmp_path):
    first = [(0, 25, "standing"), (25, 55, "sitting")]
    second = [
        (0, 20, "standing"),
        (20, 25, "sitting"),
        (25, 35, "standing"),
        (35, 50, "sitting"),
        (56, 60, "lying"),
    ]
    row = agreement(tmp_path, first, second)
    assert (row["rater"], row["other"], row["tier"]) == ("", "second", "posture")
    figures = [row[name] for name in ("seconds", "agreement", "kappa", "segment_f1")]
    assert figures == pytest.approx([50, 0.7, 0.4, 4 / 6])


def test_slivers_between_segments_do_not_part_them(tmp_path):
    row = agreement(tmp_path, [(0, 30, "standing")], [(t, t + 9.99, "standing") for t in (0, 10, 20)])
    assert (row["segment_f1"], row["kappa"]) == (1, None)
