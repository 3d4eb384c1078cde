"""The sample "Street": short clips of groups and bystanders, with everyone's box and labels."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import pandas as pd
from PIL import Image

from kinegraph.sample_data.generate.canvas import CIRCLE, HEIGHT, WIDTH, Camera, Canvas
from kinegraph.sample_data.generate.cast import Part, cross, cross_back, meet, queue, stroll, talk, wait
from kinegraph.sample_data.generate.costume import HEAD_RADIUS, Costume, Portrait, wardrobe
from kinegraph.sample_data.generate.figure import TIPS, Array, Build, Control, Motion, solve
from kinegraph.sample_data.generate.gait import walk
from kinegraph.sample_data.generate.poses import STANDING, drift, eased, fidget, gesture
from kinegraph.sample_data.generate.scenery import FURNITURE, backdrop

RATE = 15
SEED = 0
ROW_STEP = 5
_LEAD_IN = 2 * RATE  # frames acted before the clip starts, so that walkers are in their stride
_FACINGS = ("front", "front-right", "right", "back-right", "back", "back-left", "left", "front-left")
_COLUMNS = ["scene", "frame", "person", "x", "y", "width", "height", "facing", "action", "group", "activity"]


@dataclass(frozen=True)
class Script:
    """A clip's length in seconds, its camera, whether it comes labelled, and its groups."""

    seconds: float
    camera: Camera
    labelled: bool
    groups: list[list[Part]]


SCRIPTS = {
    "street01": Script(
        12,
        Camera(0.1),
        False,
        [
            queue(4),
            talk(3, 5.3, 2.7, 7, -1),
            cross(2, 1.1, -2.8, 0.7),
            stroll(1, -0.9, 4.2, -0.9),
            stroll(2, -12.4, 4.8, 1),
        ],
    ),
    "street02": Script(10, Camera(-2.2), True, [queue(5, 4), talk(2, 2.6, 3.2), stroll(1, 0.5, 5, -1.1)]),
    "street03": Script(
        10, Camera(1.5), True, [cross(4, 0.7, 4.2), talk(2, -2.6, 3.6), stroll(1, 7, 2.4, -0.9)]
    ),
    "street04": Script(
        10,
        Camera(2.5),
        True,
        [talk(3, -1.2, 3.6, 5.5), talk(2, 5.4, 2), wait(1, 6.8, -40), stroll(1, 8, 4.8, -1)],
    ),
    "street05": Script(12, Camera(1), False, [cross_back(3, 1, 2, -1), wait(1, 5.6, -40), talk(2, -2.6, 2)]),
    "street06": Script(10, Camera(-1.5), True, [queue(4, slant=0.4), stroll(2, 3, 4.6, -0.9), wait(1, 2.6)]),
    "street07": Script(10, Camera(0.5), True, [cross_back(3, 0.8, -0.1, 1), queue(2), stroll(1, 5, 2, -0.8)]),
    "street08": Script(9, Camera(3.8), True, [wait(4, 4.6, -35), talk(2, 0, 3), stroll(1, -1.5, 4.3, 1.1)]),
    "street09": Script(
        10, Camera(0), True, [meet(4, 0.3, 4.2, 3.5), queue(2), stroll(1, 1.5, 2, 0.9), wait(1, 5, -30)]
    ),
    "street10": Script(10, Camera(3), False, [wait(2, 5.8, -35), talk(4, -0.6, 2.8), cross(1, 2.6, 4)]),
}


@dataclass(frozen=True)
class Actor:
    """One person through a clip. The lists and `heading` have an item for each frame."""

    costume: Costume
    motion: Motion
    heading: Array
    actions: list[str]
    groups: list[int]
    gestures: list[str]


def _gestures(actions: list[str], speaking: list[bool], rng: np.random.Generator) -> list[str]:
    listening = str(rng.choice(["none", "none", "folded", "on hips"]))
    idle = str(rng.choice(["none", "none", "folded", "phone", "phone"]))
    usual = {"talking": listening, "queueing": idle, "waiting": idle}
    return [
        "explaining" if action == "talking" and speaks else usual.get(action, "none")
        for action, speaks in zip(actions, speaking, strict=True)
    ]


def _act(
    part: Part, group: int, costume: Costume, time: Array, speaking: list[bool], rng: np.random.Generator
) -> Actor:
    build = Build.random(rng)
    moments, xs, zs = np.array([(cue.time, cue.x, cue.z) for cue in part.cues]).T
    spots = np.column_stack([np.interp(time, moments, xs), 0 * time, np.interp(time, moments, zs)])
    spots = eased(spots, 0.8, RATE) + rng.normal(0, 0.04, 3) * (1, 0, 1)
    cues = np.searchsorted(moments, time, side="right")
    heading = eased(np.unwrap([float(cue.heading) for cue in part.cues], period=360)[cues], 0.9, RATE)
    heading += rng.uniform(-5, 5)
    actions = [part.cues[cue].action for cue in cues]
    groups = [3 * group + part.cues[cue].party for cue in cues]
    gestures = _gestures(actions, speaking, rng)
    poses = np.tile(STANDING, (len(time), 1, 1))
    poses = gesture(walk(build, spots, heading, poses, rng.uniform(0.52, 0.6), RATE), gestures, RATE)
    poses[:, Control.GAZE, 0] += eased(np.array([18.0 * (name == "phone") for name in gestures]), 0.6, RATE)
    watching = eased(np.array([16.0 * (action == "waiting") for action in actions]), 0.6, RATE)
    poses[:, Control.GAZE, 1] += watching * drift(time.shape, 0.6, RATE, rng)
    motion = solve(build, spots, heading, fidget(poses, 0.7, RATE, rng))
    return Actor(costume, motion, heading, actions, groups, gestures)


