"""The command line, run as a user would run it."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from studies import study, true_postures, write_segments, write_sensor


def kinegraph(*arguments, **how):
    command = [sys.executable, "-m", "kinegraph.app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **how)


def succeed(*arguments):
    done = kinegraph(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fail(*arguments, **how):
    done = kinegraph(*arguments, **how)
    assert done.returncode == 1 and not done.stdout
    assert len(done.stderr.splitlines()) == 1 and "went wrong" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.parametrize("method", ["default", "paper"])
def test_from_files_to_predictions(tmp_path, method):
    project, out = tmp_path / "p.kinegraph", tmp_path / "out.csv"
    files = [write_sensor(tmp_path / f"{name}.csv", seed=seed) for seed, name in enumerate(("one", "two"))]
    succeed("import", project, *files, write_segments(tmp_path / "labels.csv", true_postures("one")))
    assert "Held out" in succeed("train", project, "--method", method)
    succeed("predict", project)
    succeed("export", project, out, "--predicted")
    guessed = pd.read_csv(out).query("recording == 'two'")
    assert guessed.label.tolist() == ["standing", "sitting"] * 3
    assert guessed.start.tolist() == pytest.approx(range(0, 60, 10), abs=0.5 if method == "default" else 2)
    assert set(guessed.source) == {"predicted"}
    one, two = json.loads(succeed("info", project, "--json"))["recordings"]
    assert (
        one | {"name": "one", "frames": 600, "duration": 60, "channels": 6, "people": 1, "segments": 6} == one
    )
    assert two["segments"] == 0


def test_a_failed_import_makes_no_project(tmp_path):
    labels = write_segments(tmp_path / "labels.csv", true_postures("absent"))
    assert "absent" in fail("import", tmp_path / "p.kinegraph", write_sensor(tmp_path / "one.csv"), labels)
    assert not list(tmp_path.glob("*.kinegraph*"))


def test_failures_name_the_file_and_change_nothing(tmp_path):
    project = study(tmp_path)
    before = project.read_bytes()
    assert "nowhere.csv" in fail("import", project, tmp_path / "nowhere.csv")
    assert "study.kinegraph" in fail("train", project)
    assert "no model yet" in fail("predict", project)
    assert "study.kinegraph" in fail("export", project, project, "--format", "segments")
    assert "one.csv" in fail("info", tmp_path / "one.csv")
    assert "typo.kinegraph" in fail(tmp_path / "typo.kinegraph")
    assert project.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_disk_that_fills_during_an_import_changes_nothing(tmp_path):
    import resource

    project = study(tmp_path)
    before = project.read_bytes()
    rows = [("one", "arms", i / 100, (i + 1) / 100, ("none", "waving")[i % 2]) for i in range(5000)]
    labels, room = write_segments(tmp_path / "many.csv", rows), len(before) + 20_000
    told = fail(
        "import", project, labels, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert "study.kinegraph" in told and "disk" in told
    succeed("info", project)
    assert project.read_bytes() == before


def test_commands_load_no_qt_and_help_loads_no_numerics(tmp_path):
    profiled = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    loaded = kinegraph("train", study(tmp_path, true_postures("one")), env=profiled).stderr
    assert "numba" in loaded and "PySide6" not in loaded
    assert "numpy" not in kinegraph("--help", env=profiled).stderr


def test_a_recording_with_other_channels_is_named_and_not_counted(tmp_path):
    project = study(tmp_path, true_postures("one"))
    succeed(
        "import",
        project,
        write_segments(tmp_path / "alien.csv", [(i / 10, i % 3) for i in range(99)], "time,emg"),
    )
    succeed("train", project)
    done = kinegraph("predict", project)
    assert (done.returncode, done.stdout) == (0, "Predicted 2 recordings.\n")
    assert "Nothing was predicted for alien" in done.stderr


def test_train_warns_of_a_tier_that_has_only_events(tmp_path):
    waves = [("one", "arms", start, start + 2, "waving") for start in (5, 25)]
    done = kinegraph("train", study(tmp_path, [*true_postures("one"), *waves]))
    assert done.returncode == 0
    assert "fill every gap on arms" in done.stderr
