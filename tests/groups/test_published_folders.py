"""Synthetic folders laid out as the Collective Activity and Volleyball data sets are."""

import numpy as np
import pytest
from PIL import Image

from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.store import Project


def imported(tmp_path, pictures, annotations, text):
    for name in pictures:
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (64, 48), "grey").save(tmp_path / "set" / name)
    (tmp_path / "set" / annotations).write_text(text)
    with Project(tmp_path / "set.kinegraph", create=True) as project:
        project.apply(plan_import(project, [tmp_path / "set"], ImportOptions(folder="clip")).edit)
        return project.scheme(), {data.name: data for data in project.load_all()}


def names(scheme, data, person, tier, frames):
    labels = data.labels_at(person, scheme.tier_named(tier).id, data.frame_times[frames])
    return [label and scheme.labels[label].name for label in labels]


def test_collective_activity(tmp_path):
    lines = [
        "1 2 5 8 20 5 1",
        "1 40 5 8 20 1 3",
        "11 41 5 8 20 3 8 0 0",
        "11 5 5 8 20 3 1",
        "11 22 30 4 9 2 1",
    ]
    frames = [f"seq01/frame{number:04}.jpg" for number in range(1, 16)]
    scheme, found = imported(tmp_path, frames, "seq01/annotations.txt", "\r\n".join(lines).replace(" ", "\t"))
    data = found["seq01"]
    left, right, newcomer = data.people
    assert data.tracks[left].at(data.frame_times[[0, 10]])[:, 0] == pytest.approx([2, 5])
    assert np.isnan(data.tracks[newcomer].at(np.zeros(1))).all()
    assert names(scheme, data, right, "action", [0, 10]) == ["none", "waiting"]
    assert names(scheme, data, right, "facing", [0, 10]) == ["front", "back-right"]
    assert names(scheme, data, NOBODY, "activity", [0, 10]) == ["walking", "waiting"]


def test_volleyball_puts_each_line_on_its_own_clip(tmp_path):
    frames = [f"7/{key}/{key + step}.jpg" for key in (100, 102) for step in range(-2, 3)]
    text = "100.jpg r_spike 1 2 8 20 spiking 30 2 8 20 blocking \n102.jpg l-pass 5 6 7 18 digging\n"
    scheme, found = imported(tmp_path, frames, "7/annotations.txt", text)
    assert [names(scheme, found["100"], person, "action", [2]) for person in found["100"].people] == [
        ["spiking"],
        ["blocking"],
    ]
    assert names(scheme, found["102"], NOBODY, "activity", [1, 2, 3]) == [0, "l-pass", 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 5 8 20 5 1\n11 2 5 8 20 9 1", "line 2: the action is 9"),
        ("1 2 5 8 20 5 1\n11 2 5", "line 2: a line needs"),
        ("1.jpg r_set 1 2 3 4 setting 5 6", "line 1: a line needs"),
        ("1.jpg r_set 1 2 x 4 setting", "line 1: a side of a box is 'x'"),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, cause):
    with pytest.raises(KinegraphError, match=f"annotations.txt, {cause}"):
        imported(tmp_path, ["seq01/frame0001.jpg"], "seq01/annotations.txt", text)
