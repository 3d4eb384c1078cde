"""Steps, windows, and what the features of skeletons and sensors must ignore."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinegraph.core.channels import Channels
from kinegraph.core.features.motion.describer import Describer, Signals
from kinegraph.core.features.motion.steps import Clock, Steps, bridged, choose_step
from kinegraph.core.features.motion.windows import HIGHEST, LOWEST, MEAN, SPREAD, TREND, Block, Windowed

TIME = np.arange(900) / 30
FIGURE = np.array(
    [
        [side * x, 0.0, z]
        for x, z in [(0.1, 0), (0.1, 0.5), (0.15, 0.9), (0.2, 1.4), (0.3, 0.9)]
        for side in (1, -1)
    ]
    + [[0, 0.05, 1.7]]
)


def walker(seed):
    """(T, J, 3): a figure that swings its limbs as it wanders about."""
    rng = np.random.default_rng(seed)
    swing = np.array([2, 2, 1, 1, 0.1, 0.1, 0.1, 0.1, 3, 3, 0.5])[:, None] * 0.05
    joints = FIGURE + swing * np.sin(TIME[:, None, None] * rng.uniform(1, 4, FIGURE.shape))
    turns = Rotation.from_rotvec(np.outer(np.sin(TIME / 3), [0, 0, 1])).as_matrix()
    return joints @ turns + np.c_[np.sin(TIME / 2), TIME / 10, 0 * TIME][:, None]


def skeleton(joints):
    count, dims = joints.shape[1:]
    names = tuple(f"j{j}_{axis}" for j in range(count) for axis in "xyz"[:dims])
    columns = {f"j{j}": tuple(range(dims * j, dims * j + dims)) for j in range(count)}
    return Channels(TIME, joints.reshape(len(TIME), -1).astype("f4"), names, ("",) * len(names), columns)


def described(describer, channels):
    clock = Clock.of(channels.time, describer.step)
    rows = np.arange(len(clock.starts))
    return Signals(describer, channels, clock, np.zeros((len(rows), 0))).features()[rows]


@pytest.mark.parametrize("axes", [[0, 1, 2], [1, 2, 0]])
@pytest.mark.parametrize("turn", [[0, 0, 2.0], [np.pi / 2, 0, 0], [1, -2, 0.5]])
def test_a_skeleton_may_be_moved_turned_and_given_in_other_units(axes, turn):
    describer = Describer.fit([skeleton(walker(seed)[..., axes]) for seed in range(3)], 0.1, 30)
    moved = 1000 * (walker(3) @ Rotation.from_rotvec(turn).as_matrix() + [5, -20, 1])
    usual, other = (described(describer, skeleton(joints[..., axes])) for joints in (walker(3), moved))
    assert np.abs(other - usual).mean() < (1e-3 if turn[0] == 0 else 0.02)


def test_lying_down_is_not_undone():
    lying = walker(1) @ Rotation.from_rotvec([np.pi / 2, 0, 0]).as_matrix()
    describer = Describer.fit([skeleton(walker(0)), skeleton(walker(2)), skeleton(lying)], 0.1, 30)
    assert (
        np.abs(described(describer, skeleton(lying)) - described(describer, skeleton(walker(1)))).mean()
        > 0.05
    )


def test_a_flat_skeleton_may_be_moved_and_scaled():
    flat = walker(0)[..., ::2]
    describer = Describer.fit([skeleton(flat)], 0.1, 30)
    assert described(describer, skeleton(300 * flat + 640)) == pytest.approx(
        described(describer, skeleton(flat)), abs=0.01
    )


@pytest.mark.parametrize("lost", [np.s_[300:310, 8], np.s_[:, 4], np.s_[500:505]])
def test_lost_markers_barely_move_the_features(lost):
    describer, holed = Describer.fit([skeleton(walker(0))], 0.1, 30), walker(1) + 50
    holed[lost] = np.nan
    assert (
        np.median(np.abs(described(describer, skeleton(holed)) - described(describer, skeleton(walker(1)))))
        < 0.05
    )


def test_a_sensor_worn_the_other_way_round_is_put_right():
    def worn(seed, signs):
        values = np.random.default_rng(seed).normal([0.7, -0.5, 0.3, 0, 0, 0], 0.3, (len(TIME), 6)) * np.tile(
            signs, 2
        )
        names = tuple(f"{kind}_{axis}" for kind in ("acc", "gyro") for axis in "xyz")
        return Channels(TIME, values.astype("f4"), names, ("",) * 6)

    describer = Describer.fit([worn(0, [1, 1, 1]), worn(1, [-1, -1, 1]), worn(2, [1, 1, 1])], 0.1, 30)
    assert described(describer, worn(3, [-1, 1, -1])) == pytest.approx(
        described(describer, worn(3, [1, 1, 1]))
    )


@pytest.mark.parametrize("width", [1, 70])
@pytest.mark.parametrize("samples", [1, 2, 900])
def test_any_channels_give_finite_features(width, samples):
    values = np.random.default_rng(0).normal(1e6, 1, (samples, width + 3)).astype("f4")
    values[:, -1], values[:, -2], values[1::2, -3] = np.nan, 7, np.inf
    channels = Channels(TIME[:samples], values, tuple(f"c{i}" for i in range(width + 3)), ("",) * (width + 3))
    features = described(Describer.fit([channels], 0.1, 250), channels)
    assert np.isfinite(features).all()
    assert features.shape[1] < 1500


def test_an_infinite_sample_is_a_blank_and_spoils_nothing_else():
    def features(first):
        values = np.sin(TIME[:, None] * [1, 2]).astype("f4")
        values[0, 0] = first
        channels = Channels(TIME, values, ("a", "b"), ("", ""))
        return described(Describer.fit([channels], 0.1, 30), channels)

    assert np.array_equal(features(np.inf), features(np.nan))


def test_window_statistics_match_numpy():
    signals, rows = (
        np.random.default_rng(0).normal(size=(9000, 3)).astype("f4"),
        np.array([0, 2, 4095, 4096, 8999]),
    )
    windows = [(kind, -3, 5) for kind in (MEAN, SPREAD, LOWEST, HIGHEST, TREND)]
    for row, found in zip(rows, Windowed([Block(signals, windows)], 5)[rows], strict=True):
        near, trend = signals[max(0, row - 3) : row + 6], signals[row : row + 6].mean(0)
        trend -= signals[max(0, row - 3) : row + 1].mean(0)
        assert found == pytest.approx(
            np.r_[near.mean(0), near.std(0) ** 0.5, near.min(0), near.max(0), trend], abs=1e-5
        )


def test_steps_follow_time_and_skip_long_gaps():
    clock = Clock.of(np.array([5, 5.1, 5.2, 5.3, 5.8, 5.9, 1005, 1005.1]), 0.2)
    assert clock.starts == pytest.approx([5, 5.2, 5.4, 5.6, 5.8, 1005])
    steps = Steps.of(np.array([[1, 3, 4, np.nan, 10, 10, 0, 0]]).T.__getitem__, clock, lambda: None)
    assert bridged(steps.mean).ravel() == pytest.approx([2, 4, 6, 8, 10, 0])
    assert steps.present[:2].ravel().tolist() == [1, 0.5]


@pytest.mark.parametrize(
    ("duration", "period", "step"),
    [(1, 0.02, 0.1), (20, 0.02, 0.2), (0.3, 0.01, 0.05), (600, 0.02, 5), (3, 1, 1)],
)
def test_the_step_suits_the_labels_and_the_rate(duration, period, step):
    assert choose_step(np.full(9, duration), period) == pytest.approx(step)
