import pandas as pd
import pytest
from studies import imported, study, write_segments
from synthetic import named, saying, street

from kinegraph.app.cli import main
from kinegraph.core.project.results import Model
from kinegraph.core.project.store import Project
from kinegraph.core.statistics.tables import COLUMNS, statistics
from kinegraph.core.training import runs

ROWS = [
    ("one", "posture", 2, 10, "standing"),
    ("one", "posture", 10, 14, "sitting"),
    ("one", "posture", 14, 20, "sitting"),
    ("one", "posture", 20, 24, "standing"),
    ("one", "posture", 40, 50, "lying"),
    ("one", "arms", 8, 13, "waving"),
    ("one", "arms", 30, 30, "folded"),
]


@pytest.fixture
def project(tmp_path):
    with Project(study(tmp_path, ROWS)) as opened:
        yield opened


def rows(table, *columns, tier="posture"):
    return table[table["tier"] == tier][list(columns)].round(3).to_numpy().tolist()


def test_budgets_bouts_latencies_transitions_and_overlaps(project):
    tables = statistics(project)
    assert rows(tables["budgets"], "label", "seconds", "share", "bouts", "mean_bout") == [
        ["standing", 12, 0.375, 2, 6],
        ["sitting", 10, 0.312, 1, 10],
        ["lying", 10, 0.312, 1, 10],
    ]
    arms = rows(tables["budgets"], "label", "seconds", "bouts", "events", tier="arms")
    assert arms == [["none", 0, 0, 0], ["folded", 0, 0, 1], ["waving", 5, 1, 0]]
    assert rows(tables["bouts"], "start", "end") == [[2, 10], [10, 20], [20, 24], [40, 50]]
    latencies = rows(tables["latencies"], "label", "latency", "unlabelled_before")
    assert latencies == [["standing", 2, 2], ["sitting", 10, 2], ["lying", 40, 18]]
    transitions = rows(tables["transitions"], "label", "next_label", "count", "probability")
    assert transitions == [["standing", "sitting", 1, 1], ["sitting", "standing", 1, 1]]
    overlaps = rows(tables["overlaps"], "label", "other_label", "seconds")
    assert sorted(overlaps) == [["sitting", "waving", 3], ["standing", "waving", 2]]


def test_each_row_says_how_much_rests_on_predictions(project):
    scheme, data = project.scheme(), named(project, "one")
    version = project.results.add_model("motion", "default", Model({}, {}), 0, None, 0, "")
    project.results.add_predictions(
        version, 0, {data.id: saying(scheme, data, [("posture:standing", 0, 40, 1)])}
    )
    tables = statistics(project, predicted=True)
    assert rows(tables["budgets"], "seconds", "bouts", "predicted") == [[30, 2, 0.6], [10, 1, 0], [10, 1, 0]]
    assert rows(tables["bouts"], "start", "end", "predicted")[2] == [20, 40, 0.8]
    assert ["standing", "lying", 0.8] in rows(tables["transitions"], "label", "next_label", "predicted")
    assert not statistics(project)["budgets"]["predicted"].any()


def test_time_together_counts_only_where_it_is_known(tmp_path):
    groups = {0: (1, 1, 2), 30: (1, 1, 1), 60: (1, 2, 2), 90: ("", "", "")}
    table = [("s", f, p, 50 * i, 0, 40, 90, own[i]) for f, own in groups.items() for i, p in enumerate("abc")]
    people = write_segments(tmp_path / "p.csv", table, "scene,frame,person,x,y,width,height,group")
    with Project(imported(tmp_path / "p.kinegraph", people)) as project:
        found = statistics(project)["together"][["person", "other_person", "seconds", "known_seconds"]]
    assert found.round(3).to_numpy().tolist() == [["a", "b", 2, 3], ["a", "c", 1, 3], ["b", "c", 2, 3]]


def test_predicted_groups_are_marked(tmp_path):
    with Project(street(tmp_path)) as project:
        runs.train(project)
        runs.predict(project)
        table = statistics(project, predicted=True)["together"]
    assert (table["predicted"] == (table["recording"] == "new")).all()
    new = table[(table["recording"] == "new") & (table["share"] > 0.5)]
    assert new[["person", "other_person"]].to_numpy().tolist() == [["1", "2"], ["3", "4"]]


def test_the_command_writes_tidy_tables_without_formulas(tmp_path):
    path = study(tmp_path, [("one", "odd", 0, 5, "=1+1")])
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["stats", str(path), str(tmp_path / "out")])
    for name, columns in COLUMNS.items():
        assert tuple(pd.read_csv(tmp_path / "out" / f"{name}.csv")) == columns
    assert pd.read_csv(tmp_path / "out" / "bouts.csv")["label"].tolist() == ["'=1+1"]
    with pytest.raises(SystemExit, match="one of the project's media"):
        main(["stats", str(path), str(tmp_path / "one.csv")])
