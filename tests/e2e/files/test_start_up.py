import sys
import threading

import pytest
from driver import choose_file, click, press_button, wait_until
from PySide6.QtCore import QTimer
from studies import study, true_postures

from kinegraph.app import log
from kinegraph.app.files.upkeep import Upkeep
from kinegraph.app.launch import Shell
from kinegraph.app.training.trainer import Trainer
from kinegraph.core.project import backups
from kinegraph.core.project.records import Segment
from kinegraph.core.project.store import Project


@pytest.fixture
def shell():
    made = Shell()
    yield made
    for window in list(made.windows):
        wait_until(lambda window=window: not window.jobs.running)
        window.close()
    if made.welcome:
        made.welcome.close()
    wait_until(lambda: not any(thread.name.startswith("kinegraph") for thread in threading.enumerate()))


@pytest.mark.parametrize(("card", "title"), [(0, "Daily actions"), (1, "Street")])
def test_a_sample_is_one_click_away_and_train_is_the_second(shell, card, title):
    shell.open(None)
    click(shell.welcome.cards[card])
    wait_until(lambda: shell.windows)
    (window,) = shell.windows
    assert window.windowTitle() == f"{title} (synthetic) – Kinegraph"
    assert shell.welcome is None
    assert not window.commands["undo"].isEnabled()
    press_button(window, "Train")
    wait_until(lambda: not window.jobs.running, 600)
    assert len(window.document.prediction.segments) > 10
    assert "Held out" in window.part(Trainer).score.text()


def test_make_a_project_close_it_and_find_it_among_the_recent(shell, tmp_path):
    shell.open(None)
    press_button(shell.welcome, "New project…")
    choose_file(shell.welcome, tmp_path / "Gait study")
    (window,) = shell.windows
    assert window.document.path.name == "Gait study.kinegraph"
    window.commands["close"].trigger()
    assert not shell.windows
    press_button(shell.welcome, "Gait study")
    assert len(shell.windows) == 1


def test_a_damaged_project_offers_its_latest_backup(shell, tmp_path):
    path = study(tmp_path, true_postures("one"))
    shell.open(path)
    window = shell.windows[0]
    window.part(Upkeep).timer.start(0)
    wait_until(lambda: backups.backups(path) and not window.jobs.running)
    window.close()
    path.write_bytes(path.read_bytes()[:5000])
    shell.open(path)
    assert "damaged" in " ".join(shell.welcome.notices.texts)
    press_button(shell.welcome, "Open a copy of the backup")
    with Project(shell.windows[0].document.path) as restored:
        assert len(restored.records(Segment)) == 6
    assert path.stat().st_size == 5000


def test_an_uncaught_error_becomes_a_message_and_the_window_lives_on(shell, tmp_path, monkeypatch):
    for module, hook in ((sys, "excepthook"), (threading, "excepthook")):
        monkeypatch.setattr(module, hook, getattr(module, hook))
    shell.open(study(tmp_path))
    shell.catch_everything()
    QTimer.singleShot(0, lambda: {}["missing"])
    wait_until(lambda: shell.windows[0].notices.texts)
    assert "KeyError" in log.path().read_text()
    log.path().unlink()
    assert shell.windows[0].isVisible()
