"""A video's sound: played in step with the playhead, and drawn as a waveform."""

import contextlib
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.jobs import Job
from kinegraph.app.timeline.channel_row import ChannelRow
from kinegraph.app.timeline.panel import Timeline
from kinegraph.app.timeline.row import Row
from kinegraph.app.window import Window
from kinegraph.core.arrays import Array
from kinegraph.core.envelope import Envelope
from kinegraph.core.progress import Progress
from kinegraph.core.project.records import Media

if TYPE_CHECKING:
    from kinegraph.core.sound import Sound

AUDIBLE = (0.5, 2.0)
"""The speeds between which sound is played."""
DRIFT = 0.04
"""Seconds by which sound and playhead may part before the sound jumps."""


class Speaker:
    def __init__(self, window: Window) -> None:
        self._window, self._playback = window, window.playback
        self.rows: list[Row] = []
        self.stream: Any = None
        self._sound: Sound | None = None
        self._media: Media | None = None
        self._job: Job | None = None
        self._playhead = (0.0, 0.0)
        """Its time on the video's clock, and when it was there. The sound's thread reads it."""
        self._next = 0.0
        window.document.data_changed.connect(self._load)
        window.playback.changed.connect(self.follow)
        window.place.moved.connect(self._note_playhead)

    def _load(self) -> None:
        data = self._window.document.data
        if data.pictures == self._media:
            return
        self._media = media = data.pictures
        if self._job:
            self._job.cancel()
        self._take((None, []))

        def read(progress: Progress) -> tuple["Sound | None", list[Row]]:
            from kinegraph.core.sound import BLOCK, RATE, load_sound

            if media is None or (sound := load_sound(data, progress)) is None:
                return None, []
            times = media.start + media.offset + np.arange(len(sound.waveform)) * (BLOCK / RATE / 2)
            row = ChannelRow("sound", ["sound"], Envelope(times, sound.waveform[:, None]))
            row.most = 60
            return sound, [row]

        if media and media.format == "video":
            self._job = self._window.jobs.start("Reading the sound", read, self._take)

    def _take(self, loaded: tuple["Sound | None", list[Row]]) -> None:
        self._sound, self.rows = loaded
        self._window.part(Timeline).canvas.rebuild()
        self.follow()

    def _note_playhead(self) -> None:
        if self._media:
            self._playhead = (
                self._window.place.time - self._media.offset - self._media.start,
                time.monotonic(),
            )

    def follow(self) -> None:
        """Start or stop the sound to match playback."""
        playback, muted = self._playback, self._window.commands["mute"].isChecked()
        wanted = self._sound and playback.playing and not muted and AUDIBLE[0] <= playback.speed <= AUDIBLE[1]
        if self.stream and not wanted:
            self.stream.close()
            self.stream = None
        elif wanted and not self.stream:
            self._note_playhead()
            self.stream = self._open()

    def _open(self) -> Any:
        from kinegraph.core.sound import RATE

        with contextlib.suppress(OSError):  # PortAudio is not installed
            import sounddevice

            with contextlib.suppress(sounddevice.PortAudioError):  # there is no sound device
                stream = sounddevice.OutputStream(RATE, channels=1, dtype="float32", callback=self.fill)
                stream.start()
                return stream
        self._window.say("There is no sound: no device was found, or PortAudio is not installed.")
        return None

    def fill(self, out: Array, count: int, clock: Any, status: object) -> None:
        """PortAudio's callback: the samples for the moment at which they will be heard."""
        from kinegraph.core.sound import RATE

        (place, then), speed, sound = self._playhead, self._playback.speed, self._sound
        latency = min(max(clock.outputBufferDacTime - clock.currentTime, 0.0), 0.5)
        due = place + (time.monotonic() - then + latency) * speed
        start = self._next if abs(self._next - due) < DRIFT else due
        out[:, 0] = sound.at(start, count, speed) if sound else 0
        self._next = start + count * speed / RATE


def install(window: Window) -> Speaker:
    speaker = Speaker(window)
    window.row_sources.append(lambda: speaker.rows)
    window.commands.add(
        (Command("mute", "Mute", "Go", "Ctrl+Shift+M", checkable=True), lambda _: speaker.follow())
    )
    return speaker
