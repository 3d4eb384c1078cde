import json

import numpy as np
import pytest
from studies import imported, write_segments, write_sensor
from synthetic import postures, street

from kinegraph.app.cli import main
from kinegraph.core.api import KinegraphError, Project
from kinegraph.core.project.results import KEPT_VERSIONS, pack_arrays, unpack_arrays


def run(capsys, *words):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(list(map(str, words)))
    return capsys.readouterr().out


def said(project, recording):
    table = project.predict()
    return (
        table[table["recording"] == recording][["tier", "label", "start", "end", "confidence"]]
        .to_numpy()
        .tolist()
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model file, and what it said at home of the recording `four`."""
    folder = tmp_path_factory.mktemp("trained")
    with Project(postures(folder)) as project:
        project.train()
        project.export_model(folder / "postures.kgmodel")
        return folder / "postures.kgmodel", said(project, "four")


def elsewhere(folder, scheme="", header=None):
    """Another project, with only the recording `four`."""
    sensor = write_sensor(folder / "four.csv", seed=3)
    if header:
        sensor.write_text("\n".join([header, *sensor.read_text().splitlines()[1:]]))
    (folder / "scheme.toml").write_text(scheme)
    return imported(folder / "other.kinegraph", sensor, *[folder / "scheme.toml"] * bool(scheme))


def test_versions_say_what_changed_and_one_can_go_back(tmp_path, capsys):
    path = postures(tmp_path, 2)
    with Project(path) as project:
        project.train()
        first = said(project, "four")
        project.add(write_segments(tmp_path / "more.csv", [("three", "posture", 0, 40, "lying")]))
        project.train()
        assert said(project, "four") != first
        newest, oldest = run(capsys, "versions", path).splitlines()
        assert newest.startswith("*   2")
        assert newest.endswith("+40.0 s posture:lying; +1 recording")
        assert "2 recordings" in oldest
        compared = [line.split() for line in run(capsys, "versions", path, "--compare", 1, 2).splitlines()]
        assert ["posture:lying", "0.0", "s", "40.0", "s"] in compared
        assert run(capsys, "versions", path, "--use", 1).splitlines()[1].startswith("*   1")
        assert said(project, "four") == first
    with pytest.raises(SystemExit, match="version 9 is not kept"):
        main(["versions", str(path), "--use", "9"])


def test_old_versions_do_not_swell_the_file(tmp_path, trained):
    path, sizes = elsewhere(tmp_path), []
    with Project(path) as project:
        for _ in range(KEPT_VERSIONS + 4):
            project.import_model(trained[0])
            sizes.append(path.stat().st_size)
    assert sizes[-1] < 1.02 * sizes[KEPT_VERSIONS - 1]


def test_a_model_says_the_same_in_a_project_without_a_scheme(tmp_path, trained):
    with Project(elsewhere(tmp_path)) as project:
        assert project.import_model(trained[0]) == []
        assert said(project, "four") == trained[1]


def test_labels_are_matched_by_name_and_differences_are_told(tmp_path, trained):
    with Project(elsewhere(tmp_path, '[tiers.posture]\nlabels = ["kneeling", "sitting"]')) as project:
        added, unknown = project.import_model(trained[0])
        assert "posture:standing, posture:lying were added" in added
        assert "does not know posture:kneeling" in unknown
        assert [row[:4] for row in said(project, "four")] == [row[:4] for row in trained[1]]


def test_missing_channels_are_named(tmp_path, trained):
    with Project(elsewhere(tmp_path, header="time,acc_x,acc_y,acc_z,p,q,r")) as project:
        assert "gyro_x, gyro_y, gyro_z, missing in four" in project.import_model(trained[0])[0]


@pytest.mark.parametrize(
    ("differs", "message"),
    [
        ({"header": "time,a,b,c,d,e,f"}, "reads the channels acc_x, .* but here there are a, b, c"),
        (
            {"scheme": '[tiers.posture]\nowner = "scene"\nlabels = ["sitting"]'},
            "each person, but here to the scene",
        ),
    ],
)
def test_a_model_that_does_not_fit_is_refused_and_nothing_changes(tmp_path, trained, differs, message):
    path = elsewhere(tmp_path, **differs)
    before = path.read_bytes()
    with Project(path) as project, pytest.raises(KinegraphError, match=message):
        project.import_model(trained[0])
    assert path.read_bytes() == before


def test_bad_and_newer_model_files_are_refused(tmp_path, trained):
    whole = trained[0].read_bytes()
    arrays = unpack_arrays(whole)
    about = json.loads(arrays["kinegraph"].tobytes()) | {"format": 2}
    newer = pack_arrays(arrays | {"kinegraph": np.frombuffer(json.dumps(about).encode(), np.uint8)})
    middle = len(whole) // 2
    flipped = (
        whole[:middle] + bytes(255 - byte for byte in whole[middle : middle + 400]) + whole[middle + 400 :]
    )
    cases = dict.fromkeys([b"", b"text", whole[:middle], flipped, pack_arrays({"a": [1]})], "damaged")
    with Project(elsewhere(tmp_path)) as project:
        for content, message in (cases | {newer: "a newer Kinegraph"}).items():
            (tmp_path / "bad.kgmodel").write_bytes(content)
            with pytest.raises(KinegraphError, match=f"bad.kgmodel: .*{message}"):
                project.import_model(tmp_path / "bad.kgmodel")


def test_a_group_model_moves_too(tmp_path, trained, capsys):
    home = street(tmp_path)
    with Project(home) as project:
        project.train()
        project.predict()
        expected = project.people(predicted=True).query("scene == 'new'").reset_index(drop=True)
    other = imported(tmp_path / "other.kinegraph", tmp_path / "new.csv")
    with pytest.raises(SystemExit, match="reads channels of motion, and there are none here"):
        main(["import-model", str(other), str(trained[0])])
    run(capsys, "export-model", home, tmp_path / "street.kgmodel")
    run(capsys, "import-model", other, tmp_path / "street.kgmodel")
    run(capsys, "predict", other)
    with Project(other) as project:
        assert project.people(predicted=True)[expected.columns].equals(expected)
    assert set(expected["action"]) == {"waiting"}
