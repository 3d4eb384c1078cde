"""Work that the user must wait for, because it changes what they are looking at."""

from collections.abc import Callable
from concurrent import futures
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog

from kinegraph.app.frame.activity import Gauge
from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.widgets import column
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import Project

T = TypeVar("T")
PATIENCE = 0.25
"""Seconds after which the wait is shown."""


class Waiting(QDialog):
    """Closing it cancels the work. It stays until the work has stopped."""

    def __init__(self, job: Job, finished: Callable[[], bool]) -> None:
        super().__init__(QApplication.activeWindow(), modal=True)
        self._job = job
        self.setWindowTitle(job.title)
        gauge = Gauge(job.cancel)
        self.setLayout(column(gauge, margin=18))
        timer = QTimer(self, interval=30)
        timer.timeout.connect(lambda: self.accept() if finished() else gauge.show_job(job))
        timer.start()

    def reject(self) -> None:
        self._job.cancel()


def wait_for(path: Path, title: str, work: Callable[[Project, Progress], T]) -> T:
    """Give what `work` returns, or raise what it raises, which is `Cancelled` if the user stopped it."""
    job = Job(title, shown=False)
    with futures.ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(job.on_project, path, work)
        if not futures.wait([outcome], PATIENCE).done:
            dialog = Waiting(job, outcome.done)
            dialog.exec()
            dialog.deleteLater()
        return outcome.result()
