"""The figure's postures, gestures and glances, and smooth ways between them."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import convolve1d, gaussian_filter1d

from kinegraph.sample_data.generate.figure import ANKLE, HANDS, Array, Control, Point


def _pose(base: Array, **changes: Point) -> Array:
    """`base` with controls changed by name. `foot`, `sole` and `hand` set the left one and mirror it."""
    pose = base.copy()
    for name, value in changes.items():
        if name in ("foot", "sole", "hand"):
            pose[Control[f"LEFT_{name.upper()}"]] = value
            mirror = (1, -1, -1) if name == "sole" else (-1, 1, 1)
            pose[Control[f"RIGHT_{name.upper()}"]] = np.multiply(value, mirror)
        else:
            pose[Control[name.upper()]] = value
    return pose


_ZERO = np.zeros((len(Control), 3))
STANDING = _pose(
    _ZERO,
    pelvis=(0, 0.897, 0),
    foot=(0.095, ANKLE, 0),
    sole=(0, 8, 0),
    hand=(0.235, -0.515, 0.05),
    knees=(0.1, 0.4, 1),
    elbows=(0.3, -0.3, -1),
)
_LYING = _pose(
    STANDING, pelvis=(0, 0.11, -0.78), tilt=(-90, 0, 0), hand=(0.28, -0.5, -0.04), elbows=(1, 0, -0.2)
)

POSTURES = {
    "standing": STANDING,
    "crouching": _pose(
        STANDING,
        pelvis=(0, 0.35, -0.2),
        tilt=(22, 0, 0),
        bend=(14, 0, 0),
        gaze=(-26, 0, 0),
        hand=(0.14, -0.18, 0.38),
        knees=(0.35, 1, 0.7),
    ),
    "chair": _pose(
        STANDING, pelvis=(0, 0.5, -0.41), tilt=(-6, 0, 0), bend=(8, 0, 0), hand=(0.13, -0.39, 0.31)
    ),
    "floor": _pose(
        STANDING,
        pelvis=(0, 0.11, -0.64),
        tilt=(-28, 0, 0),
        bend=(12, 0, 0),
        gaze=(14, 0, 0),
        hand=(0.27, -0.48, -0.12),
        knees=(0.15, 1, 0.8),
    ),
    "cross-legged": _pose(
        STANDING,
        pelvis=(0, 0.11, -0.42),
        bend=(10, 0, 0),
        gaze=(-8, 0, 0),
        left_foot=(-0.1, ANKLE, -0.1),
        right_foot=(0.1, ANKLE, -0.18),
        sole=(0, -50, 0),
        hand=(0.28, -0.34, 0.28),
        knees=(1, 0.3, 0.5),
    ),
    "on back": _pose(_LYING, sole=(-65, 12, 0), foot=(0.12, ANKLE, 0.04)),
    "on side": _pose(
        _LYING,
        pelvis=(0, 0.18, -0.78),
        tilt=(-90, 80, 0),
        bend=(12, 0, 10),
        elbows=(0.1, -1, 0.1),
        left_foot=(0.04, 0.06, -0.1),
        right_foot=(0.1, 0.16, -0.17),
        left_sole=(-90, 85, 0),
        right_sole=(-90, 85, 0),
        left_hand=(0.16, -0.02, 0.47),
        right_hand=(0.06, -0.2, 0.3),
    ),
    "on front": _pose(
        _LYING,
        tilt=(-90, 180, 0),
        bend=(-18, 0, 0),
        gaze=(-18, 0, 0),
        foot=(-0.11, 0.13, 0.04),
        left_sole=(-125, 180, 0),
        right_sole=(-125, 180, 0),
        hand=(0.2, 0.33, 0.2),
        elbows=(0.8, -0.8, 0.3),
    ),
}

# Only the hands and elbows of these poses are used.
GESTURES = {
    "folded": _pose(
        _ZERO, left_hand=(-0.09, -0.19, 0.17), right_hand=(0.09, -0.24, 0.16), elbows=(0.6, -1, 0)
    ),
    "on hips": _pose(_ZERO, hand=(0.18, -0.39, 0.03), elbows=(1, 0, -0.2)),
    "raised": _pose(_ZERO, hand=(0.27, 0.49, 0.1), elbows=(1, -0.3, 0)),
    "waving": _pose(STANDING, right_hand=(-0.39, 0.22, 0.16), elbows=(0.7, -1, 0)),
    "explaining": _pose(
        STANDING, right_hand=(-0.24, -0.2, 0.3), left_hand=(0.2, -0.36, 0.22), elbows=(0.15, -1, -0.5)
    ),
    "phone": _pose(STANDING, right_hand=(-0.07, -0.17, 0.25)),
}
# How far the right hand swings in a gesture, and how many times a second.
_SWINGS = {"waving": ((0.12, 0.02, 0), 1.7), "explaining": ((0.05, 0.07, 0.02), 0.8)}

GLANCES: dict[str, Point] = {
    "ahead": (0, 0, 0),
    "left": (0, 58, 0),
    "right": (0, -58, 0),
    "up": (-36, 0, 0),
    "down": (40, 0, 0),
}

# How far each control wanders in someone who keeps still. The feet stay put.
_FIDGET = _pose(
    _ZERO,
    pelvis=(0.012, 0, 0.008),
    tilt=(1, 2, 1),
    bend=(2, 2.5, 1),
    gaze=(3, 5, 2),
    hand=(0.012, 0.008, 0.02),
)


def eased(values: Array, seconds: float, rate: float) -> Array:
    """`values` (frames, ...) with each jump spread over `seconds`, centred where it was."""
    window = np.hanning(2 * round(seconds * rate / 2) + 3)
    return np.asarray(convolve1d(values, window / window.sum(), axis=0, mode="nearest"))


def drift(shape: tuple[int, ...], seconds: float, rate: float, rng: np.random.Generator) -> Array:
    """Noise (frames, ...) with a spread of about 1 that changes over `seconds`."""
    sigma = seconds * rate
    noise = gaussian_filter1d(rng.normal(size=shape), sigma, axis=0, mode="wrap")
    return np.asarray(noise * np.sqrt(2 * np.sqrt(np.pi) * sigma))


def fidget(poses: Array, amount: float, rate: float, rng: np.random.Generator) -> Array:
    """`poses` (frames, controls, 3) with the small sway of a living body."""
    return poses + amount * _FIDGET * drift(poses.shape, 0.7, rate, rng)


def gesture(poses: Array, names: Sequence[str], rate: float) -> Array:
    """`poses` with each frame's named gesture. Under any other name the arms stay as they are."""
    result = poses.copy()
    time = np.arange(len(poses)) / rate
    arms = [*HANDS, Control.ELBOWS]
    for name, pose in GESTURES.items():
        weight = eased((np.array(names) == name).astype(float), 1.1, rate)
        result[:, arms] += weight[:, None, None] * (pose[arms] - poses[:, arms])
        # A hand goes round the shoulder in an arc, and not through it.
        climb = np.abs(pose[HANDS, 1] - poses[:, HANDS, 1])
        result[:, HANDS, 2] += 1.3 * (weight * (1 - weight))[:, None] * climb
        if name in _SWINGS:
            reach, frequency = _SWINGS[name]
            result[:, Control.RIGHT_HAND] += np.outer(weight * np.sin(2 * np.pi * frequency * time), reach)
    return result
