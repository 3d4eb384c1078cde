"""OpenPose: a folder with a JSON file of keypoints for each frame. It does not say who is who, so we follow them."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.motion.clock import rate_of
from kinegraph.core.formats.motion.joints import skeleton
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source, members

_ARMS = "right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist"
_LEGS = "right_hip right_knee right_ankle left_hip left_knee left_ankle"
_FACE = "right_eye left_eye right_ear left_ear"
_FEET = "left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel"
_COCO = "nose " + " ".join(
    f"left_{part} right_{part}"
    for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
)
_MODELS = [
    names.split()
    for names in (
        f"nose neck {_ARMS} mid_hip {_LEGS} {_FACE} {_FEET}",  # BODY_25
        f"{_COCO} neck head {_FEET}",  # BODY_25B
        f"nose neck {_ARMS} {_LEGS} {_FACE}",  # COCO, with a neck
        _COCO,
        f"head neck {_ARMS} {_LEGS} chest",  # MPI
    )
]
_CHAINS = [
    chain.replace("*", side).split()
    for chain in (
        "nose *_eye *_ear",
        "*_wrist *_elbow *_shoulder *_hip *_knee *_ankle *_heel *_big_toe *_small_toe",
        "*_shoulder neck",
    )
    for side in ("left", "right")
] + [["left_hip", "right_hip"], ["nose", "neck", "head"]]
_MEMORY = 30
"""Frames for which someone who is out of sight can be taken up again."""
_FLEETING = 3
"""Someone who is seen in fewer frames than this, of many, is a false detection."""


@dataclass
class _Track:
    recent: Array
    """Where each keypoint was last seen."""
    poses: dict[int, Array] = field(default_factory=dict)
    last: int = 0


def recognises(source: Source) -> bool:
    files = members(source.path, (".json",))[:1] if source.path.is_dir() else [source.path]
    return any(
        re.match(r'\s*\{\s*("version"\s*:\s*[0-9.]+\s*,\s*)?"people"', Source(file).head) for file in files
    )


def _poses(source: Source, notes: set[str]) -> list[Array]:
    """(keypoints, 2 or 3) for each person, NaN where not seen."""
    poses = []
    with source.explained(
        ValueError, TypeError, KeyError, AttributeError, OverflowError, expected="OpenPose's JSON"
    ):
        for person in source.json()["people"]:
            solid = person.get("pose_keypoints_3d")
            flat = solid or person.get("pose_keypoints_2d") or person.get("pose_keypoints") or []
            points = np.array(flat, float).reshape(-1, 4 if solid else 3)
            seen = (points[:, -1:] > 0) & (np.abs(points) < 1e9).all(axis=1, keepdims=True)
            if seen.any():
                poses.append(np.where(seen, points[:, :-1], np.nan))
            if any(value for key, value in person.items() if key.startswith(("face", "hand"))):
                notes.add("the keypoints of hands and faces were left out")
    if len(poses) > limits.CROWD:
        raise source.error(f"it has more than {limits.CROWD} people")
    return poses


def _follow(tracks: list[_Track], live: list[_Track], frame: int, poses: list[Array]) -> list[_Track]:
    """Give each pose to the nearest track, nearest first, if that is within half the size of a body."""
    live = [track for track in live if frame - track.last <= _MEMORY]
    owners: dict[int, _Track] = {}
    if live and poses:
        recent = np.array([track.recent for track in live])
        apart = np.linalg.norm(recent[:, None] - np.array(poses), axis=3)
        shared = np.isfinite(apart).sum(axis=2)
        distance = np.where(shared, np.nansum(apart, axis=2) / shared.clip(1), np.inf)
        reach = (np.nanmax(recent, axis=1) - np.nanmin(recent, axis=1)).max(axis=1) / 2
        for one, other in zip(
            *np.unravel_index(np.argsort(distance, axis=None), distance.shape), strict=True
        ):
            if distance[one, other] <= reach[one] and other not in owners and live[one].last != frame:
                owners[int(other)], live[one].last = live[one], frame
    for index, pose in enumerate(poses):
        if index not in owners:
            owners[index] = _Track(pose, last=frame)
            tracks.append(owners[index])
            live.append(owners[index])
        track = owners[index]
        track.poses[frame], track.recent = pose, np.where(np.isnan(pose), track.recent, pose)
    return live


def _bones(names: list[str]) -> list[tuple[int, int]]:
    pairs = (pair for chain in _CHAINS for pair in pairwise(chain))
    return [(names.index(one), names.index(other)) for one, other in pairs if one in names and other in names]


def _model(poses: Array) -> list[str]:
    """Among the models with this many keypoints, the one under which the bones are shortest."""

    def length(names: list[str]) -> float:
        one, other = np.transpose(_bones(names))
        lengths = np.linalg.norm(poses[:, one] - poses[:, other], axis=2)
        return float(np.nansum(lengths) / max(1, np.isfinite(lengths).sum()))

    count = poses.shape[1]
    return min(
        (names for names in _MODELS if len(names) == count),
        key=length,
        default=[f"point_{i}" for i in range(count)],
    )


def read(source: Source, options: ImportOptions) -> Contents:
    if not source.path.is_dir():
        raise source.error("this is one frame of OpenPose's. Import its folder")
    files, notes = members(source.path, (".json",)), set[str]()
    parts = [re.fullmatch(r"(.*?)([0-9]{1,15})([^0-9]*)", file.stem) for file in files]
    frames = [int(part[2]) for part in parts if part]
    if (
        len(set(frames)) < len(files)
        or len({part[1] for part in parts if part}) != 1
        or max(frames) > limits.FRAMES
    ):
        raise source.error("its files are not numbered as the frames of one video. Give each video a folder")
    tracks: list[_Track] = []
    live: list[_Track] = []
    for frame, file in zip(frames, files, strict=True):
        poses = _poses(Source(file), notes)
        if len({pose.shape for pose in (*poses, *(track.recent for track in tracks[:1]))}) > 1:
            raise Source(file).error("it has another number of keypoints than the frames before it")
        live = _follow(tracks, live, frame, poses)
    kept = [track for track in tracks if len(track.poses) >= _FLEETING or len(files) < 10 * _FLEETING]
    if not kept:
        raise source.error("no one is seen in it")
    if len(kept) < len(tracks):
        notes.add(
            f"detections that last under {_FLEETING} frames were left out ({len(tracks) - len(kept):,})"
        )
    contents = Contents(
        name=re.sub(r"(?<=.)[_-](json|keypoints)$", "", source.path.name), notes=sorted(notes), of_video=True
    )
    rate = rate_of(options, contents.notes)
    names = _model(np.array([pose for track in kept for pose in list(track.poses.values())[:200]]))
    for number, track in enumerate(kept, 1):
        own = frames[np.searchsorted(frames, min(track.poses)) : np.searchsorted(frames, track.last) + 1]
        positions = np.array([track.poses.get(frame, track.recent * np.nan) for frame in own])
        unit = "px" if positions.shape[2] == 2 else ""
        contents.channels[str(number) if len(kept) > 1 else ""] = skeleton(
            np.array(own) / rate, names, positions, unit, _bones(names)
        )
    return contents
