"""The motion learner on synthetic projects."""

import numpy as np
import pandas as pd
import pytest
from studies import SCHEME, imported, study, true_postures, write_segments

from kinegraph.core.editing import scheme as scheme_edits
from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation.align import align, joint_accuracy
from kinegraph.core.progress import silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import labels_at
from kinegraph.core.project.records import Segment, new_id
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs
from kinegraph.core.training.motion import learner as motion

TIMES = np.arange(0.25, 60, 0.5)
SITTING = TIMES // 10 % 2 == 1


class Study:
    """A project's snapshots, and a model trained on them."""

    def __init__(self, path):
        with Project(path) as project:
            self.scheme, self.data = project.scheme(), {data.name: data for data in project.load_all()}
        self.ids = {self.scheme.title(label): label for label in self.scheme.labels}
        self.fit = self.train()

    def train(self, previous=None):
        return motion.fit(self.scheme, list(self.data.values()), "default", silent, previous)

    def predict(self, name):
        return motion.predict(self.fit.model, self.scheme, self.data[name], silent)

    def holds(self, name, title, times=TIMES):
        """Whether the label is predicted at each time."""
        label = self.scheme.labels[self.ids[title]]
        return labels_at(self.predict(name).lane(self.data[name].wearers[0], label.tier), times) == label.id

    def draw(self, name, title, start, end):
        data, label = self.data[name], self.scheme.labels[self.ids[title]]
        segment = Segment(new_id(), data.id, data.wearers[0], label.tier, label.id, start, end)
        self.data[name] = data.after(Edit("", (), (segment,)))


def sensor(folder, name, time, **channels):
    pd.DataFrame({"time": time, **channels}).to_csv(folder / f"{name}.csv", index=False, float_format="%.4f")
    return folder / f"{name}.csv"


def project_of(folder, files, rows, scheme=SCHEME):
    (folder / "scheme.toml").write_text(scheme, "utf-8")
    return imported(
        folder / "p.kinegraph", *files, folder / "scheme.toml", write_segments(folder / "rows.csv", rows)
    )


def noise(seed, count):
    return np.random.default_rng(seed).normal(size=count)


@pytest.fixture
def whole(tmp_path):
    """Every tier is labelled in one recording. The arms are folded, and the seat a chair, while sitting."""
    rows = true_postures("one")
    rows += [("one", "arms", a, b, "folded" if label == "sitting" else "none") for _, _, a, b, label in rows]
    rows += [
        ("one", "seat", 10, 20, "chair"),
        ("one", "seat", 30, 40, "chair"),
        ("one", "seat", 50, 52, "floor"),
    ]
    return Study(study(tmp_path, rows))


def test_three_stretches_of_one_recording_are_enough(tmp_path):
    rows = [
        ("one", "posture", a, a + 4, label)
        for a, label in [(2, "standing"), (13, "sitting"), (24, "standing")]
    ]
    found = Study(study(tmp_path, rows))
    assert (found.holds("two", "posture:sitting") == SITTING).mean() > 0.9
    assert found.fit.summary == "12 s of labels in 1 recording"
    assert set(found.predict("two").segments["tier"]) == {found.scheme.tier_named("posture").id}


def test_one_label_is_an_obstacle(tmp_path):
    path = study(tmp_path, [("one", "posture", 0, 5, "standing")])
    with Project(path) as project, pytest.raises(KinegraphError, match="at least two labels"):
        runs.train(project)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_stored_model_predicts_the_whole_recording(tmp_path, method):
    with Project(study(tmp_path, true_postures("one"))) as project:
        assert runs.train(project, method)[0].score > 0.8
        runs.predict(project)
        found = project.results.prediction(project.scheme(), project.load_all()[1])
    assert found.segments["start"] == pytest.approx(
        np.arange(0, 60, 10), abs=0.5 if method == "default" else 1.5
    )
    assert found.segments["end"][-1] == pytest.approx(60)
    assert found.steps["confidence"].mean() > 0.8


def test_a_child_tier_speaks_only_under_its_parent(whole):
    seated = whole.holds("two", "seat:chair") | whole.holds("two", "seat:floor")
    assert (seated == whole.holds("two", "posture:sitting")).all()
    assert seated.any()


def test_the_users_labels_hold_to_the_instant_and_bind_the_other_tiers(whole):
    whole.draw("two", "posture:lying", 12.03, 17.51)
    whole.draw("two", "seat:floor", 3, 3.04)
    times = np.array([12.02, 12.04, 15, 17.5, 17.52])
    assert whole.holds("two", "posture:lying", times)[1:4].all()
    assert not whole.holds("two", "arms:folded", times)[1:4].any()
    assert whole.holds("two", "posture:sitting", np.array([3.02, 6])).tolist() == [True, False]


def test_a_model_outlives_changes_to_the_scheme(whole):
    posture = whole.scheme.tier_named("posture").id
    whole.scheme = whole.scheme.after(scheme_edits.add_labels(whole.scheme, posture, ["kneeling"]))
    whole.scheme = whole.scheme.after(
        Edit("", (whole.scheme.labels[whole.ids["arms:folded"]], *whole.scheme.rules), ())
    )
    whole.ids = {whole.scheme.title(label): label for label in whole.scheme.labels}
    whole.draw("two", "posture:kneeling", 12, 18)
    kneeling = (TIMES > 12) & (TIMES < 18)
    assert (whole.holds("two", "posture:kneeling") == kneeling).all()
    assert (whole.holds("two", "posture:sitting") == SITTING & ~kneeling).mean() > 0.9
    assert set(whole.predict("two").segments["label"]) <= set(whole.scheme.labels)


