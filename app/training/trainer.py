"""The Train button: it trains, shows the open recording's predictions, and then predicts the rest."""

import time
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy

from kinegraph.app.frame import theme
from kinegraph.app.frame.activity import Activity
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.widgets import Panel, row, tool
from kinegraph.app.training import kernels
from kinegraph.app.training.score import Score
from kinegraph.app.window import Window
from kinegraph.core.editing import complete
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import Progress, part
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Tier
from kinegraph.core.project.store import Project

LIVE_DELAY = 700
"""Milliseconds from the last edit to retraining."""


class Trainer(QObject):
    trained = Signal()
    """The open recording shows the new model's predictions."""
    _lacking = Signal(object)
    _blank = Signal(str)

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.job: Job | None = None
        self._again = False
        self._saved = False
        """Whether the running job has got as far as keeping its model."""
        self._began = 0.0
        self._offered: set[int] = set()
        self._live = QTimer(self, singleShot=True, interval=LIVE_DELAY)
        self._live.timeout.connect(self._train_live)
        self.score = Score(window.document)
        self.activity = Activity(window.jobs, lambda: self.job, 0)
        self.trained.connect(self._show_first)
        self._blank.connect(self._explain_blank)
        self._lacking.connect(self._offer_none)
        window.jobs.ended.connect(self._ended)
        window.closing.connect(self._live.stop)
        self._document.edited.connect(self._edited)

    def train(self) -> None:
        """If a run is under way, the next begins as soon as that one has a model to start from."""
        if self.job:
            self._again = True
            if self._saved:
                self.job.cancel()
            return
        self._again = self._saved = False
        self._began = time.monotonic()
        self.job = self._window.jobs.on_project(
            "Training",
            partial(self._work, self._window.commands["paper"].isChecked()),
            self._done,
            shown=False,
        )
        self.score.hide()

    def _work(self, paper: bool, project: Project, progress: Progress) -> list[KinegraphError]:
        kernels.wait(progress)
        from kinegraph.core.training import runs

        skipped: list[KinegraphError] = []
        runs.train(
            project,
            "paper" if paper else "default",
            part(progress, 0, 0.8),
            warm=True,
            lacking=self._lacking.emit,
        )
        first = self._document.data.id
        runs.predict(
            project, part(progress, 0.8, 0.85), [first] if first else [], skipped.append, self._blank.emit
        )
        self.trained.emit()
        runs.predict(
            project,
            part(progress, 0.85, 1),
            [one.id for one in project.recordings() if one.id != first],
            skipped.append,
        )
        return skipped

    def _show_first(self) -> None:
        if self.job and self._window.isEnabled():
            self._saved = True
            self._window.notices.dismiss("failure")
            self._document.catch_up()
            self._window.say(f"Trained in {time.monotonic() - self._began:.1f} s")
            if self._again:
                self.job.cancel()

    def _done(self, skipped: list[KinegraphError]) -> None:
        for error in skipped[:1]:
            more = f" {len(skipped) - 1} more recordings were not predicted either." if skipped[1:] else ""
            self._window.notices.fail(type(error)(f"{error}{more}"))

    def _explain_blank(self, text: str) -> None:
        self._window.notices.tell(text, topic="blank")

    def _offer_none(self, lacking: list[Tier]) -> None:
        if not lacking:
            self._window.notices.dismiss("gaps")
        for tier in [tier for tier in lacking if tier.id not in self._offered][:1]:
            self._offered.add(tier.id)
            self._window.notices.tell(
                f"Your labels on {tier.name} have gaps between, and the model will fill every gap with one of them. "
                "If nothing happened in the gaps, mark them as “none”.",
                ("Mark the gaps as none", partial(self._complete, tier)),
                "gaps",
            )

    def _complete(self, tier: Tier) -> None:
        def build(project: Project, progress: Progress) -> Edit:
            return complete.complete_between(project.scheme(), project.load_all(), tier.id, progress)

        if self._document.change(build):
            self.train()

    def _ended(self, job: Job) -> None:
        if job is self.job:
            self.job = None
            self._document.catch_up()
            self.score.show()
            if self._again and (self._saved or not job.cancelled):
                self.train()

    def _edited(self) -> None:
        if self._window.commands["live"].isChecked():
            self._live.start()

    def _train_live(self) -> None:
        if self._window.commands["live"].isChecked():
            self.train()

    def set_live(self, live: bool) -> None:
        if live:
            self._live.start()


def install(window: Window) -> Trainer:
    trainer, commands = Trainer(window), window.commands
    commands.add(
        (Command("train", "Train", "Model", "Ctrl+T"), trainer.train),
        (
            Command("live", "Retrain after each edit", "Model", "Ctrl+Shift+T", "autorenew", checkable=True),
            trainer.set_live,
        ),
        (
            Command("paper", "Keep to the papers' own methods", "Model", checkable=True),
            lambda _: trainer.train(),
        ),
        (
            Command(
                "blind",
                "Hide predictions and other raters",
                "View",
                "Ctrl+B",
                "eye-off-outline",
                checkable=True,
            ),
            window.document.set_blind,
        ),
    )
    commands["live"].setIconText("Live")
    button = tool(commands["train"], text=True)
    button.setProperty("primary", True)

    def dress() -> None:
        commands["train"].setIcon(theme.icon("play", theme.colours().on_accent))

    window.restyled.connect(dress)
    dress()
    window.toolbar.addSeparator()
    window.toolbar.addWidget(button)
    window.toolbar.addWidget(tool(commands["live"], text=True))
    window.toolbar.addWidget(tool(commands["blind"]))
    status = Panel(line := row(trainer.activity, trainer.score, None))
    line.setStretch(1, 1)
    status.setContentsMargins(8, 0, 0, 0)
    status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    window.toolbar.addWidget(status)
    return trainer
