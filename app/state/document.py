"""The open project and its open recording. Every edit goes through here."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from kinegraph.app.frame.waiting import wait_for
from kinegraph.core.errors import Cancelled, KinegraphError
from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.database import Conflict
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Label, Person, Recording
from kinegraph.core.project.store import Project

LARGE = 5000
"""The number of records above which an edit is written beside the window, and not on its thread."""
_CANCELLED = "Cancelled. Nothing was changed."


class Document(QObject):
    """What it shows is always what is on disk: an edit is announced only once it is kept."""

    edited = Signal(object)
    """With the `Edit`, after it was made, undone or redone. An empty one means that anything may have changed."""
    scheme_changed = Signal()
    recordings_changed = Signal()
    leaving = Signal()
    """Before another recording opens, or the project closes."""
    opened = Signal()
    data_changed = Signal()
    """`data` is a new snapshot, after an edit or on opening."""
    prediction_changed = Signal()
    travelled = Signal(object)
    """With the `Edit` that an undo or redo made, once its recording is open."""
    said = Signal(str)
    failed = Signal(object)

    def __init__(self, path: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project(path)
        self.path = self.project.path
        self.scheme = self.project.scheme()
        self.recordings = self.project.recordings()
        self.revision = self.project.revision
        self.data = self._nothing()
        """The open recording. While there is none, an empty one whose id is 0."""
        self.blind = False
        self.prediction = self.held_out = Prediction()
        """Both are empty while `blind`."""
        self._seen = self.project.results.state()
        self._watch = QTimer(self, interval=700)
        self._watch.timeout.connect(self.catch_up)
        self._watch.start()

    def close(self) -> None:
        self.leaving.emit()
        self._watch.stop()
        self.project.close()

    def _nothing(self) -> RecordingData:
        return RecordingData(Recording(NOBODY, ""), self.path.parent)

    def open(self, recording: int) -> None:
        if recording == self.data.id:
            return
        self.leaving.emit()
        self.data = self.project.load(recording) if recording else self._nothing()
        self._read_predictions()
        self.opened.emit()
        self.data_changed.emit()
        self.prediction_changed.emit()

    def apply(self, edit: Edit) -> bool:
        """Make an edit, and say whether it was kept. If it was not, the user has been told why."""

        def make(project: Project) -> Edit:
            project.apply(edit)
            return edit

        large = len(edit.removed) + len(edit.added) > LARGE
        return bool(edit) and self._write(make, "Done: {}", "Saving" * large)

    def change(self, build: Callable[[Project, Progress], Edit]) -> bool:
        """As `apply`, for an edit that is built from the whole project. A refusal to build it is raised."""

        def built(project: Project, progress: Progress) -> Edit:
            edit = build(project, progress)
            progress(1, "Saving")
            return edit

        try:
            return self.apply(wait_for(self.path, "Reading the labels", built))
        except Cancelled:
            self.said.emit(_CANCELLED)
            return False

    def undo(self) -> None:
        self._write(Project.undo, "Undid: {}", "Undoing", follow=True)

    def redo(self) -> None:
        self._write(Project.redo, "Redid: {}", "Redoing", follow=True)

    def _write(self, make: Callable[[Project], Edit], message: str, doing: str, follow: bool = False) -> bool:
        """`doing` names the wait, for a write that may be long. With `follow`, the edit's recording is opened."""

        def write(project: Project, progress: Progress) -> tuple[int, Edit, int]:
            with project.database.writing():
                written = project.revision, make(project), project.revision
                progress(1, doing)
            return written

        try:
            before, edit, after = wait_for(self.path, doing, write) if doing else write(self.project, silent)
        except Cancelled:
            self.said.emit(_CANCELLED)
            return False
        except KinegraphError as error:
            self.failed.emit(error)
            if isinstance(error, Conflict):
                self.catch_up()
            return False
        if before != self.revision:
            self.catch_up()
        elif edit:
            self.revision = after
            self._absorb(edit)
        if edit:
            places = {getattr(record, "recording", NOBODY) for record in (*edit.removed, *edit.added)}
            if follow and len(places) == 1 and places <= {recording.id for recording in self.recordings}:
                self.open(*places)
            if follow:
                self.travelled.emit(edit)
            self.said.emit(message.format(edit.title))
        return True

    def _absorb(self, edit: Edit) -> None:
        before = self.scheme, self.data, self.recordings
        self.scheme, self.data = self.scheme.after(edit), self.data.after(edit)
        if edit.touches(Recording):
            self.recordings = self.project.recordings()
        self._announce(
            edit, before[0] is not self.scheme, before[1] is not self.data, before[2] is not self.recordings
        )

    def _announce(self, edit: Edit, scheme: bool, data: bool, recordings: bool) -> None:
        gone = recordings and not any(recording.id == self.data.id for recording in self.recordings)
        if gone:
            self.data = self._nothing()
        predictions = gone or not edit or edit.touches(Label, Person)
        if predictions:
            self._read_predictions()
        for signal, changed in [
            (self.opened, gone),
            (self.data_changed, data or gone),
            (self.scheme_changed, scheme),
            (self.recordings_changed, recordings),
            (self.prediction_changed, predictions),
        ]:
            if changed:
                signal.emit()
        if gone and self.recordings:
            self.open(self.recordings[0].id)
        self.edited.emit(edit)

    def catch_up(self) -> None:
        """Show what a job, another window or the command line has written."""
        try:
            with self.project.database.reading():
                revision, seen = self.project.revision, self.project.results.state()
                edited = revision != self.revision
                if edited:
                    scheme, recordings = self.project.scheme(), self.project.recordings()
                    kept = any(recording.id == self.data.id for recording in recordings)
                    self.data = self.project.load(self.data.id) if kept else self.data
                    self.scheme, self.recordings, self.revision = scheme, recordings, revision
        except KinegraphError as error:
            self.failed.emit(error)
            return
        predicted, self._seen = seen != self._seen, seen
        if edited:
            self._announce(Edit(""), True, True, True)
        elif predicted:
            self._read_predictions()
            self.prediction_changed.emit()

    def set_blind(self, blind: bool) -> None:
        """Hide predictions and other raters, so that they cannot sway the user."""
        self.blind = blind
        self._read_predictions()
        self.prediction_changed.emit()

    def _read_predictions(self) -> None:
        self.prediction, self.held_out = (
            Prediction() if self.blind else self.project.results.prediction(self.scheme, self.data, held_out)
            for held_out in (False, True)
        )
