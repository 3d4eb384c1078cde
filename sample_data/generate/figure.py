"""The articulated figure of both samples, and the inverse kinematics that pose it.

Lengths are in metres and angles in degrees. Y is up; at heading 0 the figure faces +Z, with its left at +X.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array: TypeAlias = NDArray[np.float64]
Point: TypeAlias = tuple[float, float, float]

SIDES = (("Left", 1), ("Right", -1))
STANDARD_HEIGHT = 1.72
THIGH, SHIN, ANKLE = 0.42, 0.41, 0.07

# Each joint's parent and its offset from it, with the arms hanging. Parents come first.
JOINTS: dict[str, tuple[str, Point]] = {
    "Hips": ("", (0, 0, 0)),
    "Spine": ("Hips", (0, 0.18, 0)),
    "Chest": ("Spine", (0, 0.31, 0)),
    "Neck": ("Chest", (0, 0.07, 0)),
    "Head": ("Neck", (0, 0.14, 0.01)),
    "Nose": ("Head", (0, 0, 0.1)),
}
# Where the last bone of each chain ends.
TIPS: dict[str, Point] = {"Nose": (0, 0, 0.02)}
for _side, _sign in SIDES:
    JOINTS |= {
        f"{_side}Arm": ("Chest", (0.18 * _sign, 0, 0)),
        f"{_side}ForeArm": (f"{_side}Arm", (0, -0.28, 0)),
        f"{_side}Hand": (f"{_side}ForeArm", (0, -0.25, 0)),
        f"{_side}UpLeg": ("Hips", (0.085 * _sign, 0, 0)),
        f"{_side}Leg": (f"{_side}UpLeg", (0, -THIGH, 0)),
        f"{_side}Foot": (f"{_side}Leg", (0, -SHIN, 0)),
    }
    TIPS |= {f"{_side}Hand": (0, -0.08, 0), f"{_side}Foot": (0, -0.05, 0.15)}


class Control(IntEnum):
    """The rows of a pose, which is a (controls, 3) array for a figure of standard height."""

    PELVIS = 0  # place above the figure's spot on the floor
    TILT = 1  # pitch, twist and roll of the pelvis
    BEND = 2  # the same of the chest on the pelvis
    GAZE = 3  # the same of the head on the chest
    LEFT_FOOT = 4  # place of the ankle above the spot
    RIGHT_FOOT = 5
    LEFT_SOLE = 6  # pitch, twist and roll of the foot
    RIGHT_SOLE = 7
    LEFT_HAND = 8  # place of the wrist from the chest
    RIGHT_HAND = 9
    KNEES = 10  # where the left knee points, from the pelvis; the right one mirrors it
    ELBOWS = 11  # the same of the elbows, from the chest


FEET = (Control.LEFT_FOOT, Control.RIGHT_FOOT)
SOLES = (Control.LEFT_SOLE, Control.RIGHT_SOLE)
HANDS = (Control.LEFT_HAND, Control.RIGHT_HAND)


@dataclass(frozen=True)
class Build:
    """A figure's size and proportions."""

    height: float
    breadth: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Build":
        return cls(rng.uniform(1.58, 1.88), rng.uniform(0.92, 1.1))

    @property
    def scale(self) -> float:
        return self.height / STANDARD_HEIGHT

    def fit(self, offset: Point | Array) -> Array:
        """An offset on the standard figure, as it is on this one."""
        return np.asarray(np.multiply(offset, (self.breadth, 1, 1)) * self.scale)


@dataclass(frozen=True)
class Motion:
    """Each joint's place (frames, 3) and orientation (frames, 3, 3) in the world."""

    build: Build
    places: dict[str, Array]
    axes: dict[str, Array]

    def point(self, joint: str, offset: Point) -> Array:
        """The path (frames, 3) of a point that is fixed to a joint."""
        return self.places[joint] + self.axes[joint] @ self.build.fit(offset)


