"""How quickly the real window answers real events, on a one-minute recording and on a very long one.

    xvfb-run -a python benchmarks/window.py

Both recordings are synthetic, with 60 channels at 50 Hz and a label about every two seconds, over two tiers.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication

from kinegraph.app import launch
from kinegraph.app.training import kernels
from kinegraph.core.project.prediction import SEGMENT, Prediction
from kinegraph.core.project.results import Model
from kinegraph.core.project.store import Project

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from driver import Driver, drag, wait_until, wheel
from studies import imported, write_segments

RATE, CHANNELS, LENGTH, TURNS = 50, 60, 4.0, 120
BARE = """
import os, pyqtgraph
from PySide6.QtWidgets import QApplication
app = QApplication([])
plot = pyqtgraph.PlotWidget()
plot.resize(1280, 720)
plot.show()
plot.grab()
os._exit(0)
"""
OURS = """
import os, sys, pathlib
import kinegraph.app.cli
from kinegraph.app import launch
app, shell = launch.start(pathlib.Path(sys.argv[1]) if sys.argv[1:] else None)
(shell.welcome or shell.windows[0]).grab()
os._exit(0)
"""


def make(folder: Path, name: str, frames: int, predicted: bool = True) -> Path:
    random, count = np.random.default_rng(0), int(frames / RATE / LENGTH)
    kinds = random.integers(5, size=(2, count))
    values = random.standard_normal((frames, CHANNELS), np.float32) * 0.3
    values[: int(count * RATE * LENGTH), :2] += np.repeat(kinds.T, int(RATE * LENGTH), axis=0)
    columns = {f"sensor{c // 3}_{'abc'[c % 3]}": values[:, c] for c in range(CHANNELS)}
    np.savez(folder / f"{name}.npz", time=np.arange(frames) / RATE, **columns)
    rows = [
        (name, tier, i * LENGTH, (i + 1) * LENGTH, f"{tier} {kind}")
        for tier, row in zip(("posture", "arms"), kinds, strict=True)
        for i, kind in enumerate(row)
    ]
    path = imported(
        folder / f"{name}.kinegraph", folder / f"{name}.npz", write_segments(folder / "labels.csv", rows)
    )
    if predicted:
        with Project(path) as project:
            (data,) = project.load_all()
            guessed = np.array(
                [(s.person, s.tier, s.label, s.start + 0.5, s.end + 0.5, 0.8) for s in data.segments], SEGMENT
            )
            version = project.results.add_model("motion", "default", Model({}, {}), 1, 0.9, 0, "")
            project.results.add_predictions(version, 1, {data.id: Prediction(guessed)})
    return path


def gestures(driver: Driver) -> dict[str, Callable[[int], None]]:
    canvas, scale = driver.canvas, driver.scale

    def label(turn: int) -> None:
        driver.place.select_range((scale.start + 10, scale.start + 20))
        driver.keys("12"[turn % 2])

    def drag_boundary(turn: int) -> None:
        segment = driver.row("arms").lane.at((scale.start + scale.end) / 2)
        start = driver.point("arms", segment.end)
        drag(canvas, start, start + QPoint(12 if turn % 2 else -12, 0), Qt.KeyboardModifier.AltModifier)

    return {
        "pan": lambda turn: wheel(
            canvas, canvas.rect().center(), (-1) ** turn, Qt.KeyboardModifier.ShiftModifier
        ),
        "zoom": lambda turn: wheel(canvas, canvas.rect().center(), 1 if turn // 30 % 2 else -1),
        "step": lambda turn: driver.keys("Right"),
        "label": label,
        "drag": drag_boundary,
        "undo": lambda turn: driver.keys("Ctrl+Z"),
    }


def latencies(path: Path) -> dict[str, float]:
    """Milliseconds at the 95th percentile. Zooming goes from half a minute out to the whole recording, and back."""
    driver, found = Driver(path), {}
    middle = driver.document.data.span[1] / 2
    for name, gesture in gestures(driver).items():
        driver.place.seek(middle)
        driver.scale.show(middle - 15, middle + 15)
        driver.settle()
        times = []
        for turn in range(TURNS):
            began = time.perf_counter()
            gesture(turn)
            QApplication.processEvents()
            times.append(time.perf_counter() - began)
        found[name] = 1000 * float(np.percentile(times, 95))
    driver.close()
    return found


def longest_stall(path: Path) -> float:
    """Milliseconds between two turns of the event loop, at worst, while Train runs and the playhead moves."""
    driver, ticks = Driver(path), []
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    driver.keys("Space")
    timer.start()
    driver.train()
    timer.stop()
    assert len(driver.document.prediction.segments), driver.notices
    driver.close()
    return 1000 * max(later - earlier for earlier, later in pairwise(ticks))


def start_up(*arguments: object) -> float:
    times = []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", *map(str, arguments)], check=True)
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def main(folder: Path) -> None:
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "KINEGRAPH_CACHE"):
        os.environ[name] = str(folder / name)
    short, long = make(folder, "short", 60 * RATE), make(folder, "long", 2_000_000)
    hour = make(folder, "hour", 3600 * RATE, predicted=False)
    bare, starts = start_up(BARE), [start_up(OURS), start_up(OURS, short), start_up(OURS, long)]
    _, shell = launch.start(None)
    shell.welcome.hide()
    began = time.monotonic()
    wait_until(lambda: time.monotonic() > began + 1 and not kernels.preparing(), 900)
    gc.collect()
    small, large = latencies(short), latencies(long)
    print("| gesture | one minute | 2 million frames | ratio |\n|---|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name]:.1f} ms | {large[name]:.1f} ms | {large[name] / small[name]:.2f} |")
    print(f"\nThe longest stall while training on an hour: {longest_stall(hour):.0f} ms\n")
    print(
        f"| window | appears after | ratio |\n|---|---|---|\n| bare PySide6 and pyqtgraph | {bare:.2f} s | 1 |"
    )
    for name, seconds in zip(("welcome page", "one minute", "2 million frames"), starts, strict=True):
        print(f"| {name} | {seconds:.2f} s | {seconds / bare:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
