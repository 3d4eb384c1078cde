"""The sample "Daily actions": one figure a recording, whose posture, arms and gaze each keep their own time."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from kinegraph.sample_data.generate.bvh import bvh_text
from kinegraph.sample_data.generate.figure import Array, Build, Control, Motion, solve
from kinegraph.sample_data.generate.gait import walk
from kinegraph.sample_data.generate.poses import GLANCES, POSTURES, STANDING, drift, eased, fidget, gesture

RATE = 20
SEED = 23
# Each recording's length, and the stretches of it that come labelled, in seconds.
RECORDINGS: dict[str, tuple[float, list[tuple[float, float]]]] = {
    "day01": (84, [(0, 42)]),
    "day02": (90, [(0, 86)]),
    "day03": (90, [(3, 90)]),
    "day04": (84, [(4, 16), (26, 37), (47, 58), (68, 79)]),
    "day05": (72, []),
    "day06": (66, []),
}

_SCHEME = tomllib.loads((files("kinegraph.sample_data") / "daily_actions/scheme.toml").read_text("utf-8"))
_TIERS = _SCHEME["tiers"]
# A stance is a posture, or a kind of one. Each is reached from standing by way of the one named here.
_REACHED_FROM = {
    "walking": "standing",
    "chair": "standing",
    "crouching": "standing",
    "floor": "crouching",
    "cross-legged": "floor",
    "on back": "floor",
    "on side": "on back",
    "on front": "on side",
}
_ON_THE_ARMS = {"on side", "on front"}  # stances that leave no arm free
_POSTURE_OF = {
    label: tier["parent"].removeprefix("posture:")
    for tier in _TIERS.values()
    if "parent" in tier
    for label in tier["labels"]
}


@dataclass(frozen=True)
class Day:
    """A recording with all of its true labels, as a segments table."""

    motion: Motion
    truth: pd.DataFrame


def _route(start: str, goal: str) -> list[str]:
    """The stances between `start` and `goal`."""
    up, down = [start], [goal]
    for chain in (up, down):
        while chain[-1] in _REACHED_FROM:
            chain.append(_REACHED_FROM[chain[-1]])
    fork = next(stance for stance in up if stance in down)
    return (up[: up.index(fork)] + down[down.index(fork) :: -1])[1:-1]


def _fresh(options: Sequence[str], shown: Counter[str], rng: np.random.Generator) -> str:
    """One of `options` at random, with those seldom shown so far much the likelier."""
    weights = np.array([0.15 ** shown[option] for option in options])
    choice = options[rng.choice(len(options), p=weights / weights.sum())]
    shown[choice] += 1
    return choice


def _stances(frames: int, pace: float, rng: np.random.Generator) -> list[str]:
    def hold(stance: str, least: float, most: float) -> list[str]:
        return [stance] * round(rng.uniform(least, most) / pace * RATE)

    track = hold("standing", 1.5, 3)
    shown: Counter[str] = Counter()
    goal = "walking"
    while len(track) < frames:
        for stance in _route(track[-1], goal):
            track += hold(stance, 1.8, 3.2) if stance == "standing" else hold(stance, 1.3, 1.8)
        track += hold(goal, 4, 7)
        if goal in ("chair", "standing", "crouching") and rng.random() < 0.6:
            goal = "walking"
        else:
            goal = _fresh([stance for stance in ("standing", *_REACHED_FROM) if stance != goal], shown, rng)
    return track[:frames]


def _episodes(tier: str, stances: list[str], rng: np.random.Generator) -> list[str]:
    """A label for each frame: the tier's first, broken by spells of the others that the rules allow."""
    usual, *others = _TIERS[tier]["labels"]
    track: list[str] = []
    shown: Counter[str] = Counter()
    while len(track) < len(stances):
        track += [usual] * round(rng.uniform(2, 5) * RATE)
        length = round(rng.uniform(2.5, 5) * RATE)
        during = set(stances[len(track) - RATE : len(track) + length + RATE])
        postures = {f"posture:{_POSTURE_OF.get(stance, stance)}" for stance in during}
        barred = {second for first, second in _SCHEME["forbid"] if first in postures}
        if tier != "arms" or not during & _ON_THE_ARMS:
            track += [
                _fresh([label for label in others if f"{tier}:{label}" not in barred], shown, rng)
            ] * length
    return track[: len(stances)]