def turned(axes: Array, vectors: Array) -> Array:
    """Vectors (frames, 3), each under its frame's rotation."""
    return np.asarray(np.einsum("tij,tj->ti", axes, vectors))


def heading_axes(heading: Array) -> Array:
    """Rotations (frames, 3, 3) about the vertical."""
    return _rotation(np.outer(heading, [0, 1, 0]))


def _rotation(angles: Array, order: str = "XYZ") -> Array:
    columns = ["XYZ".index(axis) for axis in order]
    return np.asarray(Rotation.from_euler(order, angles[:, columns], degrees=True).as_matrix())


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _limb(reach: Array, pole: Array, upper: float, lower: float, fold: int) -> tuple[Array, Array]:
    """Orientations of two bones that span `reach` with their hinge towards `pole`: a knee folds 1, an elbow -1."""
    along = _unit(reach)
    span = np.clip(np.linalg.norm(reach, axis=1, keepdims=True), 0.1, 0.999 * (upper + lower))
    hinge = _unit(np.cross(pole, along))
    foot = (upper**2 - lower**2 + span**2) / (2 * span)
    middle = along * foot + np.cross(along, hinge) * np.sqrt(upper**2 - foot**2)
    first, second = (
        np.stack([fold * hinge, up, np.cross(fold * hinge, up)], axis=-1)
        for up in (_unit(-middle), _unit(middle - along * span))
    )
    return first, second


def solve(build: Build, spots: Array, heading: Array, poses: Array) -> Motion:
    """Pose a figure that is at `spots` (frames, 3) with `heading` (frames,) and `poses` (frames, controls, 3)."""
    floor = heading_axes(heading)
    hips = floor @ _rotation(poses[:, Control.TILT])
    chest = hips @ _rotation(poses[:, Control.BEND])
    axes = {
        "Hips": hips,
        "Spine": hips @ _rotation(0.7 * poses[:, Control.BEND]),
        "Chest": chest,
        "Neck": chest @ _rotation(0.6 * poses[:, Control.GAZE], "YXZ"),
        "Head": chest @ _rotation(poses[:, Control.GAZE], "YXZ"),
    }
    axes["Nose"] = axes["Head"]
    places = {"Hips": spots + turned(floor, poses[:, Control.PELVIS]) * build.scale}
    motion = Motion(build, places, axes)

    def place(*joints: str) -> None:
        for joint in joints:
            places[joint] = motion.point(*JOINTS[joint])

    def extend(joints: list[str], target: Array, pole: Array, fold: int) -> None:
        place(joints[0])
        target[:, 1] = np.maximum(target[:, 1], 0.04)
        # Near the floor, a knee or an elbow has no room to point down.
        pole[:, 1] = np.maximum(pole[:, 1], 3 * (0.19 - places[joints[0]][:, 1]))
        upper, lower = (-JOINTS[joint][1][1] * build.scale for joint in joints[1:])
        axes[joints[0]], axes[joints[1]] = _limb(target - places[joints[0]], pole, upper, lower, fold)
        place(*joints[1:])

    place("Spine", "Chest", "Neck", "Head", "Nose")
    for (side, sign), foot, sole, hand in zip(SIDES, FEET, SOLES, HANDS, strict=True):
        mirror = np.array([sign, 1, 1])
        ankle = spots + turned(floor, poses[:, foot]) * build.scale
        knee = turned(hips, poses[:, Control.KNEES] * mirror)
        extend([f"{side}UpLeg", f"{side}Leg", f"{side}Foot"], ankle, knee, 1)
        axes[f"{side}Foot"] = floor @ _rotation(poses[:, sole])
        wrist = places["Chest"] + turned(chest, build.fit(poses[:, hand]))
        elbow = turned(chest, poses[:, Control.ELBOWS] * mirror)
        extend([f"{side}Arm", f"{side}ForeArm", f"{side}Hand"], wrist, elbow, -1)
        axes[f"{side}Hand"] = axes[f"{side}ForeArm"]
    return motion
