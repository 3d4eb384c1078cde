import pytest
from studies import study, true_postures

from kinegraph.core.project.store import Project
from kinegraph.core.training import runs


@pytest.fixture
def trained(open_window, tmp_path):
    """Three recordings are labelled and the fourth is not. In `three`, 30 to 40 s is wrongly labelled standing."""
    names = ("one", "two", "three", "unseen")
    rows = [row for name in names[:3] for row in true_postures(name)]
    rows[rows.index(("three", "posture", 30, 40, "sitting"))] = ("three", "posture", 30, 40, "standing")
    path = study(tmp_path, rows, names)
    with Project(path) as project:
        runs.train(project)
        runs.predict(project)
    return open_window(path)
