"""From a person's channels to a table of features, one row a step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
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


class Describer(NamedTuple):
    """How a model sees channels."""

    step: float
    """In seconds."""
    reach: int
    body: Body | None
    sensors: Sensors | None

    @staticmethod
    def fit(recordings: Sequence[Channels], step: float, reach: int) -> "Describer":
        body = Body.fit(recordings)
        of_joints = {
            one.names[column]
            for one in recordings
            if body and not one.joints.keys().isdisjoint(body.joints)
            for axes in one.joints.values()
            for column in axes
        }
        return Describer(step, reach, body, Sensors.fit(recordings, of_joints, step))

    def reads(self, channels: Channels) -> bool:
        """Whether a recording has any of the channels that were learned from."""
        return bool(self.body and not channels.joints.keys().isdisjoint(self.body.joints)) or bool(
            self.sensors and not set(channels.names).isdisjoint(self.sensors.names)
        )


class Signals:
    """One person's signals. `given` (T, labels) is 1 where a given tier has a label."""

    def __init__(
        self,
        describer: Describer,
        channels: Channels,
        clock: Clock,
        given: Array,
        pulse: Pulse = lambda: None,
    ) -> None:
        self._describer, self._given = describer, given
        body, sensors = describer.body, describer.sensors
        self._body = body.blocks(channels, clock, pulse) if body else []
        self._steps = sensors.steps(channels, clock, pulse) if sensors else None
        self._sensors = sensors.blocks(self._steps) if sensors and self._steps else []

    def features(self) -> Windowed:
        return Windowed([*self._body, *self._sensors, Block(self._given, _GIVEN)], self._describer.reach)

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
                if silenced.any() and (self._body or not silenced.all()):
                    blocks = sensors.blocks(self._steps, silenced)
            given = Block(self._given * variant, _GIVEN)
            found.append(Windowed([*self._body, *blocks, given], self._describer.reach, pace))
        return found


def warm_up() -> None:
    """Compile the kernels."""
    smoothed(
        bridged(Steps.of(np.zeros((3, 2)).__getitem__, Clock.of(np.arange(3.0), 1.0), lambda: None).mean), 1
    )
