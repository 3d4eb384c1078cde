import csv
from xml.etree import ElementTree

import av
import numpy as np
from driver import choose_file, click, shown
from PIL import Image
from PySide6.QtWidgets import QCheckBox
from pytest import approx
from scenes import Stage, painted
from studies import imported, write_clip

from kinegraph.app.frame.dialogs import Form
from kinegraph.app.scene.exporting import save


def export(stage, command, out):
    stage.user.command(command)
    choose_file(stage.user.window, out)
    stage.rest()
    stage.user.focus()


def export_format(stage, title, out):
    stage.user.command("export")
    form = shown(stage.user.window, Form)
    form.fields["Format"].setCurrentText(title)
    form.findChild(QCheckBox).setChecked(True)
    click(form.ok)
    choose_file(stage.user.window, out)
    stage.rest()


def coloured(pixels):
    """The share of pixels that are plainly not grey."""
    return (np.ptp(pixels[..., :3], axis=-1) > 40).mean()


def test_export_the_frame_as_png(trained, tmp_path):
    export(trained, "export_frame", tmp_path / "frame.png")
    pixels = np.array(Image.open(tmp_path / "frame.png"))
    assert pixels.shape[:2] == (720, 1280)
    assert coloured(pixels[:100, :300]) > 0.005 and coloured(painted(0, 0)[:37, :112]) == 0


def test_export_the_frame_and_the_stage_as_svg(trained, tmp_path):
    for command in ("export_frame", "export_stage"):
        export(trained, command, tmp_path / f"{command}.svg")
        root = ElementTree.parse(tmp_path / f"{command}.svg").getroot()
        words = [text.text.strip() for text in root.findall(".//{*}text")]
        assert (words.count("talking"), words.count("walking")) == (4, 2)
        assert len(root.findall(".//{*}image")) == 1


def test_export_a_range_as_a_clip(trained, tmp_path):
    trained.go(10)
    trained.user.keys("Shift+Ctrl+Right")
    export(trained, "export_film", tmp_path / "clip.mp4")
    with av.open(tmp_path / "clip.mp4") as container:
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == approx(np.arange(10) / 10)
    pixels = frames[0].to_ndarray(format="rgb24")
    assert coloured(pixels[:100, :300]) > 0.002
    small = np.array(Image.fromarray(pixels).resize((480, 270)), float)
    assert min(range(30), key=lambda frame: np.abs(small - painted(0, frame)).mean()) == 10


def test_be_refused_a_clip_in_place_of_the_video(trained, footage):
    before = (footage / "scene0.mp4").read_bytes()
    save(trained.user.window, True, footage / "scene0.mp4")
    trained.rest()
    assert "one of the project's media" in trained.user.notices
    assert (footage / "scene0.mp4").read_bytes() == before


def test_export_the_edge_table(trained, tmp_path):
    trained.go(10)
    trained.click_edge("4", "5")
    trained.user.keys("Del")
    export_format(trained, "Edge table", tmp_path / "edges.csv")
    with (tmp_path / "edges.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["recording"], row["person"]) == ("scene0", "4")]
    assert [(r["other"], float(r["start"]), float(r["end"]), r["relation"], r["source"]) for r in rows] == [
        ("5", 0, 1, "together", "predicted"),
        ("5", 1, 3, "apart", "drawn"),
    ]


def test_export_graphml(trained, tmp_path):
    export_format(trained, "GraphML", tmp_path / "graphs.graphml")
    root = ElementTree.parse(tmp_path / "graphs" / "scene0.graphml").getroot()
    names = {key.get("id"): key.get("attr.name") for key in root.findall("{*}key")}

    def values(element):
        return {names[data.get("key")]: data.text for data in element.findall("{*}data")}

    nodes = {node.get("id"): values(node) for node in root.findall(".//{*}node")}
    edges = {
        nodes[e.get("source")]["label"] + nodes[e.get("target")]["label"]: values(e)
        for e in root.findall(".//{*}edge")
    }
    assert values(root.find("{*}graph")) == {"activity": "talking"}
    assert [node["action"] for node in nodes.values()] == ["talking"] * 3 + ["walking"] * 2
    assert edges.keys() >= trained.edges.keys() and edges["45"]["origin"] == "predicted"


def test_a_clip_keeps_its_sound_in_step(open_window, tmp_path):
    stage = Stage(
        open_window(imported(tmp_path / "p.kinegraph", write_clip(tmp_path / "v.mp4", beep=(2, 2.5))))
    )
    stage.go(10)
    stage.user.keys("Shift+Ctrl+Right", "Shift+Ctrl+Right")
    export(stage, "export_film", tmp_path / "clip.mp4")
    with av.open(tmp_path / "clip.mp4") as container:
        loud = [frame.time for frame in container.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.2]
    assert (loud[0], loud[-1]) == approx((1, 1.5), abs=0.06)
