"""An evaluation is kept until something that it depends on changes."""

import pytest
from studies import write_sensor
from synthetic import named, postures, street

from kinegraph.core.editing.recordings import set_subject
from kinegraph.core.editing.scheme import add_labels
from kinegraph.core.evaluation import trials
from kinegraph.core.evaluation.validation import evaluate
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Box, Link, Segment, Tier
from kinegraph.core.project.store import Project
from kinegraph.core.report.page import write_report


@pytest.fixture
def fits(monkeypatch):
    """The trials that were run, and did not come from the cache."""
    attempt, made = trials._attempt, []

    def counted(scheme, recordings, method, trial, progress):
        made.append(trial)
        return attempt(scheme, recordings, method, trial, progress)

    monkeypatch.setattr(trials, "_attempt", counted)
    return made


def changed(kind, **fields):
    def change(project):
        record = project.records(kind)[0]
        project.apply(Edit.of("Change", [record], [record._replace(**fields)]))

    return change


def shifted(project):
    (media,) = named(project, "one").media
    project.apply(Edit.of("Shift", [media], [media._replace(offset=1.0)]))


CHANGES = {
    "a segment": (postures, lambda p: p.apply(Edit.of("Delete", p.records(Segment)[:1]))),
    "a segment's source": (postures, changed(Segment, source="accepted")),
    "a new label": (
        postures,
        lambda p: p.apply(add_labels(p.scheme(), p.scheme().tier_named("posture").id, ["x"])),
    ),
    "a subject": (postures, lambda p: p.apply(set_subject([named(p, "one").recording], "first"))),
    "an offset": (postures, shifted),
    "a file": (postures, lambda p: write_sensor(p.path.with_name("one.csv"), seconds=61, seed=9)),
    "a tier's role": (street, changed(Tier, given=True)),
    "a box": (street, lambda p: p.apply(Edit.of("Delete", p.records(Box, recording=named(p, "s0").id)[:1]))),
    "a link": (street, lambda p: p.apply(Edit.of("Delete", p.records(Link)[:1]))),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_change_is_evaluated_afresh(tmp_path, fits, what):
    make, change = CHANGES[what]
    with Project(make(tmp_path, 2 if make is postures else 4)) as project:
        first = evaluate(project, count=2).to_json()
        assert evaluate(project, count=2).to_json() == first
        assert len(fits) == 2
        change(project)
        evaluate(project, count=2)
    assert len(fits) == 4


def test_other_folds_another_method_or_another_program_are_evaluated_afresh(tmp_path, fits, monkeypatch):
    with Project(street(tmp_path, 4)) as project:
        evaluate(project, count=2)
        evaluate(project, count=3)
        evaluate(project, "paper", count=2)
        monkeypatch.setattr("kinegraph.core.cache.program", lambda: "another")
        evaluate(project, count=2)
    assert len(fits) == 2 + 3 + 2 + 2


def test_the_report_adds_only_the_learning_curve_and_the_next_adds_nothing(tmp_path, fits):
    with Project(postures(tmp_path, 2)) as project:
        evaluate(project)
        write_report(project, tmp_path / "first.html")
        assert len(fits) == 2 + 4
        write_report(project, tmp_path / "second.html")
    assert len(fits) == 2 + 4
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()
