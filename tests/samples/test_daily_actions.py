"""The committed "Daily actions" sample, and the motion that its generator makes."""

import tomllib
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from kinegraph.sample_data.generate import daily
from kinegraph.sample_data.generate.bvh import bvh_text
from kinegraph.sample_data.generate.figure import ANKLE

FOLDER = files("kinegraph.sample_data") / "daily_actions"
SCHEME = tomllib.loads((FOLDER / "scheme.toml").read_text("utf-8"))


@pytest.fixture(scope="module", params=daily.RECORDINGS)
def day(request):
    return daily.make_day(request.param)


def by_frame(day):
    table = pd.DataFrame("", index=range(len(day.motion.places["Hips"])), columns=list(SCHEME["tiers"]))
    for row in day.truth.itertuples():
        table.loc[round(row.start * daily.RATE) : round(row.end * daily.RATE) - 1, row.tier] = row.label
    return table


def test_the_committed_labels_are_the_generators():
    pd.testing.assert_frame_equal(pd.read_csv(FOLDER / "labels.csv"), daily.shown_labels(daily.true_labels()))


def test_every_label_of_the_scheme_and_no_other_is_shown_several_times():
    counts = pd.read_csv(FOLDER / "labels.csv").groupby(["tier", "label"]).size()
    assert set(counts.index) == {
        (name, label) for name, tier in SCHEME["tiers"].items() for label in tier["labels"]
    }
    assert counts.min() >= 3


def test_the_committed_recording_is_the_generators(day):
    committed = (FOLDER / f"{day.truth['recording'][0]}.bvh").read_text("utf-8").split("Frame Time:")
    fresh = bvh_text(day.motion, daily.RATE).split("Frame Time:")
    assert committed[0] == fresh[0]
    np.testing.assert_allclose(*(np.array(text[1].split(), float) for text in (committed, fresh)), atol=0.11)


def test_true_labels_are_complete_and_obey_the_scheme(day):
    table = by_frame(day)

    def holds(label):
        tier, name = label.split(":")
        return table[tier] == name

    for name, tier in SCHEME["tiers"].items():
        assert ((table[name] != "") == (holds(tier["parent"]) if "parent" in tier else True)).all()
    for first, second in SCHEME["forbid"]:
        assert not (holds(first) & holds(second)).any()


def test_a_walker_keeps_a_foot_still_on_the_floor(day):
    walking = (by_frame(day)["posture"] == "walking").to_numpy()[1:]
    ankles = np.array([day.motion.places[joint] for joint in ("LeftFoot", "RightFoot")])
    slide = np.linalg.norm(np.diff(ankles[..., [0, 2]], axis=1), axis=2).min(axis=0)
    assert slide[walking].max() < 0.015
    assert ankles[:, 1:, 1].min(axis=0)[walking].max() < ANKLE + 0.05


def test_joints_move_smoothly_and_stay_above_the_floor(day):
    places = np.array(list(day.motion.places.values()))
    assert np.linalg.norm(np.diff(places, axis=1), axis=2).max() < 0.3
    assert places[..., 1].min() > -0.03


def test_a_seed_gives_one_recording():
    first, again, other = (
        bvh_text(daily.make_day("day01", 5, seed).motion, daily.RATE) for seed in (1, 1, 2)
    )
    assert first == again != other
