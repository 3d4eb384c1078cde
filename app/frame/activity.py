"""A job's progress, with a button that cancels it."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from kinegraph.app.frame.jobs import Job, Jobs
from kinegraph.app.frame.widgets import button, label, row


class Activity(QWidget):
    """Shows the job that `pick` gives, once it has run for `delay` seconds, and hides when there is none."""

    def __init__(self, jobs: Jobs, pick: Callable[[], Job | None], delay: float) -> None:
        super().__init__()
        self._jobs, self._pick, self._delay = jobs, pick, delay
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedWidth(110)
        self._text = label(role="muted")
        self._text.setFixedWidth(170)
        self.cancel = button("Cancel", self._cancel)
        self.cancel.setStyleSheet("padding: 1px 10px")
        self.setLayout(row(self._bar, self.cancel, self._text))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._refresh)
        jobs.started.connect(self._timer.start)
        for signal in (jobs.started, jobs.ended):  # queued, so that the job's owner has heard of it first
            signal.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self.hide()

    def _cancel(self) -> None:
        if job := self._pick():
            job.cancel()

    def _refresh(self) -> None:
        job = self._pick()
        self.setVisible(job is not None and time.monotonic() - job.began >= self._delay)
        if job:
            self._bar.setValue(round(1000 * job.done))
            self._text.setText("Stopping…" if job.cancelled else job.doing)
        if not self._jobs.running:
            self._timer.stop()
