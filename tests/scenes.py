"""Small synthetic scenes, and a driver for the stage."""

import csv
import shutil

import av
import numpy as np
from driver import click, drag, wait_until
from PySide6.QtCore import QPointF
from scipy import ndimage

from kinegraph.app.inspector.panel import InspectorPanel
from kinegraph.app.scene.views import Views

SCHEME = """
[tiers.activity]
owner = "scene"
labels = ["talking", "walking"]
keys = ["t", "w"]

[tiers.action]
labels = ["talking", "walking"]
keys = ["1", "2"]
"""
SIZE, FRAMES, RATE = (480, 270), 30, 10


def write_video(path, pictures, rate=RATE, **options):
    with av.open(str(path), "w") as container:
        stream = None
        for picture in pictures:
            if stream is None:
                height, width = picture.shape[:2]
                stream = container.add_stream(
                    "libx264", rate, {"preset": "veryfast", **options}, width=width, height=height
                )
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def cast(number, frame):
    """(name, box, action, group) of three who stand and two who walk, or the reverse if `number` is odd."""
    talkers = 2 if number % 2 else 3
    for i in range(5):
        if i < talkers:
            yield str(i + 1), (20 + 5 * number + 52 * i, 90 + 4 * (i % 2), 36, 96), "talking", "a"
        else:
            yield str(i + 1), (230 + 52 * (i - talkers) + 3 * frame, 110, 40, 110), "walking", "b"


def painted(number, frame):
    picture = np.full((*SIZE[::-1], 3), 200, np.uint8)
    for name, (x, y, width, height), action, _ in cast(number, frame):
        texture = np.random.default_rng(int(name)).integers(
            0, 120, (height // 8 + 1, width // 4, 3), np.uint8
        )
        picture[y : y + height, x : x + width] = texture.repeat(8, 0).repeat(4, 1)[:height]
        if action == "walking":
            picture[y + height // 2 : y + height, x + 14 : x + 26] = 200
    return picture


def write_scenes(folder, pictures=True, boxes_first=True):
    """`scene0`, unlabelled and perhaps without boxes, and `scene1` to `scene4`, labelled throughout."""
    folder.mkdir()
    (folder / "scheme.toml").write_text(SCHEME)
    rows = [["scene", "frame", "person", "x", "y", "width", "height", "action", "group", "activity"]]
    for number in range(5):
        if pictures:
            write_video(folder / f"scene{number}.mp4", (painted(number, frame) for frame in range(FRAMES)))
        for frame in range(0, FRAMES, 5) if number or boxes_first else ():
            for name, box, action, group in cast(number, frame):
                said = [action, group, "walking" if number % 2 else "talking"] if number else [""] * 3
                rows.append([f"scene{number}", frame, name, *box, *said])
    with (folder / "people.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder


def copied(project, folder):
    return folder / shutil.copy(project, folder)


class Stage:
    """The picture and the plan of a `Driver`'s window. People go by their names."""

    def __init__(self, user):
        self.user, self.document = user, user.document
        self.scene, self.picture, self.plan = user.window.part(Views)
        self.inspector = user.window.part(InspectorPanel)
        self.rest()

    def rest(self):
        """Wait until the picture is that of the playhead and the model has had its say."""
        picture, window = self.picture, self.user.window

        def shown():
            return picture.trouble or (picture.shown and picture.shown.frame == window.place.frame)

        wait_until(
            lambda: (
                not (self.scene.inference.busy or window.jobs.running) and (shown() or not picture.wanted())
            )
        )

    @property
    def view(self):
        return self.picture if self.picture.wanted() else self.plan

    def id(self, name):
        return next(one.id for one in self.document.data.people.values() if one.name == name)

    def name(self, person):
        return self.document.data.people[person].name

    def point(self, x, y):
        """Where a pixel of the picture is."""
        return self.picture.transform.map(QPointF(x, y)).toPoint()

    def body(self, name, view=None):
        return (view or self.view).laid[0].spots[self.id(name)].body.center().toPoint()

    def dot(self, name, view=None):
        return (view or self.view).laid[0].spots[self.id(name)].at.toPoint()

    def drag(self, start, end, **how):
        drag(self.picture, self.point(*start), self.point(*end), **how)

    def draw(self, box, **how):
        self.drag(box[:2], (box[0] + box[2], box[1] + box[3]), **how)

    def click(self, name, **how):
        click(self.view, self.body(name), **how)

    def click_edge(self, one, other):
        pair = tuple(sorted((self.id(one), self.id(other))))
        click(self.view, self.view.laid[0].curve(pair).pointAtPercent(0.5).toPoint())

    def go(self, frame):
        by = frame - self.user.place.frame
        self.user.keys(*["Right" if by > 0 else "Left"] * abs(by))
        self.rest()

    @property
    def moment(self):
        return self.view.laid[0].moment

    @property
    def selected(self):
        return [self.name(person) for person in self.user.place.people]

    @property
    def boxes(self):
        return {figure.name: figure.box for figure in self.moment.people.values()}

    @property
    def actions(self):
        """By name: the first label, and whether it is the user's."""
        return {
            f.name: (f.labels[0].label.name, f.labels[0].own) for f in self.moment.people.values() if f.labels
        }

    @property
    def activity(self):
        return [(said.label.name, said.own) for said in self.moment.activity]

    @property
    def groups(self):
        return sorted("".join(map(self.name, group.members)) for group in self.moment.groups)

    @property
    def edges(self):
        """The user's word on each edge that is drawn, by its two names."""
        return {"".join(sorted(map(self.name, edge.pair))): edge.said for edge in self.moment.edges}


def dark_shapes(picture):
    """A detector of the figures that `painted` draws."""
    found = ndimage.find_objects(ndimage.label(picture.mean(axis=2) < 150)[0])
    return np.array(
        [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in found], float
    ).reshape(-1, 4)
