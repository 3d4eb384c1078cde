"""Questions to the group model about the frame at the playhead.

A correction is answered at once for its own frame. The rest of the recording is then predicted again in the background.
"""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from kinegraph.app.frame.jobs import Job
from kinegraph.app.training import kernels
from kinegraph.app.training.trainer import Trainer
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import Progress, part
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import HAIR, NOBODY, Box, Label, Link, Rule, Segment, Tier
from kinegraph.core.project.store import Project
from kinegraph.core.scene.moment import Guess

if TYPE_CHECKING:
    from kinegraph.core.training.groups.inspection import Explanation, Inspector, Option

REST = 120
"""Milliseconds for which the playhead rests before its frame is explained."""
PAUSE = 500
"""Milliseconds from the last edit to predicting the recording again."""


class Inference(QObject):
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.inspector: Inspector | None = None
        self.obstacle = ""
        """Why there is no inspector, if making one failed."""
        self.explanation: Explanation | None = None
        """Of the frame at which the playhead last rested."""
        self.degree: int | None = None
        """The user's limit on each person's edges, in place of the model's."""
        self.tried: dict[int, int] | None = None
        """The activity that the user is trying out."""
        self.version = 0
        """The model, or 0 if there is none that may speak of this recording."""
        self._recording = NOBODY
        self._stale: set[int] = set()
        """The recordings whose kept prediction is older than an edit."""
        self._job: Job | None = None
        self._rest = QTimer(self, singleShot=True, interval=REST)
        self._rest.timeout.connect(self.explain)
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._prepare)
        window.place.moved.connect(self._moved)
        window.playback.changed.connect(self._moved)
        window.jobs.started.connect(self._yield_to_training, Qt.ConnectionType.QueuedConnection)
        window.closing.connect(self._stop)
        self._document.edited.connect(self._edited)
        self._document.prediction_changed.connect(self._find_model)

    @property
    def busy(self) -> bool:
        return self._pause.isActive() or self._rest.isActive() or self._job in self._window.jobs.running

    @property
    def option(self) -> "Option | None":
        """The activity that is being tried, or else the model's answer."""
        options = self.explanation.options if self.explanation else []
        return next((one for one in options if one.labels == self.tried), options[0] if options else None)

    def covers(self, time: float) -> bool:
        return self.explanation is not None and self.explanation.start <= time + HAIR < self.explanation.end

    def guess(self, time: float, kept: Guess) -> Guess:
        """What to show at a time, given what the kept prediction says."""
        if (option := self.option) is None or not self.covers(time):
            return kept
        labels = {(NOBODY, tier): (label, option.probability) for tier, label in option.labels.items()}
        if not self._departs:
            agreed = {key: said for key, said in labels.items() if kept.labels.get(key, [0])[0] == said[0]}
            return kept._replace(labels=kept.labels | agreed)
        for who, person in option.people.items():
            labels |= {(who, tier): (label, person.confidence[tier]) for tier, label in person.labels.items()}
        edges = {pair: score.strength for pair, score in option.pairs.items() if score.joined}
        return Guess(labels, edges, option.labels == self.tried)

    @property
    def _corrected(self) -> bool:
        return self._recording in self._stale

    @property
    def _departs(self) -> bool:
        return self._corrected or self.degree is not None or self.tried is not None

    def explain(self) -> None:
        self._rest.stop()
        data = self._document.data
        time = data.time_of(self._window.place.frame)
        self.explanation = self.inspector.explain(time, data, self.degree) if self.inspector else None
        self.changed.emit()

    def try_activity(self, labels: dict[int, int] | None) -> None:
        self.tried = labels
        self.explain()

    def limit(self, degree: int) -> None:
        self.degree = None if self.inspector and degree == self.inspector.degree else degree
        self.explain()

    def _moved(self) -> None:
        if self.inspector is None:
            return
        if not self.covers(self._document.data.time_of(self._window.place.frame)):
            if self._departs:
                self.explain()
            elif not (self._window.playback.playing and self._rest.isActive()):
                self._rest.start(4 * REST if self._window.playback.playing else REST)

    def _stop(self) -> None:
        self._rest.stop()
        self._pause.stop()
        if self._job:
            self._job.cancel()

    def _find_model(self) -> None:
        document = self._document
        speaks = document.data.tracked and not document.blind
        current = document.project.results.current().get("groups") if speaks else None
        found = (current.id if current else 0, document.data.id)
        if found != (self.version, self._recording):
            self.version, self._recording = found
            self.inspector, self.obstacle, self.tried = None, "", None
            self._prepare_after(REST)
            self.explain()

    def _edited(self, edit: Edit) -> None:
        self._find_model()
        records, own = (*edit.removed, *edit.added), self._document.data.id
        ours = any(isinstance(one, Box | Segment | Link) and one.recording == own for one in records)
        if self.version and (ours or not edit or edit.touches(Tier, Label, Rule)):
            if edit.touches(Tier, Label, Rule) or not edit:
                self.inspector = None
            self._stale.add(own)
            self.tried = None
            self._prepare_after(PAUSE)
            self.explain()

    def _prepare_after(self, delay: int) -> None:
        self._stop()
        if self.version and self._window.isEnabled():
            self._pause.start(delay)

    def _yield_to_training(self) -> None:
        """What the old model predicts must not land after what the new one does."""
        if self._corrected and self._job in self._window.jobs.running and self._window.part(Trainer).job:
            self._prepare_after(PAUSE)

    def _prepare(self) -> None:
        if self._corrected and self._window.part(Trainer).job:
            self._pause.start(PAUSE)
            return
        version = self.version
        scheme = self._document.scheme
        data = self._document.data
        again = self._corrected

        def work(project: Project, progress: Progress) -> "Inspector | str":
            kernels.wait(progress)
            from kinegraph.core.training import runs  # the models are slow to import
            from kinegraph.core.training.groups.inspection import Inspector

            try:
                if again:
                    runs.predict(project, part(progress, 0, 0.5), [data.id])
                return Inspector(project.results.model(version), scheme, data, part(progress, 0.5 * again, 1))
            except KinegraphError as error:
                return str(error)

        self._job = self._window.jobs.on_project("Reading the scene", work, self._prepared)

    def _prepared(self, outcome: "Inspector | str") -> None:
        self.inspector, self.obstacle = (None, outcome) if isinstance(outcome, str) else (outcome, "")
        self._stale.discard(self._recording)
        self._document.catch_up()
        self.explain()
