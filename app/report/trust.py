"""The pages that say how far the model and the raters can be trusted."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QFileDialog

from kinegraph.app.files.importing import Importer
from kinegraph.app.frame import dialogs
from kinegraph.app.frame.activity import Activity
from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.widgets import button, label
from kinegraph.app.report.sheet import Sheet, offer
from kinegraph.app.training import kernels
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation.agreement import agreement
from kinegraph.core.evaluation.validation import Evaluation, NothingToScore, evaluate
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import Project
from kinegraph.core.report import scores
from kinegraph.core.report.charts import Block, Table, Text


class ScoresSheet(Sheet):
    """It evaluates on coming into view, or when asked. That trains a model for each fold, so edits do not."""

    def __init__(self, window: Window, curve: bool) -> None:
        self._curve = curve
        self.evaluation: Evaluation | None = None
        self.job: Job | None = None
        self._refusal = ""
        self.tier, self.state = QComboBox(), label(role="alert")
        self._tier_name = label("Details of the tier")
        self.again = button("Evaluate again", self._start)
        activity = Activity(window.jobs, lambda: self.job, 0)
        super().__init__(window, self._tier_name, self.tier, None, activity, self.state, self.again)
        self.tier.activated.connect(self._show)
        window.jobs.ended.connect(self._ended)
        window.document.edited.connect(self._describe)

    @property
    def _stale(self) -> bool:
        return self.evaluation is not None and self.evaluation.revision != self._document.revision

    def refresh(self) -> None:
        if (self._stale or not self.evaluation) and not self.job:
            self._start()

    def _start(self) -> None:
        def work(project: Project, progress: Progress) -> Evaluation | str:
            kernels.wait(progress)
            try:
                return evaluate(project, curve=self._curve, progress=progress)
            except NothingToScore as error:
                return str(error)

        self._refusal = ""
        self.job = self._window.jobs.on_project("Evaluating", work, self._keep, shown=False)
        self._show()

    def _keep(self, found: Evaluation | str) -> None:
        self.evaluation, self._refusal = (None, found) if isinstance(found, str) else (found, "")
        if self.evaluation:
            offer(
                self.tier, {self.evaluation.scheme.tiers[tier].name: None for tier in self.evaluation.tiers}
            )

    def _ended(self, job: Job) -> None:
        if job is self.job:
            self.job = None
            self._show()

    def _show(self) -> None:
        found, blocks = self.evaluation, list[Block]()
        if found and self._curve:
            blocks = scores.learning_curve(found)
        elif found:
            overview = scores.overview(found)
            blocks = [block for block in overview if not isinstance(block, Table)]
            if found.tiers:
                blocks += scores.of_tier(found, list(found.tiers)[self.tier.currentIndex()])
                blocks.append(Text("Click a cell to see an example, and again for the next.", note=True))
            blocks += [block for block in overview if isinstance(block, Table)]
        waiting = "Training a model without each part of your labels, to score it on that part…"
        idle = "Only links are labelled, so there is no curve." if found else "Press Evaluate again."
        self.fill(blocks, waiting if self.job else self._refusal or idle)
        for widget in (self.tier, self._tier_name):
            widget.setVisible(bool(found and len(found.tiers) > 1 and not self._curve))
        self._describe()

    def _describe(self) -> None:
        self.state.setText("Out of date: the labels have changed" if self._stale else "")
        self.again.setEnabled(not self.job)


class RatersSheet(Sheet):
    def __init__(self, window: Window) -> None:
        ask = partial(
            dialogs.ask_text, self, "Import a rater's labels", "The rater's name", "", self._ask_files
        )
        super().__init__(window, button("Import a rater's labels…", ask), None)

    def _ask_files(self, name: str) -> None:
        if not name.strip():
            raise KinegraphError("Give the rater a name, which keeps their labels apart from yours.")
        options = ImportOptions(rater=name.strip())
        self._window.part(Importer).ask(QFileDialog.FileMode.ExistingFiles, options)

    def refresh(self) -> None:
        def work(project: Project, progress: Progress) -> list[Block]:
            with project.database.reading():
                scheme, recordings = project.scheme(), project.load_all()
            return scores.raters(scheme, agreement(scheme, recordings))

        empty = (
            "No two raters have labelled the same time. Import a second rater's labels under their name, "
            "and their lanes appear beside yours."
        )
        self._window.jobs.on_project("Comparing raters", work, lambda blocks: self.fill(blocks, empty))
