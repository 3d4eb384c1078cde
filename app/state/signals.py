"""The channels of the open recording, read in the background."""

from PySide6.QtCore import QObject, Signal

from kinegraph.app.frame.jobs import Job, Jobs
from kinegraph.app.state.document import Document
from kinegraph.core.body import Body, body_of
from kinegraph.core.channels import Channels
from kinegraph.core.progress import Progress
from kinegraph.core.project.records import Media

Loaded = tuple[dict[int, Channels], dict[int, Body]]


class Signals(QObject):
    changed = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self._document, self._jobs = document, jobs
        self.channels: dict[int, Channels] = {}
        """By person. Empty until they are read."""
        self.bodies: dict[int, Body] = {}
        """For those whose channels make a skeleton."""
        self._media: tuple[Media, ...] = ()
        self._job: Job | None = None
        document.data_changed.connect(self._load)

    def _load(self) -> None:
        data = self._document.data
        if data.media == self._media:
            return
        self._media = data.media
        if self._job:
            self._job.cancel()
        self._show(({}, {}))

        def read(progress: Progress) -> Loaded:
            from kinegraph.core.formats.media import load_channels

            channels = {person: load_channels(data, person) for person in data.wearers}
            return channels, {person: body_of(one) for person, one in channels.items() if one.joints}

        if data.wearers:
            self._job = self._jobs.start(f"Reading {data.name}", read, self._show)

    def _show(self, loaded: Loaded) -> None:
        self.channels, self.bodies = loaded
        self.changed.emit()
