import threading
import time

import pytest

from kinegraph.core.parallel import side_by_side
from kinegraph.core.progress import silent


def test_progress_is_the_mean_of_the_shares_and_results_keep_their_order(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    heard = []
    tasks = [lambda report, name=name: report(0.5, name) or name for name in "ab"]
    assert side_by_side(tasks, lambda *report: heard.append(report)) == ["a", "b"]
    assert heard == [(0.25, "a"), (0.5, "a"), (0.75, "b"), (1, "b")]


def test_a_failure_stops_the_tasks_that_are_running(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    begun, finished = threading.Event(), []

    def failing(report):
        begun.wait()
        raise ValueError("the cause")

    def long(report):
        begun.set()
        for _ in range(2000):
            report(0, "")
            time.sleep(0.01)
        finished.append(True)

    with pytest.raises(ValueError, match="the cause"):
        side_by_side([failing, long], silent)
    assert not finished
