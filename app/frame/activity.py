"""A job's progress, with a button that cancels it."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from kinegraph.app.frame.jobs import Job, Jobs
from kinegraph.app.frame.widgets import button, label, row
from kinegraph.core.wording import duration


class Gauge(QWidget):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setFixedWidth(110)
        self._text = label(role="muted")
        self._text.setFixedWidth(220)
        self.cancel = button("Cancel", cancel)
        self.cancel.setStyleSheet("padding: 1px 10px")
        self.setLayout(row(self._bar, self.cancel, self._text))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)

    def show_job(self, job: Job) -> None:
        self._bar.setMaximum(1000 if job.done else 0)  # with no share to show, it only shows life
        self._bar.setValue(round(1000 * job.done))
        spent = time.monotonic() - job.began
        left = (
            f"{duration(round(spent / job.done - spent))} left · "
            if spent > 5 and 0.03 < job.done < 1
            else ""
        )
        text = "Stopping…" if job.cancelled else left.replace(".0 s", " s") + job.doing
        self._text.setText(
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self._text.width())
        )


class Activity(Gauge):
    """Shows the job that `pick` gives, once it has run for `delay` seconds, and hides when there is none."""

    def __init__(self, jobs: Jobs, pick: Callable[[], Job | None], delay: float) -> None:
        super().__init__(self._cancel)
        self._jobs, self._pick, self._delay = jobs, pick, delay
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._refresh)
        jobs.started.connect(self._timer.start)
        for signal in (jobs.started, jobs.ended):  # queued, so that the job's owner has heard of it first
            signal.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self.hide()

    def _cancel(self) -> None:
        if job := self._pick():
            job.cancel()
            self._jobs.stopped.emit(f"{job.title}: stopped")

    def _refresh(self) -> None:
        job = self._pick()
        self.setVisible(job is not None and time.monotonic() - job.began >= self._delay)
        if job:
            self.show_job(job)
        if not self._jobs.running:
            self._timer.stop()
