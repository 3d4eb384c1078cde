import pytest

from kinegraph.app.training import kernels
from kinegraph.core.training import runs


@pytest.mark.parametrize(("program", "starts"), [("pass", 2), ("raise SystemExit(9)", 4)])
def test_compiling_is_remembered_only_if_it_ended_well(monkeypatch, tmp_path, program, starts):
    monkeypatch.setenv("KINEGRAPH_CACHE", str(tmp_path))
    monkeypatch.setattr(kernels, "_WARM_UP", program)
    monkeypatch.setattr(kernels, "_compilers", started := [])
    monkeypatch.setattr(runs, "warm_up", lambda: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    for _ in range(2):
        kernels.prepare(delay=0)
        kernels.wait(lambda done, doing: None)
    assert len(started) == starts
