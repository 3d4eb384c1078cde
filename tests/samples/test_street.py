"""The committed "Street" sample, and the clips that its generator makes."""

import tomllib
from importlib.resources import files

import av
import numpy as np
import pandas as pd
import pytest

from kinegraph.sample_data.generate import street
from kinegraph.sample_data.generate.scenery import backdrop

FOLDER = files("kinegraph.sample_data") / "street"
TIERS = tomllib.loads((FOLDER / "scheme.toml").read_text("utf-8"))["tiers"]
PEOPLE = pd.read_csv(FOLDER / "people.csv")


def test_the_committed_table_is_the_generators():
    fresh = street.shown_labels(street.true_labels()).to_csv(index=False, lineterminator="\n")
    assert (FOLDER / "people.csv").read_text("utf-8") == fresh


@pytest.mark.parametrize("tier", TIERS)
def test_every_label_of_the_scheme_and_no_other_is_shown_in_two_clips(tier):
    clips = PEOPLE.groupby(tier)["scene"].nunique()
    assert set(clips.index) == set(TIERS[tier]["labels"])
    assert clips.min() >= 2


def test_three_clips_are_left_to_the_model():
    blank = PEOPLE["scene"].isin(["street01", "street05", "street10"])
    assert PEOPLE.loc[blank, ["action", "group", "activity"]].isna().all(axis=None)
    assert PEOPLE[~blank].notna().all(axis=None)
    assert PEOPLE["facing"].notna().all()


@pytest.mark.parametrize("name", street.SCRIPTS)
def test_rows_cover_the_clip_and_boxes_lie_in_its_picture(name):
    rows = PEOPLE[PEOPLE["scene"] == name]
    with av.open(str(FOLDER / f"{name}.mp4")) as container:
        video = container.streams.video[0]
        assert video.codec_context.name == "h264"
        assert list(rows["frame"].unique()) == list(range(0, video.frames, 5))
        assert (rows["x"] + rows["width"]).max() <= video.codec_context.width
        assert (rows["y"] + rows["height"]).max() <= video.codec_context.height
    assert rows[["x", "y"]].min(axis=None) >= 0
    assert rows.groupby("frame")["activity"].nunique().max() <= 1


def test_boxes_hold_the_people_of_the_committed_video():
    with av.open(str(FOLDER / "street01.mp4")) as container:
        picture = next(container.decode(video=0)).to_ndarray(format="rgb24").astype(int)
    empty = np.asarray(backdrop(street.SCRIPTS["street01"].camera).picture())
    changed = np.abs(picture - empty).max(axis=2) > 60
    boxed = np.zeros_like(changed)
    for row in PEOPLE.query("scene == 'street01' and frame == 0").itertuples():
        box = np.s_[row.y : row.y + row.height, row.x : row.x + row.width]
        boxed[box] = True
        assert changed[box].mean() > 0.25
    assert boxed[changed].mean() > 0.9  # the rest is street furniture


def test_a_seed_gives_one_clip(tmp_path):
    def video(seed):
        street.Clip("street02", 0.2, seed).write_video(tmp_path / "clip.mp4")
        return (tmp_path / "clip.mp4").read_bytes()

    assert video(1) == video(1) != video(2)
