"""What people do in the street. Each function returns one group; headings are degrees from facing the camera."""

import math
from typing import NamedTuple

from kinegraph.sample_data.generate.scenery import KERB, KIOSK, NEAR_KERB

_FOR_EVER = 60.0
_KERBSIDE = KERB - 0.45


class Cue(NamedTuple):
    """What someone does until they are at (x, z) at `time`. A group splits by `party`: -1, 0 or 1."""

    time: float
    x: float
    z: float
    action: str = ""
    heading: float = 0
    party: int = 0


class Part:
    """One person's script, which starts at (x, z). Before time 0 the clip has not begun."""

    def __init__(self, x: float, z: float, time: float = -_FOR_EVER) -> None:
        self.cues = [Cue(time, x, z)]

    def stay(self, action: str, heading: float, until: float = _FOR_EVER) -> "Part":
        self.cues.append(Cue(until, self.cues[-1].x, self.cues[-1].z, action, heading))
        return self

    def go(self, action: str, x: float, z: float, speed: float, party: int = 0) -> "Part":
        last = self.cues[-1]
        arrival = last.time + math.hypot(x - last.x, z - last.z) / speed
        self.cues.append(Cue(arrival, x, z, action, math.degrees(math.atan2(x - last.x, z - last.z)), party))
        return self


def queue(count: int, served: float | None = None, slant: float = 0.2) -> list[Part]:
    """A queue at the kiosk. At `served` its first person leaves, and the rest move up."""
    places = [(KIOSK + 0.3 + 0.85 * rank, 2.5 + slant * rank) for rank in range(count)]
    along = -90 - math.degrees(math.atan2(slant, 0.85))
    headings = [-150, *[along] * (count - 1)]
    parts = [Part(*place) for place in places]
    for rank, part in enumerate(parts):
        if served is None:
            part.stay("queueing", headings[rank])
        elif rank == 0:
            part.stay("queueing", headings[0], served).go("walking", -30, 5, 1.1, party=1)
        else:
            part.stay("queueing", headings[rank], served + 0.5 * rank).go("queueing", *places[rank - 1], 0.6)
            part.stay("queueing", headings[rank - 1])
    return parts


def _circle(count: int, x: float, z: float) -> list[tuple[float, float, float]]:
    """The x, z and heading of each of those who stand around (x, z), turned so that none hides another."""
    offsets = {
        2: [(0.58, -0.1), (-0.58, 0.1)],
        3: [(0.85, 0.35), (0, -0.6), (-0.85, 0.35)],
        4: [(1.15, 0.55), (0.42, -0.5), (-0.42, -0.5), (-1.15, 0.55)],
    }[count]
    return [(x + across, z + deep, math.degrees(math.atan2(-across, -deep))) for across, deep in offsets]


def talk(count: int, x: float, z: float, until: float = _FOR_EVER, leave: int = 1) -> list[Part]:
    """A conversation. At `until` they walk off together, to the right if `leave` is 1 and the left if -1."""
    return [
        Part(at_x, at_z).stay("talking", heading, until).go("walking", at_x + 30 * leave, at_z, 1.05)
        for at_x, at_z, heading in _circle(count, x, z)
    ]


def meet(count: int, x: float, z: float, at: float) -> list[Part]:
    """Friends who walk up from both sides and start to talk at `at`."""
    parts = []
    for at_x, at_z, heading in _circle(count, x, z):
        side = 1 if at_x > x else -1
        part = Part(at_x + 20 * side, at_z, at - 20).go("walking", at_x, at_z, 1, party=side)
        parts.append(part.stay("talking", heading))
    return parts


def stroll(count: int, x: float, z: float, speed: float) -> list[Part]:
    """People who walk side by side from (x, z), to the right if `speed` is positive."""
    places = [(x - 5 * speed + 0.55 * rank, z + 0.55 * rank) for rank in range(count)]
    return [Part(*at, time=-5).go("walking", at[0] + 40 * speed, at[1], abs(speed)) for at in places]


def wait(count: int, x: float, heading: float = 0) -> list[Part]:
    """People who stand along the kerb, from `x` to the right."""
    return [
        Part(x + 0.75 * rank, _KERBSIDE - 0.3 * (rank % 2)).stay("waiting", heading) for rank in range(count)
    ]


def cross(count: int, x: float, at: float, speed: float = 0.85) -> list[Part]:
    """People who wait at the zebra crossing until `at`, and then cross towards the camera and leave on the right."""
    parts = []
    for rank in range(count):
        lane, far_side = x + 0.72 * rank, NEAR_KERB + 0.6 - 0.15 * rank
        part = Part(lane, _KERBSIDE - 0.3 * (rank % 2)).stay("waiting", 0, at + 0.15 * rank)
        parts.append(part.go("crossing", lane, far_side, speed).go("walking", lane + 30, far_side, 1))
    return parts


def cross_back(count: int, x: float, at: float, turn: int, speed: float = 0.85) -> list[Part]:
    """People who step off the near kerb at `at`, cross, and walk off: right if `turn` is 1, left if -1."""
    parts = []
    for rank in range(count):
        lane, edge = x + 0.72 * rank, NEAR_KERB + 0.2 + 0.1 * (rank % 2)
        part = Part(lane, edge).stay("waiting", 180, at).go("crossing", lane, KERB - 0.3, speed)
        z = 4.6 - 0.5 * turn * (count - 1 - 2 * rank) / 2
        parts.append(part.go("walking", lane + 0.3 * turn, z, speed).go("walking", lane + 30 * turn, z, 1.1))
    return parts
