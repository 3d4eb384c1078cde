"""Synthetic projects whose right answers are known, for the tests of review, evaluation and results."""

import numpy as np
from studies import imported, study, true_postures, write_segments

from kinegraph.core.project.prediction import SEGMENT, Prediction

NAMES = ("one", "two", "three", "four")


def postures(folder, labelled=3, more=()):
    """Four recordings of standing and sitting, the first few of them labelled."""
    return study(folder, [*(row for name in NAMES[:labelled] for row in true_postures(name)), *more], NAMES)


def signed(folder, labels, seconds=12, seed=0, twins=False):
    """A recording for each label, which it has throughout. Each has a signature that says nothing of the label.

    With `twins`, each pair of recordings shares one signature.
    """
    rng, time, files = np.random.default_rng(seed), np.arange(seconds * 10) / 10, []
    for index in range(len(labels)):
        if not (twins and index % 2):
            signature = rng.normal(0, 1, 6)
        files.append(folder / f"r{index}.csv")
        values = np.c_[time, signature + rng.normal(0, 0.05, (len(time), 6))]
        np.savetxt(files[-1], values, "%.3f", ",", header="time,a,b,c,d,e,f", comments="")
    rows = [(f"r{index}", "kind", 0, seconds, label) for index, label in enumerate(labels)]
    return imported(folder / "signed.kinegraph", *files, write_segments(folder / "labels.csv", rows))


def write_street(path, scenes, labelled=True, seed=0):
    """In each scene two pairs stand far apart, and all either wait or walk."""
    rng, rows = np.random.default_rng(seed), []
    for index, scene in enumerate(scenes):
        action, left = ("waiting", "walking")[index % 2], rng.uniform(0, 100)
        for frame in range(0, 120, 10):
            for person, x in enumerate((0, 45, 500, 545), 1):
                x += left + 3 * frame * (index % 2) + rng.normal()
                said = (action, (person + 1) // 2, action) if labelled else ("", "", "")
                rows.append((scene, frame, person, round(x, 1), 200, 40, 100, *said))
    return write_segments(path, rows, "scene,frame,person,x,y,width,height,action,group,activity")


def street(folder, scenes=6):
    labelled = write_street(folder / "people.csv", [f"s{index}" for index in range(scenes)])
    return imported(
        folder / "street.kinegraph", labelled, write_street(folder / "new.csv", ["new"], False, 1)
    )


def named(project, name):
    return project.load(next(one.id for one in project.recordings() if one.name == name))


def label_id(scheme, title):
    return next(label for label in scheme.labels if scheme.title(label) == title)


def saying(scheme, data, rows):
    """A prediction for a recording's one person, from rows of `tier:label`, start, end and confidence."""
    (person,) = data.people
    labels = [(scheme.labels[label_id(scheme, title)], rest) for title, *rest in rows]
    return Prediction(np.array([(person, one.tier, one.id, *rest) for one, rest in labels], SEGMENT))


def lanes(scheme, data):
    """Every segment as `tier:label`, start, end and source."""
    return sorted(
        (scheme.title(s.label), round(s.start, 3), round(s.end, 3), s.source) for s in data.segments
    )
