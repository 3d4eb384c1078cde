"""Motion formats. Positions are checked against SciPy's rotations, a frame and a joint at a time."""

import numpy as np
import pytest
from formats import synthetic
from formats.synthetic import lines, values
from scipy.spatial.transform import Rotation

from kinegraph.core.errors import KinegraphError


@pytest.mark.parametrize("orders", [("ZXY", "ZXY"), ("XYZ", "YZX"), ("ZYX", "XZY")])
def test_bvh_positions_follow_each_joints_own_order(desk, orders):
    first, second = (" ".join(f"{axis}rotation" for axis in order) for order in orders)
    motion = values(5, 15)
    desk.add(
        "a.bvh",
        f"HIERARCHY\r\nROOT rig:Hips {{\nOFFSET 9 9 9\nCHANNELS 6 Xposition Yposition Zposition {first}\n"
        f"JOINT Left Arm\n{{\nOFFSET 1 2 3\nCHANNELS 3 {second}\n"
        f"JOINT Hand\n{{\nOFFSET 7 7 7\nCHANNELS 6 Xposition Yposition Zposition {first}\n"
        "End Site\n{\nOFFSET 0 4 0\n}\n}\n}\n}\nMOTION\nFrames:\t5\nFrame Time:\t0.033333\n"
        + lines(motion, " "),
    )
    expected = []
    for row in motion:
        hips = Rotation.from_euler(orders[0], row[3:6], degrees=True)
        arm = hips * Rotation.from_euler(orders[1], row[6:9], degrees=True)
        hand = arm * Rotation.from_euler(orders[0], row[12:], degrees=True)
        expected.append(
            np.cumsum([row[:3], hips.apply([1, 2, 3]), arm.apply(row[9:12]), hand.apply([0, 4, 0])], axis=0)
        )
    channels = desk.channels()
    np.testing.assert_allclose(channels.positions(), expected, atol=1e-3)
    assert channels.bones == (("rig:Hips", "Left Arm"), ("Left Arm", "Hand"), ("Hand", "Hand_end"))
    assert channels.time[3] == 0.1


def test_amc_positions_turn_each_bone_about_its_own_axes(desk):
    desk.take(synthetic.amc(desk.folder, 5).parent, rate=120)
    expected = []
    for row in values(5, 11):
        root = Rotation.from_euler("xyz", row[3:6], degrees=True)
        turn, points = root, [row[:3], row[:3] + root.apply([1.2, -1.6, 0])]
        for axis, angles, bone in (
            ([10, -30, 20], row[6:9], [0, -7, 0]),
            ([-90, 5, 20], [row[9], 0, row[10]], [0, 0, 3]),
        ):
            frame = Rotation.from_euler("xyz", axis, degrees=True)
            turn = turn * frame * Rotation.from_euler("xyz", angles, degrees=True) * frame.inv()
            points.append(points[-1] + turn.apply(bone))
        expected.append(points)
    np.testing.assert_allclose(desk.channels("a_01").positions(), expected, atol=1e-3)
    assert desk.notes == ""


@pytest.mark.parametrize(
    "name",
    [
        "bvh",
        "amc",
        "c3d",
        "trc",
        "deeplabcut",
        "table",
        "eaf",
        "textgrid",
        "cvat",
        "coco",
        "mot",
        "people",
        "segments",
        "boris",
    ],
)
def test_a_file_cut_short_is_refused(desk, name):
    path = synthetic.MAKERS[name](desk.folder, 40)
    content = path.read_bytes()
    path.write_bytes(content[: -1200 if name == "c3d" else content.rindex(b"\n", 0, -40) + 4])
    with pytest.raises(KinegraphError, match=f"{path.name}.*cut short"):
        desk.take(path, without_media=True)


def test_c3d_has_markers_gaps_and_analog_channels(desk):
    desk.take(synthetic.c3d(desk.folder, 4))
    channels, expected = desk.channels(), values(4, 18).reshape(4, 6, 3)
    expected[1, 2] = np.nan
    np.testing.assert_allclose(channels.positions(), expected, atol=1e-4)
    assert (channels.names[-1], channels.values[:, -1].tolist()) == ("force", [0.5, 1.5, 2.5, 3.5])
    assert channels.time.tolist() == [0, 0.01, 0.02, 0.03]


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_trc(desk, delimiter):
    desk.take(synthetic.trc(desk.folder, 4, delimiter))
    channels = desk.channels()
    np.testing.assert_allclose(channels.positions(), values(4, 18).reshape(4, 6, 3), atol=1e-4)
    assert ("".join(channels.joints), channels.units[0], channels.time[1]) == ("ABCDEF", "mm", 0.02)


def test_deeplabcut_gives_each_individual_to_the_videos_recording(desk):
    desk.take(synthetic.deeplabcut(desk.folder, 4), synthetic.video(desk.folder, 4, "mice.mp4"))
    assert [person.name for person in desk.data("mice").people.values()] == ["black", "white"]
    white = desk.channels(wearer=1)
    np.testing.assert_allclose(white.positions(), abs(values(4, 18)).reshape(4, 6, 3)[:, 3:, :2], atol=1e-4)
    np.testing.assert_allclose(white.time, desk.data().frame_times, atol=1e-6)


def test_openpose_people_are_followed_though_their_order_changes(desk):
    desk.take(synthetic.openpose(desk.folder, 6))
    for wearer in (0, 1):
        steps = np.diff(desk.channels("a", wearer).positions()[:, :, 0], axis=0)
        np.testing.assert_allclose(steps, np.full((5, 25), 0.1), atol=1e-3)


def test_sensor_logger_archives_are_one_recording(desk):
    desk.take(synthetic.phone(desk.folder, 5))
    channels = desk.channels()
    assert channels.names[2:4] == ("accelerometer_x", "gyroscope_z")
    np.testing.assert_allclose(channels.values, np.tile(values(5, 3), 2), atol=1e-4)
    assert channels.origin == "2023-11-14T22:13:20+00:00"


def test_phyphox_folders_are_one_recording(desk):
    desk.file("run/Accelerometer.csv", '"Time (s)";"Acceleration x (m/s^2)"\n1,0E-2;1,06E-2\n2,0E-2;2,0E0\n')
    desk.file("run/Light.csv", '"Time (s)";"Illuminance (lx)"\n1,0E-2;5,0E0\n2,0E-2;7,0E0\n')
    desk.file("run/meta/time.csv", '"event";"experiment time";"system time"\n"START";0,0E0;1,7E9\n')
    desk.file("run/meta/device.csv", '"property";"value"\n"version";"1.1"\n')
    desk.take(desk.folder)
    channels = desk.channels("run")
    assert (channels.names, channels.units) == (("acceleration_x", "illuminance"), ("m/s^2", "lx"))
    np.testing.assert_allclose(channels.values, [[0.0106, 5], [2, 7]])
    assert channels.origin.startswith("2023-11-14")


def test_numpy_arrays(desk):
    np.save(desk.folder / "plain.npy", [[0, 7], [500, 8]])
    desk.take(synthetic.arrays(desk.folder, 4))
    desk.take(desk.folder / "plain.npy", time_column="1", time_unit="ms")
    np.testing.assert_allclose(desk.channels("a").positions(), values(4, 15).reshape(4, 5, 3), atol=1e-4)
    assert (desk.channels("plain").time.tolist(), desk.channels("plain").values.tolist()) == (
        [0, 0.5],
        [[7], [8]],
    )