def test_a_given_tier_is_an_input_and_never_an_output(tmp_path):
    time, rows = np.arange(600) / 10, []
    for name, seed in [("one", 0), ("two", 1)]:
        for start, sits in enumerate(np.random.default_rng(seed).integers(2, size=20)):
            rows.append((name, "room", 3 * start, 3 * start + 3, "office" if sits else "hall"))
            rows += [(name, "posture", 3 * start, 3 * start + 3, "sitting" if sits else "standing")] * (
                name == "one"
            )
    files = [sensor(tmp_path, name, time, a=noise(i, 600)) for i, name in enumerate(["one", "two", "blank"])]
    found = Study(
        project_of(tmp_path, files, rows, SCHEME + '[tiers.room]\nlabels = ["hall", "office"]\ngiven = true')
    )
    office = np.repeat(np.random.default_rng(1).integers(2, size=20), 6) == 1
    assert (found.holds("two", "posture:sitting") == office).mean() > 0.9
    for name in ("two", "blank"):
        assert set(found.predict(name).segments["tier"]) == {found.scheme.tier_named("posture").id}


def test_a_blank_is_not_a_zero(tmp_path):
    time = np.arange(600) / 10
    files = [
        sensor(tmp_path, name, time, a=noise(i, 600), radio=np.where(time // 10 % 2, np.nan, 0))
        for i, name in enumerate(["one", "two"])
    ]
    found = Study(project_of(tmp_path, files, true_postures("one")))
    assert (found.holds("two", "posture:sitting") == SITTING).mean() > 0.95


def test_rates_mix_and_gaps_keep_their_place_in_time(tmp_path):
    uneven = np.unique(np.random.default_rng(0).uniform(0, 60, 3000).round(3))
    clocks = {
        "fast": np.arange(6000) / 100,
        "slow": np.arange(1200) / 20,
        "uneven": np.r_[uneven, uneven + 100_000],
    }
    files = [
        sensor(
            tmp_path,
            name,
            t,
            a=np.sin(2 * np.pi * t * np.where(t // 10 % 2, 0.4, 1.5)) + 0.1 * noise(0, len(t)),
        )
        for name, t in clocks.items()
    ]
    found = Study(project_of(tmp_path, files, true_postures("fast") + true_postures("slow")))
    for later in (0, 100_000):
        assert (found.holds("uneven", "posture:sitting", TIMES + later) == SITTING).mean() > 0.9
    segments = found.predict("uneven").segments
    assert (segments["end"] - segments["start"]).sum() == pytest.approx(120, abs=1)


def test_a_recording_with_other_channels_gets_no_prediction(tmp_path):
    time = np.arange(600) / 10
    files = [sensor(tmp_path, "one", time, a=time // 10 % 2), sensor(tmp_path, "other", time, b=time)]
    assert not len(Study(project_of(tmp_path, files, true_postures("one"))).predict("other").segments)


def test_held_out_predictions_never_saw_their_recording(tmp_path):
    swapped = {"sitting": "standing", "standing": "sitting"}
    rows = true_postures("one") + [(*row[:4], swapped[row[4]]) for row in true_postures("two")]
    found = Study(study(tmp_path, rows))
    aligned = [
        a for data in found.data.values() for a in align(found.scheme, data, found.fit.held_out[data.id])
    ]
    assert joint_accuracy(aligned) <= 0.55


def test_a_warm_start_serves_small_edits_only(tmp_path):
    found = Study(study(tmp_path, true_postures("one") + true_postures("two", 40)))

    def drift(fit):
        return motion.unpacked(fit.model).lineage.drift

    found.draw("two", "posture:standing", 40, 45)
    found.fit = found.train(previous=found.fit.model)
    assert drift(found.fit) == pytest.approx(5 / 105, abs=0.01)
    assert found.holds("two", "posture:sitting")[TIMES > 51].all()
    found.draw("two", "posture:lying", 45, 47)
    assert drift(found.train(previous=found.fit.model)) == 0


def test_many_warm_starts_keep_the_model_right_and_the_same_size(tmp_path):
    found = Study(study(tmp_path, true_postures("one") + true_postures("two", 40), ("one", "two", "three")))
    for edit in range(6):
        found.draw("two", "posture:standing", 40 + 1.5 * edit, 41.5 + 1.5 * edit)
        found.fit = found.train(previous=found.fit.model)
    saved = motion.unpacked(found.fit.model)
    assert saved.lineage.drift == pytest.approx(9 / 105, abs=0.01)
    assert {len(judge.forest.roots) for judge in saved.trained.cues.stages[0].judges} == {16}
    assert (found.holds("three", "posture:sitting") == SITTING).mean() > 0.95


def test_only_the_wanted_part_of_a_recording_is_predicted(tmp_path):
    found = Study(study(tmp_path, true_postures("one")))
    whole = found.predict("two").segments
    some = motion.predict(found.fit.model, found.scheme, found.data["two"], silent, [(25, 35)]).segments
    assert [some["start"][0], some["end"][-1]] == pytest.approx([25, 35], abs=0.3)
    assert some["label"].tolist() == whole["label"][2:4].tolist()
    assert some["end"][0] == whole["end"][2]


def test_a_model_with_a_part_that_this_version_lacks_is_refused(tmp_path):
    found = Study(study(tmp_path, true_postures("one")))
    found.fit.model.settings["model"]["fields"]["describer"]["fields"]["rhythm"] = None
    with pytest.raises(KinegraphError, match="upgrade Kinegraph"):
        found.predict("two")


def test_a_model_of_another_format_asks_to_be_trained_again(whole):
    whole.fit.model.settings["format"] += 1
    with pytest.raises(KinegraphError, match="Train it again"):
        whole.predict("two")
