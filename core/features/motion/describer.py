"""From a person's channels to a table of features, one row a step."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, get_args

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.bulk import unheard
from kinegraph.core.channels import Channels
from kinegraph.core.features.motion.body import Body
from kinegraph.core.features.motion.sensors import Sensors
from kinegraph.core.features.motion.steps import Clock, Steps, bridged
from kinegraph.core.features.motion.windows import MEAN, Block, Windowed, smoothed
from kinegraph.core.progress import Pulse

_PACES = (0.75, 1.35)
_GIVEN = [(MEAN, 0, 0), (MEAN, -3, 3), (MEAN, -15, 0), (MEAN, 0, 15)]


def reach_for(segments: int) -> int:
    """How many steps a window may look away. With few segments, long windows only tell them apart by time."""
    return 8 if segments < 20 else 30 if segments < 60 else 250


class Cue(Protocol):
    """One kind of signal, as a named tuple of what training found out about it.

    Its static method `fit(recordings, taken, step)` gives one, or None if the recordings have nothing for it.
    `taken` names the channels that earlier cues read.
    """

    def reads(self, channels: Channels) -> set[str]:
        """The names of the channels that it reads from a recording."""

    def blocks(self, channels: Channels, clock: Clock, pulse: Pulse) -> list[Block]:
        """Its signals, with a row for each step. A recording may lack some of the channels, or all."""


class Describer(NamedTuple):
    """How a model sees channels. Each field after the first two is a `Cue`, which older models may lack."""

    step: float
    """In seconds."""
    reach: int
    body: Body | None = None
    sensors: Sensors | None = None

    @staticmethod
    def fit(recordings: Sequence[Channels], step: float, reach: int) -> "Describer":
        found, taken = {}, set[str]()
        for name in Describer._fields[2:]:
            kind, _ = get_args(Describer.__annotations__[name])
            if cue := kind.fit(recordings, taken, step):
                found[name] = cue
                taken = taken.union(*map(cue.reads, recordings))
        return Describer(step, reach, **found)

    @property
    def cues(self) -> list[Cue]:
        return [cue for cue in self[2:] if cue]

    def reads(self, channels: Channels) -> bool:
        """Whether a recording has any of the channels that were learned from."""
        return any(cue.reads(channels) for cue in self.cues)


class Signals:
    """One person's signals. `given` (T, labels) is 1 where a given tier has a label."""

    def __init__(
        self,
        describer: Describer,
        channels: Channels,
        clock: Clock,
        given: Array,
        pulse: Pulse = unheard,
    ) -> None:
        self._describer, self._given, self._pulse = describer, given, pulse
        # The sensors go last, and their steps are kept, because `variants` describes those again.
        sensors, others = describer.sensors, describer._replace(sensors=None).cues
        self._others = [block for cue in others for block in cue.blocks(channels, clock, pulse)]
        self._steps = sensors.steps(channels, clock, pulse) if sensors else None
        self._sensors = sensors.described(self._steps, pulse) if sensors and self._steps else []

    def features(self) -> Windowed:
        return Windowed([*self._others, *self._sensors, Block(self._given, _GIVEN)], self._describer.reach)

    def variants(self, turn: int) -> list[Windowed]:
        """The features at other paces and with inputs missing, for training. `turn` says which goes missing."""
        sensors, found = self._describer.sensors, []
        for variant, pace in enumerate(_PACES):
            blocks = self._sensors
            if sensors and self._steps and sensors.lossy.any():
                lossy = np.flatnonzero(sensors.lossy)
                silenced = (
                    np.arange(len(sensors.lossy)) == lossy[turn % len(lossy)] if variant else sensors.fickle
                )
                if silenced.any() and (self._others or not silenced.all()):
                    blocks = sensors.described(self._steps, self._pulse, silenced)
            given = Block(self._given * variant, _GIVEN)
            found.append(Windowed([*self._others, *blocks, given], self._describer.reach, pace))
        return found


def warm_up() -> None:
    """Compile the kernels."""
    smoothed(bridged(Steps.of(np.zeros((3, 2)).__getitem__, Clock.of(np.arange(3.0), 1.0), unheard).mean), 1)
