"""Small synthetic projects for tests."""

import av
import numpy as np

from kinegraph.core.formats.importing import plan_import
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs

SCHEME = """
forbid = [["posture:lying", "arms:folded"]]
[tiers.posture]
labels = ["standing", "sitting", "lying"]
keys = ["1", "2", "3"]
[tiers.seat]
parent = "posture:sitting"
labels = ["chair", "floor"]
keys = ["c", "f"]
[tiers.arms]
labels = ["none", "folded", "waving"]
keys = ["n", "d", "w"]
"""


def write_sensor(path, seconds=60, rate=10, seed=0):
    """Someone stands and sits in turn, for ten seconds each."""
    time = np.arange(seconds * rate) / rate
    values = np.random.default_rng(seed).normal(0, 0.2, (len(time), 6))
    values[:, 0] += np.where(time // 10 % 2, 1, -1)
    header = "time,acc_x (g),acc_y (g),acc_z (g),gyro_x,gyro_y,gyro_z"
    np.savetxt(path, np.c_[time, values], "%.4f", ",", header=header, comments="")
    return path


def write_segments(path, rows, header="recording,tier,start,end,label"):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n", "utf-8")
    return path


def true_postures(name, seconds=60):
    return [
        (name, "posture", t, t + 10, "sitting" if t // 10 % 2 else "standing") for t in range(0, seconds, 10)
    ]


def write_clip(path, seconds=4, beep=None, rate=10):
    """A grey video, with a tone over the span `beep` if that is given."""
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", rate=rate, width=64, height=48)
        audio = container.add_stream("aac", rate=48000, layout="mono") if beep else None
        for number in range(seconds * rate):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), number, np.uint8))))
        container.mux(video.encode())
        if audio:
            time = np.arange(seconds * 48000) / 48000
            tone = 0.5 * np.sin(2 * np.pi * 440 * time) * ((beep[0] <= time) & (time < beep[1]))
            frame = av.AudioFrame.from_ndarray(tone[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = 48000, 0
            container.mux(audio.encode(frame))
            container.mux(audio.encode())
    return path


def imported(path, *files, trained=False):
    with Project(path, create=True) as project:
        if files:
            project.apply(plan_import(project, files).edit)
        if trained:
            runs.train(project)
            runs.predict(project)
    return path


def study(folder, labels=(), names=("one", "two"), scheme=SCHEME):
    """A project of one-minute sensor recordings. `labels` are rows of a segments table."""
    (folder / "scheme.toml").write_text(scheme, "utf-8")
    files = [write_sensor(folder / f"{name}.csv", seed=seed) for seed, name in enumerate(names)]
    files += [folder / "scheme.toml"] * bool(scheme)
    files += [write_segments(folder / "labels.csv", labels)] if labels else []
    return imported(folder / "study.kinegraph", *files)
