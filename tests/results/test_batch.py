import socket
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest
from studies import true_postures, write_segments, write_sensor
from synthetic import postures, street, write_street

from kinegraph.app.cli import main
from kinegraph.core import cache
from kinegraph.core.api import KinegraphError, Project
from kinegraph.core.batch.predicting import predict_files
from kinegraph.core.batch.workers import EVERY_CORE, Workers
from kinegraph.core.evaluation.validation import evaluate
from kinegraph.core.project import store

HERE = Workers(jobs=1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with Project(postures(folder)) as project:
        project.train()
        project.export_model(folder / "postures.kgmodel")
    return folder / "postures.kgmodel"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "new").mkdir()
    for seed in range(3):
        write_sensor(tmp_path / "new" / f"day{seed}.csv", seed=10 + seed)
    return tmp_path / "new"


def states(model, folder, out, workers=HERE):
    return {one.path.name: one.state for one in predict_files(model, [folder], out, workers=workers)}


def tables(out):
    return {path.name: path.read_bytes() for path in out.glob("*.csv")}


def test_a_bad_file_is_reported_and_the_rest_are_written(model, folder, tmp_path, capsys):
    (folder / "broken.csv").write_text("time,acc_x\n0,1\n0.1,oops,3,4\n")
    (folder / "strange.csv").write_text("time,a\n" + "".join(f"{t},{t % 3}\n" for t in range(30)))
    (folder / "notes.md").write_text("Not data.")
    write_segments(folder / "labels.csv", true_postures("day0"))
    with pytest.raises(SystemExit, match="2 files could not be predicted"):
        main(["predict", str(model), str(folder), "--out", str(tmp_path / "out"), "--jobs", "1"])
    told = capsys.readouterr()
    assert "broken.csv" in told.err
    assert "strange.csv: postures.kgmodel reads the channels acc_x" in told.err
    assert "Wrote 3 tables" in told.out
    assert sorted(tables(tmp_path / "out")) == ["day0.csv", "day1.csv", "day2.csv"]
    table = pd.read_csv(tmp_path / "out" / "day1.csv")
    assert table["label"].tolist() == [row[4] for row in true_postures("")]
    assert table["start"].tolist() == pytest.approx(range(0, 60, 10), abs=0.5)
    assert set(zip(table["recording"], table["source"], strict=True)) == {("day1", "predicted")}


def test_it_resumes_and_redoes_only_what_is_missing_or_changed(model, folder, tmp_path):
    out = folder / "tables"
    with closing(predict_files(model, [folder], out, workers=HERE)) as interrupted:
        next(interrupted)
    assert states(model, folder, out) == {"day0.csv": "kept", "day1.csv": "written", "day2.csv": "written"}
    write_sensor(folder / "day1.csv", seconds=30)
    (out / "day2.csv").unlink()
    assert states(model, folder, out) == {"day0.csv": "kept", "day1.csv": "written", "day2.csv": "written"}
    with Project(postures(tmp_path, 2)) as project:
        project.train()
        project.export_model(tmp_path / "other.kgmodel")
    assert set(states(tmp_path / "other.kgmodel", folder, out).values()) == {"written"}


def test_it_overwrites_nothing_of_the_users(model, folder, tmp_path):
    with pytest.raises(KinegraphError, match="the files to predict are in this folder"):
        states(model, folder, folder)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "day0.csv").write_text("mine")
    assert states(model, folder, tmp_path / "out")["day0.csv"] == "failed"
    assert (tmp_path / "out" / "day0.csv").read_text() == "mine"


def test_files_of_one_name_get_a_table_each(model, folder, tmp_path):
    (folder / "again").mkdir()
    write_sensor(folder / "again" / "day0.csv", seconds=20)
    states(model, folder, tmp_path / "out")
    assert sorted(tables(tmp_path / "out")) == ["again_day0.csv", "day1.csv", "day2.csv", "new_day0.csv"]


def test_a_group_model_fills_people_tables(tmp_path):
    with Project(street(tmp_path)) as project:
        project.train()
        project.export_model(tmp_path / "street.kgmodel")
    (tmp_path / "in").mkdir()
    write_street(tmp_path / "in" / "town.csv", ["a", "b"], labelled=False, seed=5)
    assert states(tmp_path / "street.kgmodel", tmp_path / "in", tmp_path / "out") == {"town.csv": "written"}
    table = pd.read_csv(tmp_path / "out" / "town.csv")
    assert table.groupby("scene")["activity"].agg(set).to_dict() == {"a": {"waiting"}, "b": {"walking"}}


def scores(model, workers):
    """With nothing in the cache, so that the workers have to do it all."""
    cache.trim(0)
    with store.Project(model.with_name("study.kinegraph")) as project:
        return evaluate(project, workers=workers).to_json()


def test_several_processes_give_what_one_does(model, folder, tmp_path):
    from joblib.externals.loky import get_reusable_executor

    try:
        states(model, folder, tmp_path / "several", Workers(jobs=2))
        assert scores(model, Workers(jobs=2)) == scores(model, HERE) == scores(model, EVERY_CORE)
    finally:
        get_reusable_executor().shutdown()
    states(model, folder, tmp_path / "one")
    assert tables(tmp_path / "several") == tables(tmp_path / "one")
    assert len(tables(tmp_path / "one")) == 3


@pytest.fixture
def cluster():
    """A scheduler and two worker processes on loopback. It gives a client, and the processes by name."""
    import distributed

    local = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "scheduler_port": 0,
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        workers = {
            name: subprocess.Popen([*command, "--name", name], stderr=subprocess.DEVNULL) for name in "ab"
        }
        try:
            with distributed.Client(scheduler, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
                yield client, workers
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_what_a_local_run_does(model, folder, tmp_path, cluster):
    client, workers = cluster
    there = Workers(scheduler=client.scheduler.address)
    assert scores(model, there) == scores(model, HERE)
    for seed in range(3, 12):
        write_sensor(folder / f"day{seed}.csv", seconds=600, seed=seed)
    outcomes = predict_files(model, [folder], tmp_path / "there", workers=there)
    first = next(outcomes)
    busy = next(address for address, tasks in client.processing().items() if tasks)
    workers[client.scheduler_info()["workers"][busy]["name"]].kill()
    assert [one.state for one in (first, *outcomes)] == ["written"] * 12
    assert len(client.scheduler_info()["workers"]) == 1
    states(model, folder, tmp_path / "here")
    assert tables(tmp_path / "there") == tables(tmp_path / "here")


def test_a_scheduler_that_does_not_answer_is_named(model, monkeypatch):
    monkeypatch.setattr("kinegraph.core.batch.workers.PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(KinegraphError, match=f"{address}: no Dask scheduler answers"):
            scores(model, Workers(scheduler=address))