def _stroll(speed: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Spots and headings of someone who wanders at `speed` and turns back towards the middle of the room."""
    spots, heading = np.zeros((len(speed), 3)), np.full(len(speed), rng.uniform(-np.pi, np.pi))
    whim = 0.45 * drift(speed.shape, 1, RATE, rng)
    for frame in range(1, len(speed)):
        spot, angle, step = spots[frame - 1], heading[frame - 1], speed[frame] / RATE
        homeward = (np.arctan2(-spot[0], -spot[2]) - angle + np.pi) % (2 * np.pi) - np.pi
        pull = np.clip(homeward, -1, 1) * np.clip(np.linalg.norm(spot) - 0.7, 0, 1.1)
        heading[frame] = angle + (whim[frame] + pull) * step
        spots[frame] = spot + step * np.array([np.sin(angle), 0, np.cos(angle)])
    return spots, np.degrees(heading)


def _perform(
    stances: list[str], arms: list[str], gaze: list[str], pace: float, rng: np.random.Generator
) -> Motion:
    build = Build.random(rng)
    walking = np.array([stance == "walking" for stance in stances], dtype=float)
    spots, heading = _stroll(eased(walking, 0.8, RATE) * pace * build.scale, rng)
    poses = eased(np.array([POSTURES.get(stance, STANDING) for stance in stances]), 1.5 / pace, RATE)
    # People lean forward as they rise or sit down.
    rising = eased(np.abs(np.gradient(poses[:, Control.PELVIS, 1])) * RATE, 0.6, RATE)
    poses[:, Control.BEND, 0] += np.minimum(55 * rising, 25) + rng.uniform(-2, 5)
    poses[:, Control.GAZE] += eased(np.array([GLANCES[name] for name in gaze], dtype=float), 0.5, RATE)
    poses = gesture(walk(build, spots, heading, poses, 0.54 / pace**0.5, RATE), arms, RATE)
    poses = fidget(poses, rng.uniform(0.7, 1.4), RATE, rng)
    tremor = [Control.TILT, Control.BEND, Control.GAZE]
    poses[:, tremor] += rng.normal(0, rng.uniform(0.05, 0.35), (len(poses), len(tremor), 3))
    return solve(build, spots, heading, poses)


def make_day(name: str, seconds: float | None = None, seed: int = SEED) -> Day:
    """One of `RECORDINGS`, at its own length unless `seconds` is given."""
    rng = np.random.default_rng([seed, list(RECORDINGS).index(name)])
    pace = rng.uniform(0.85, 1.2)
    stances = _stances(round((seconds or RECORDINGS[name][0]) * RATE), pace, rng)
    postures = [_POSTURE_OF.get(stance, stance) for stance in stances]
    tracks = {"posture": postures, "seat": stances, "lie": stances}
    tracks |= {tier: _episodes(tier, stances, rng) for tier in ("arms", "gaze")}
    rows = []
    for tier, track in tracks.items():
        end = 0
        for label, run in groupby(track):
            start, end = end, end + len(list(run))
            if label in _TIERS[tier]["labels"]:
                rows.append((name, tier, start / RATE, end / RATE, label))
    truth = pd.DataFrame(rows, columns=["recording", "tier", "start", "end", "label"])
    return Day(_perform(stances, tracks["arms"], tracks["gaze"], pace, rng), truth)


def shown_labels(truth: pd.DataFrame) -> pd.DataFrame:
    """The parts of a true segments table that the sample comes with."""
    pieces = []
    for name, (_, stretches) in RECORDINGS.items():
        for start, end in stretches:
            piece = truth[(truth["recording"] == name) & (truth["start"] < end) & (truth["end"] > start)]
            pieces.append(piece.assign(start=piece["start"].clip(start), end=piece["end"].clip(None, end)))
    return pd.concat(pieces, ignore_index=True)


def true_labels() -> pd.DataFrame:
    """Every label of every recording, as a segments table."""
    return pd.concat([make_day(name).truth for name in RECORDINGS], ignore_index=True)


def write_sample(folder: Path) -> None:
    """Write the recordings and `labels.csv` into `folder`."""
    for name in RECORDINGS:
        (folder / f"{name}.bvh").write_text(bvh_text(make_day(name).motion, RATE), "utf-8", newline="\n")
    shown_labels(true_labels()).to_csv(folder / "labels.csv", index=False, lineterminator="\n")
