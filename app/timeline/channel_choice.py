"""Which groups of channels the timeline plots."""

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from kinegraph.app.frame import settings
from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.widgets import literal
from kinegraph.app.timeline.channel_row import ChannelRow
from kinegraph.app.timeline.row import Row
from kinegraph.app.window import Window
from kinegraph.core.channels import Channels
from kinegraph.core.envelope import Envelope, channel_groups
from kinegraph.core.progress import Progress, each


class ChannelChoice(QObject):
    """The choice is remembered for each set of channels, so it carries over to recordings of the same kind."""

    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._channels: Channels | None = None
        self._groups: dict[str, list[int]] = {}
        self._chosen: list[str] = []
        self._job: Job | None = None
        self.rows: list[Row] = []
        self.menu = QMenu(window)
        self.menu.aboutToShow.connect(self._fill_menu)
        window.signals.changed.connect(self._follow)
        window.place.selected.connect(self._follow)

    def _follow(self) -> None:
        loaded = self._window.signals.channels
        channels = next(
            (loaded[person] for person in (*self._window.place.people, *loaded) if person in loaded), None
        )
        if channels is not self._channels:
            self._channels = channels
            self._groups = channel_groups(channels) if channels else {}
            self._show([])
            self._plot(
                settings.get("channels", {}).get(self._kind(), self._usual(channels)) if channels else []
            )

    def _kind(self) -> str:
        return "|".join(self._groups)

    def _usual(self, channels: Channels) -> list[str]:
        """The first few groups or, of a skeleton, which is on the stage, the joint that moves most."""
        if not channels.joints:
            return list(self._groups)[:6]
        sample = np.nan_to_num(channels.values[:: max(1, len(channels.time) // 500)])
        travel = np.abs(np.diff(sample, axis=0)).sum(axis=0)
        return [max(self._groups, key=lambda name: travel[self._groups[name]].sum())]

    def _fill_menu(self) -> None:
        self.menu.clear()
        for name in self._groups:
            action = self.menu.addAction(literal(name))
            action.setCheckable(True)
            action.setChecked(name in self._chosen)
            action.triggered.connect(lambda _=False, name=name: self._toggle(name))
        if not self._groups:
            self.menu.addAction("This recording has no channels").setEnabled(False)

    def _toggle(self, toggled: str) -> None:
        self._plot([name for name in self._groups if (name in self._chosen) != (name == toggled)])
        settings.put("channels", settings.get("channels", {}) | {self._kind(): self._chosen})

    def _plot(self, chosen: list[str]) -> None:
        self._chosen, channels, groups = chosen, self._channels, self._groups
        if self._job:
            self._job.cancel()
        if channels is None:
            return

        def build(progress: Progress) -> list[Row]:
            rows: list[Row] = []
            for title in each(chosen, progress, "Plotting channels"):
                names = [channels.names[column] for column in groups[title]]
                stem = title.partition(" (")[0]
                short = [name.removeprefix(stem).strip(" _.") or name for name in names]
                rows.append(
                    ChannelRow(title, short, Envelope(channels.time, channels.values[:, groups[title]]))
                )
            return rows

        self._job = self._window.jobs.start("Plotting channels", build, self._show)

    def _show(self, rows: list[Row]) -> None:
        self.rows = rows
        self.changed.emit()
