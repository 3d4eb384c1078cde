"""What the screenshot scripts share: a throwaway home, the samples in a real window, and saving."""

import gc
import os
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

from kinegraph.app.frame import theme
from kinegraph.sample_data.catalogue import SAMPLES, project_of

ROOT = Path(__file__).parents[2]
IMAGES = ROOT / "docs" / "images"
sys.path.insert(0, str(ROOT / "tests"))
from driver import Driver, wait_until  # noqa: E402

_home = tempfile.TemporaryDirectory()
for _kind in ("CONFIG", "DATA", "STATE"):
    os.environ[f"XDG_{_kind}_HOME"] = _home.name
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
_app = QApplication([])
gc.disable()
theme.apply(dark=False)


def sample(name):
    return Driver(project_of(next(one for one in SAMPLES if one.name == name)))


def pause(seconds=0.5):
    until = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > until)


def picture(widget):
    pause()
    return Image.fromqpixmap(widget.grab()).convert("RGB")


def save(widget, name):
    picture(widget).save(IMAGES / f"{name}.png", optimize=True)
