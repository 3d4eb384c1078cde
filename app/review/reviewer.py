"""Leads the user from one item of a queue to the next."""

import hashlib
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kinegraph.app.frame import settings
from kinegraph.app.frame.jobs import Job
from kinegraph.app.window import Window
from kinegraph.core.editing import segments
from kinegraph.core.editing.accept import accept
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import Progress
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import HAIR, NOBODY, Segment
from kinegraph.core.project.store import Project
from kinegraph.core.review.item import Item, company

_KEPT_SKIPS = 2000


class Reviewer(QObject):
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document, self._place = window, window.document, window.place
        self.disputes = False
        """Which of the two queues is followed."""
        self.item: Item | None = None
        self.answered = 0
        self.job: Job | None = None
        self.finished = False
        self._queue: list[Item] = []
        self._made_from: object = None
        self._touched = False
        """Whether the user has labelled any of the item."""
        self._done: set[tuple[int, int, float]] = set()
        """Items that were left partly labelled."""
        self.past: list[tuple[Item, bool]] = []
        """The items that were left, and whether each was answered."""
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._answer)
        window.closing.connect(self._soon.stop)
        window.jobs.ended.connect(self._ended)
        self._document.edited.connect(self._edited)
        self._document.travelled.connect(self._follow_undo)

    @property
    def _skips(self) -> str:
        project = hashlib.sha256(bytes(self._document.path)).hexdigest()[:16]
        return f"skipped/{project}/{'disputes' if self.disputes else 'doubts'}"

    @property
    def skipped(self) -> list[Item]:
        return [Item(*row) for row in settings.get(self._skips, [])]

    def forget_skips(self) -> None:
        settings.put(self._skips, [])
        self._done.clear()
        self.follow(self.disputes)

    def follow(self, disputes: bool) -> None:
        """Start one of the queues afresh."""
        self.disputes, self._queue, self.past, self.item = disputes, [], [], None
        if self.job:
            self.job.cancel()
            self.job = None
        self.next()

    def next(self) -> None:
        """Go to the next item. One that is left without any answer counts as skipped."""
        if self.job:
            return
        if self.disputes and self._document.blind:
            raise KinegraphError("Predictions are hidden. Show them again to see what the model disputes.")
        if self.item:
            self.past.append((self.item, False))
        if self.item and self._touched:
            self._done.add(_key(self.item))
        elif self.item:
            settings.put(self._skips, [*self.skipped, self.item][-_KEPT_SKIPS:])
            self._queue = self._queue if self.disputes else []  # what is like it should now come later
        self.item, self.finished = None, False
        state = self._document.project.results.state(), self._document.scheme, self._document.recordings
        if state != self._made_from or not self._show_next():
            self._made_from = state
            work = partial(_order, self.disputes, self.skipped)
            self.job = self._window.jobs.on_project("Choosing what to review", work, self._ordered)
        self.changed.emit()

    def back(self) -> None:
        """Return to the item before. This one comes next again."""
        self.past = [left for left in self.past if self._exists(left[0])]
        if not self.past:
            return
        if self.job:
            self.job.cancel()
            self.job = None
        if self.item:
            self._queue.append(self.item)
        item, answered = self.past.pop()
        self.answered -= answered
        self._done.discard(_key(item))
        settings.put(self._skips, [one for one in self.skipped if one != item])
        self.item, self.finished = item, False
        self.show()
        self._touched = not item.is_open(self._document.data)
        self.changed.emit()

    def _follow_undo(self, edit: Edit) -> None:
        """Undoing an answer asks its question again."""
        undone = edit.reversed()
        latest_first = [_within(item, undone) for item, _ in reversed(self.past)]
        for _ in range(latest_first.index(True) + 1 if any(latest_first) else 0):
            self.back()

    def _exists(self, item: Item) -> bool:
        """Whether all that the item speaks of is still in the project."""
        document = self._document
        return (
            any(recording.id == item.recording for recording in document.recordings)
            and item.tier in document.scheme.tiers
            and {item.own, item.said} - {NOBODY} <= document.scheme.labels.keys()
            and (item.recording != document.data.id or item.person in (NOBODY, *document.data.people))
        )

    def _ordered(self, queue: list[Item]) -> None:
        self._queue, self.job = queue[::-1], None
        self.finished = not self._show_next()
        self.changed.emit()

    def _ended(self, job: Job) -> None:
        if job is self.job:
            self.job = None
            self.changed.emit()

    def _show_next(self) -> bool:
        document = self._document
        while self._queue:
            item = self._queue.pop()
            if self._exists(item) and _key(item) not in self._done:
                data = (
                    document.data
                    if document.data.id == item.recording
                    else document.project.load(item.recording)
                )
                if item.is_open(data):
                    self.item, self._touched = item, False
                    self.show()
                    return True
        return False

    def show(self) -> None:
        if item := self.item:
            self._place.go_to(item.recording, item.start, item.end, item.lane)

    @property
    def here(self) -> bool:
        """Whether the user is still at the item."""
        item, place = self.item, self._place
        if not item or item.recording != self._document.data.id:
            return False
        start, end = place.range or (place.time, place.time)
        return item.start - HAIR <= start and end <= item.end + HAIR

    def proposal(self) -> Edit:
        """What accepting would do. It is empty unless the item's recording is open."""
        document, item = self._document, self.item
        if not item or item.recording != document.data.id or document.blind:
            return Edit("")
        scheme, data, span = document.scheme, document.data, (item.start, item.end)
        if not self.disputes:
            return accept(scheme, data, document.prediction, span, company(data, item.person))
        said = segments.new_segment(scheme, data, item.person, item.said, *span, "accepted", item.rater)
        return segments.write(scheme, data, [said], f"Accept {scheme.labels[item.said].name}")

    def accept(self) -> bool:
        """Accept the item, and say whether the key was meant for it."""
        if self.job or not self.here:
            return bool(self.job)
        if edit := self.proposal():
            self._document.apply(edit)
        elif self._touched:
            self._answer()
        else:
            return False
        return True

    def _edited(self, edit: Edit) -> None:
        document, item = self._document, self.item
        if not item:
            return
        if not self._exists(item):
            self.item = None
        elif item.recording == document.data.id and _within(item, edit):
            self._touched = True
            predicted = len(document.prediction.segments) > 0
            if not item.is_open(document.data) if self.disputes else predicted and not self.proposal():
                self._soon.start()
        self.changed.emit()

    def _answer(self) -> None:
        """The item is settled. While the recording plays, the user is labelling on, and is left to it."""
        if not self.item:
            return
        self.answered += 1
        self.past.append((self.item, True))
        if self.item.is_open(self._document.data):
            self._done.add(_key(self.item))
        self.item = None
        if self._window.playback.playing and not self._window.playback.looping:
            self.changed.emit()
        else:
            self._window.commands.attempt(self.next)


def _within(item: Item, edit: Edit) -> bool:
    """Whether the edit labels any of the item's stretch."""
    added = edit.adds(Segment)
    return any(s.recording == item.recording and s.start < item.end and s.end > item.start for s in added)


def _key(item: Item) -> tuple[int, int, float]:
    return item.recording, item.own, item.start


def _order(disputed: bool, skipped: list[Item], project: Project, progress: Progress) -> list[Item]:
    from kinegraph.core.review.disputes import disputes
    from kinegraph.core.review.queue import doubts

    with project.database.reading():
        scheme, recordings = project.scheme(), project.load_all()
    if not scheme.labels:
        raise KinegraphError("There is nothing to review yet. Add a tier and its labels first.")
    said = partial(project.results.prediction, scheme, held_out=disputed)
    return list((disputes if disputed else doubts)(scheme, recordings, said, skipped, progress))
