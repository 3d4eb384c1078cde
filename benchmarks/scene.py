"""The speed of the scene's window, on synthetic projects, with real events and painting included.

usage: python benchmarks/scene.py [--photos 20000] [--only stepping photos correction]

It needs a display, or `QT_QPA_PLATFORM=offscreen`. The exit status is 1 if a target is missed.
"""

import argparse
import csv
import gc
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings
from PySide6.QtWidgets import QApplication

from kinegraph.app.photos.grid import GridSwitch
from kinegraph.app.scene.views import Views

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from driver import Driver, click, wait_until
from scenes import SCHEME, Stage, write_video
from studies import imported

from kinegraph.app.frame import settings, theme
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Box, Media, Person, Recording, Segment, new_id
from kinegraph.core.project.store import Project

FRAMES, PEOPLE = 120, 30


def crowd(frame):
    """(box, action, group) for ten groups of three, of which every other one walks."""
    for i in range(PEOPLE):
        group, row = i // 3, i // 3 % 3
        height = 170 + 45 * row
        x = 60 + 165 * group + 0.42 * height * (i % 3) + (group % 2) * frame * 0.6
        yield (
            (round(x), 110 + 290 * row + 9 * (i % 2), round(0.36 * height), height),
            ("talking", "walking")[group % 2],
            group,
        )


def crowd_pictures():
    """A textured view that pans, so that decoding has work to do."""
    random = np.random.default_rng(0)
    coarse = Image.fromarray(random.integers(90, 220, (54, 110, 3), np.uint8))
    view = np.array(coarse.resize((2200, 1080), Image.Resampling.BICUBIC)) + random.integers(
        0, 12, (1080, 2200, 1), np.uint8
    )
    for frame in range(FRAMES):
        picture = view[:, frame : frame + 1920].copy()
        for (x, y, width, height), _, _ in crowd(frame):
            picture[y : y + height, x : x + width] //= 3
        yield picture


def crowd_projects(folder):
    """The video alone, and the video with its people, labelled for its last second and trained."""
    video = write_video(folder / "crowd.mp4", crowd_pictures(), 30, crf="23")
    (folder / "scheme.toml").write_text(SCHEME)
    rows = [["scene", "frame", "person", "x", "y", "width", "height", "action", "group", "activity"]]
    for frame in range(0, FRAMES, 5):
        for i, (box, action, group) in enumerate(crowd(frame)):
            said = [action, group, ("talking", "walking")[frame > 100]] if frame >= 90 else [""] * 3
            rows.append(["crowd", frame, i + 1, *box, *said])
    with (folder / "people.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    files = video, folder / "scheme.toml", folder / "people.csv"
    return imported(folder / "bare.kinegraph", *files[:2]), imported(
        folder / "crowd.kinegraph", *files, trained=True
    )


class Paints(QObject):
    """Notes the frame and edges that the picture last painted."""

    def __init__(self, stage):
        super().__init__(stage.picture)
        self.stage, self.frame, self.edges = stage, -1, {}
        stage.picture.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.frame, self.edges = watched.frame, watched.laid[0].moment.edges
        return False


def timed(act, done):
    """Milliseconds from an event until its outcome is painted."""
    began = time.perf_counter()
    act()
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    return 1000 * (time.perf_counter() - began)


def steps(path, people):
    settings.put("plan", bool(people))
    stage = Stage(Driver(path))
    stage.user.keys("Home")
    stage.rest()
    paints = Paints(stage)
    assert len(stage.boxes) == people and bool(stage.edges) == bool(people)
    found = [timed(lambda: stage.user.keys("Right"), lambda f=f: paints.frame == f) for f in range(1, 90)]
    stage.user.close()
    return found


def stepping(bare, crowded):
    alone, full = np.mean([[steps(bare, 0), steps(crowded, PEOPLE)] for _ in range(3)], axis=(0, 2))
    print(f"stepping 1080p, mean: {alone:.1f} ms alone, {full:.1f} ms with {PEOPLE} people and their graph")
    return report("stepping", full / alone, 1.5, "×")


def correction(crowded):
    stage, found = Stage(Driver(crowded)), []
    stage.user.keys("Home")
    stage.rest()
    paints = Paints(stage)
    for _ in range(20):
        edge = next(edge for edge in stage.moment.edges if edge.said is None)
        stage.scene.select_pair(edge.pair)
        stage.rest()
        button, before = stage.picture.graph.buttons()[False].toPoint(), stage.scene.inference.explanation
        found.append(
            timed(
                lambda b=button: click(stage.picture, b), lambda e=edge: (e.pair, 1.0, False) in paints.edges
            )
        )
        assert stage.scene.inference.explanation is not before
    stage.user.close()
    print(f"forbidding an edge among {PEOPLE} people: median {np.median(found):.1f} ms")
    return report("correction, 95th percentile", np.percentile(found, 95), 50, " ms")


def album(folder, count):
    """Labelled photos of two people each. They share one file, which opening a project does not notice."""
    Image.effect_noise((640, 480), 40).convert("RGB").save(folder / "photo.jpg")
    (folder / "scheme.toml").write_text(SCHEME)
    path = imported(folder / f"{count}.kinegraph", folder / "photo.jpg", folder / "scheme.toml")
    with Project(path) as project:
        (media,), scheme, records = project.records(Media), project.scheme(), []
        label = scheme.labels_of(scheme.tier_named("action").id)[0]
        for number in range(1, count):
            one = Recording(new_id(), f"photo{number:05d}")
            records += [one, media._replace(id=new_id(), recording=one.id)]
            for i in range(2):
                who = Person(new_id(), one.id, str(i + 1))
                records += [who, Box(new_id(), one.id, who.id, 0, media.end, 100 + 200 * i, 90, 100, 280)]
                records.append(Segment(new_id(), one.id, who.id, label.tier, label.id, 0, media.end))
        project.apply(Edit("Add photos", (), tuple(records)))
    return path


def opening(path):
    """Milliseconds until the first photo and the first thumbnails are on screen."""
    began = time.perf_counter()
    user = Driver(path)
    picture, grid = user.window.part(Views).picture, user.window.part(GridSwitch).grid
    wait_until(lambda: picture.shown and grid.thumbnails.kept)
    spent = 1000 * (time.perf_counter() - began)
    user.close()
    gc.collect()
    return spent


def photos(folder, count):
    paths = album(folder, 200), album(folder, count)
    few, many = np.median([[opening(path) for path in paths] for _ in range(6)][1:], axis=0)
    print(f"opening, median: {few:.0f} ms with 200 photos, {many:.0f} ms with {count:,}")
    return report("opening", many / few, 2, "×")


def report(name, figure, target, unit):
    print(f"  {name}: {figure:.2f}{unit} (target {target:g}{unit}) {'met' if figure <= target else 'MISSED'}")
    return figure <= target


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--photos", type=int, default=20_000)
    parser.add_argument("--only", nargs="+", default=["stepping", "photos", "correction"])
    arguments, app, met = parser.parse_args(), QApplication([]), []
    sys.setswitchinterval(0.0005)  # this and the collector are as in the application
    gc.disable()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ |= {"KINEGRAPH_CACHE": scratch, "KINEGRAPH_APPEARANCE": "hog", "XDG_DATA_HOME": scratch}
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        theme.apply(dark=False)
        if {"stepping", "correction"} & set(arguments.only):
            bare, crowded = crowd_projects(folder)
            met += [stepping(bare, crowded)] if "stepping" in arguments.only else []
            met += [correction(crowded)] if "correction" in arguments.only else []
        met += [photos(folder, arguments.photos)] if "photos" in arguments.only else []
    app.quit()
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
