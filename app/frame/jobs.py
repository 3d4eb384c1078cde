"""Work that runs beside the window, each piece on a thread of its own."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from kinegraph.core.errors import Cancelled, KinegraphError
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import Project

T = TypeVar("T")


class Job:
    def __init__(self, title: str, shown: bool) -> None:
        self.title, self.shown = title, shown
        self.began = time.monotonic()
        self.done, self.doing = 0.0, title
        self.cancelled = False
        self.thread: threading.Thread

    def cancel(self) -> None:
        """The work stops at its next report, and its result is dropped."""
        self.cancelled = True

    def report(self, done: float, doing: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.done, self.doing = done, doing

    def on_project(self, path: Path, work: Callable[[Project, Progress], T]) -> T:
        """Do work on a connection of its own. Cancelling also stops a long query, and rolls back its changes."""
        with Project(path) as project:
            project.database.sql.set_progress_handler(lambda: self.cancelled, 100_000)
            try:
                return work(project, self.report)
            except KinegraphError:
                self.report(self.done, self.doing)  # an interrupted query is no failure
                raise


class Jobs(QObject):
    started = Signal()
    ended = Signal(object)
    """With the job, however it ended, after its `then`."""
    failed = Signal(object)
    stopped = Signal(str)
    """With what to say, when the user has cancelled one."""
    _returned = Signal(object)

    def __init__(self, path: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._path = path
        self.running: list[Job] = []
        self._closed = False
        self._returned.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        shown: bool = True,
    ) -> Job:
        """Run `work`, which must touch no widget, and hand its result to `then` on the window's thread.

        A job that is `shown` gets a progress bar and Cancel in the status bar once it has run for a moment.
        """
        job = Job(title, shown)
        return self._launch(job, lambda: work(job.report), then)

    def _launch(self, job: Job, work: Callable[[], T], then: Callable[[T], object] | None) -> Job:
        def run() -> None:
            result = error = None
            try:
                result = work()
            except Cancelled:
                job.cancel()
            except Exception as failure:
                error = failure
            if not self._closed:
                self._returned.emit((job, then, result, error))

        job.thread = threading.Thread(target=run, name=f"kinegraph: {job.title}", daemon=True)
        self.running.append(job)
        job.thread.start()
        self.started.emit()
        return job

    def on_project(
        self,
        title: str,
        work: Callable[[Project, Progress], T],
        then: Callable[[T], object] | None = None,
        shown: bool = True,
    ) -> Job:
        """As `start`, for work that needs a connection of its own to the project."""
        job = Job(title, shown)
        return self._launch(job, lambda: job.on_project(self._path, work), then)

    def foremost(self) -> Job | None:
        """The job that the status bar tells of."""
        return next((job for job in self.running if job.shown and not job.cancelled), None)

    def _finish(self, outcome: tuple[Job, Callable[[Any], object] | None, Any, Exception | None]) -> None:
        job, then, result, error = outcome
        self.running.remove(job)
        if self._closed:
            return
        try:
            if error and not job.cancelled:
                self.failed.emit(error)
            elif then and not job.cancelled:
                then(result)
        finally:
            self.ended.emit(job)

    def close(self, patience: float = 0.7) -> None:
        self._closed = True
        deadline = time.monotonic() + patience
        for job in self.running:
            job.cancel()
        for job in self.running:
            job.thread.join(max(0.0, deadline - time.monotonic()))
