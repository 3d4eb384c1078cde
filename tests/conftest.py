"""Tests run without a screen, and away from the user's own settings, cache and backups."""

import os
import tempfile

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session", autouse=True)
def own_cache():
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("KINEGRAPH_CACHE", folder)
        yield


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: home / "data" / name)
    monkeypatch.setattr("platformdirs.user_log_path", lambda name: home / "state" / name / "log")
    return home
