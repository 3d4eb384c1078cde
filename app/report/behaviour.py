"""The page of time budgets, bouts, latencies, transitions, overlaps and time together."""

from PySide6.QtWidgets import QCheckBox, QComboBox

from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.widgets import label
from kinegraph.app.report.sheet import Sheet, offer
from kinegraph.app.window import Window
from kinegraph.core.report import behaviour
from kinegraph.core.report.charts import Block
from kinegraph.core.statistics.tables import Tables, statistics


class BehaviourSheet(Sheet):
    def __init__(self, window: Window) -> None:
        self.tier, self.recording, self.person = QComboBox(), QComboBox(), QComboBox()
        self.predicted = QCheckBox("Count predictions where I have no label")
        super().__init__(window, label("Tier"), self.tier, self.recording, self.person, None, self.predicted)
        self._tables: Tables = {}
        self._job: Job | None = None
        for choice in (self.tier, self.recording, self.person):
            choice.activated.connect(self._show)
        self.predicted.toggled.connect(lambda: self.refresh())

    def refresh(self) -> None:
        if self._job:
            self._job.cancel()
        predicted = self.predicted.isChecked()
        self._job = self._window.jobs.on_project(
            "Counting", lambda project, progress: statistics(project, predicted, progress), self._keep
        )

    def _keep(self, tables: Tables) -> None:
        self._tables, budgets, tiers = tables, tables["budgets"], self._document.scheme.tiers.values()
        used = set(budgets["tier"])
        offer(self.tier, {tier.name: tier.name for tier in tiers if tier.name in used})
        names = {one.name: one.name for one in self._document.recordings}
        offer(self.recording, {"All recordings": None, **names})
        self._show()

    def _show(self) -> None:
        if not self._tables:
            return
        scheme, recording = self._document.scheme, self.recording.currentData()
        people = [
            name for name in behaviour.narrowed(self._tables, recording, None)["budgets"]["person"] if name
        ]
        offer(self.person, {"Everyone": None, **{name: name for name in people if recording}})
        self.person.setVisible(self.person.count() > 2)
        tables, blocks = behaviour.narrowed(self._tables, recording, self.person.currentData()), list[Block]()
        if tier := scheme.tier_named(self.tier.currentText()):
            blocks = [*behaviour.of_tier(scheme, tables, tier), *behaviour.overlaps(scheme, tables, tier)]
        self.fill(
            [*blocks, *behaviour.together(tables)], "Nothing is labelled here yet. Label some, or train."
        )