def _boxes(motion: Motion, camera: Camera) -> tuple[Array, Array]:
    """Boxes (frames, 4) of left, top, right and bottom within the picture, and the share of each that is in it."""
    points = [*motion.places.values(), *(motion.point(*tip) for tip in TIPS.items())]
    balls = [(point, 0.07) for point in points] + [(motion.places["Head"], HEAD_RADIUS + 0.05)]
    outline = camera.project(np.hstack([point[:, None] + radius * CIRCLE for point, radius in balls]))
    whole = np.hstack([outline.min(axis=1), outline.max(axis=1)]).round()
    seen = np.clip(whole, 0, [WIDTH, HEIGHT] * 2)
    return seen, (seen[:, 2:] - seen[:, :2]).prod(axis=1) / (whole[:, 2:] - whole[:, :2]).prod(axis=1)


class Clip:
    """One of `SCRIPTS`, acted out, at its own length unless `seconds` is given."""

    def __init__(self, name: str, seconds: float | None = None, seed: int = SEED) -> None:
        script = SCRIPTS[name]
        rng = np.random.default_rng([seed, list(SCRIPTS).index(name)])
        self.name, self.camera = name, script.camera
        self.frames = round((seconds or script.seconds) * RATE)
        time = np.arange(-_LEAD_IN, self.frames + _LEAD_IN) / RATE
        costumes = iter(wardrobe(sum(map(len, script.groups)), rng))
        self.actors: list[Actor] = []
        for group, parts in enumerate(script.groups, 1):
            speaker = (time + 1) // rng.uniform(2, 3) % len(parts)
            for rank, part in enumerate(parts):
                self.actors.append(_act(part, group, next(costumes), time, list(speaker == rank), rng))

    def truth(self) -> pd.DataFrame:
        """The complete people table. The activity is what most people in view do; a tie leaves it as it was."""
        boxes = [_boxes(actor.motion, self.camera) for actor in self.actors]
        rows, activity = [], ""
        for frame in range(0, self.frames, ROW_STEP):
            now = frame + _LEAD_IN
            in_view = [index for index, (_, share) in enumerate(boxes) if share[now] > 0.4]
            counts = Counter(self.actors[index].actions[now] for index in in_view)
            if counts[activity] < max(counts.values()):
                activity = counts.most_common(1)[0][0]
            for index in in_view:
                actor = self.actors[index]
                left, top, right, bottom = map(int, boxes[index][0][now])
                facing = _FACINGS[round(actor.heading[now] / 45) % 8]
                labels = (facing, actor.actions[now], actor.groups[now], activity)
                rows.append((self.name, frame, index + 1, left, top, right - left, bottom - top, *labels))
        table = pd.DataFrame(rows, columns=_COLUMNS)
        return table.assign(group=pd.factorize(table["group"])[0] + 1)

    def pictures(self, step: int = 1) -> Iterator[Image.Image]:
        """Every `step`-th frame, painted."""
        street = backdrop(self.camera)
        for now in range(_LEAD_IN, _LEAD_IN + self.frames, step):
            canvas, layers = Canvas(self.camera, street), list(FURNITURE)
            for actor in self.actors:
                x, _, z = actor.motion.places["Hips"][now]
                canvas.shadow(x, z, 0.36)
                portrait = Portrait(actor.motion, now, actor.costume, actor.gestures[now] == "phone")
                layers.append((z, portrait.paint))
            for _, paint in sorted(layers, key=lambda layer: layer[0]):
                paint(canvas)
            yield canvas.picture()

    def write_video(self, path: Path) -> None:
        """Encode the clip as H.264, with a key frame every five seconds."""
        options = {"crf": "25", "preset": "slow", "tune": "animation", "g": str(5 * RATE), "threads": "1"}
        with av.open(path, "w") as container:
            stream = container.add_stream("libx264", rate=RATE, options=options)
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = WIDTH, HEIGHT, "yuv420p"
            for picture in self.pictures():
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(picture), format="rgb24")))
            container.mux(stream.encode())


def true_labels() -> pd.DataFrame:
    """Every label of every clip, as a people table."""
    return pd.concat([Clip(name).truth() for name in SCRIPTS], ignore_index=True)


def shown_labels(truth: pd.DataFrame) -> pd.DataFrame:
    """A true people table with the blanks that the sample comes with."""
    shown = truth.astype({"group": str})
    hidden = [name for name, script in SCRIPTS.items() if not script.labelled]
    shown.loc[shown["scene"].isin(hidden), ["action", "group", "activity"]] = ""
    return shown


def write_sample(folder: Path) -> None:
    """Write the clips and `people.csv` into `folder`."""
    for name in SCRIPTS:
        Clip(name).write_video(folder / f"{name}.mp4")
    shown_labels(true_labels()).to_csv(folder / "people.csv", index=False, lineterminator="\n")
