"""Synthetic frames for the group model's tests."""

import numpy as np
import pytest

from kinegraph.core.features.geometry.tracks import Layout
from kinegraph.core.groups.potentials import Potentials
from kinegraph.core.groups.scenes import APART, TOGETHER, Scenes


def _random_frame(seed, people=4, actions=3, activities=2, degree=2, geometry=1.0, links=0):
    random = np.random.default_rng(seed)
    layout = Layout(np.zeros(1, int), np.zeros(1), np.zeros(people, int), np.arange(people))
    pair, pairs = random.normal(size=(activities, actions, actions)), len(layout.first)
    team, told = random.integers(2, size=people), np.zeros(pairs, np.int8)
    chosen = random.permutation(pairs)[:links]
    told[chosen] = np.where(team[layout.first] == team[layout.second], TOGETHER, APART)[chosen]
    return Potentials(
        layout,
        random.normal(size=(1, activities)),
        random.normal(size=(people, actions)),
        random.normal(size=(activities, actions)),
        (pair + pair.transpose(0, 2, 1)) / 2,
        geometry * random.normal(size=pairs),
        told,
        degree,
    )


def _street(seed, recordings=6, frames=10):
    """Two pairs and a loner. The pairs stand (activity 0) or walk (1) by turns; the loner always walks."""
    random = np.random.default_rng(seed)
    recording, times = np.repeat(np.arange(recordings), frames), np.tile(np.arange(frames) / 2, recordings)
    frame, person = np.repeat(np.arange(len(times)), 5), np.tile(np.arange(5), len(times))
    action = np.where(person == 4, 1, recording[frame] % 2)
    start = np.array([100, 140, 500, 540, 1100])[person] + random.uniform(0, 60, recordings)[recording[frame]]
    x = start + action * np.array([60, 60, 60, 60, -50])[person] * times[frame]
    boxes = np.c_[x, np.full((len(x), 3), (200, 40, 100))] + random.normal(0, 1, (len(x), 4))
    layout = Layout(recording, times, frame, person)
    together = person[layout.first] // 2 == person[layout.second] // 2
    links = np.c_[layout.first, layout.second, np.where(together, TOGETHER, APART)]
    return Scenes(recording, times, frame, person, boxes, action[:, None], recording[:, None] % 2, links)


@pytest.fixture(scope="session")
def random_frame():
    return _random_frame


@pytest.fixture(scope="session")
def street():
    return _street
