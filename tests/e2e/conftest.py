import gc
import threading

import pytest
from driver import Driver
from PySide6.QtCore import QSettings
from studies import study, true_postures

from kinegraph.app import log
from kinegraph.app.frame import theme


@pytest.fixture(autouse=True)
def application(qapp, qtbot, own_home):
    """Fresh settings. Afterwards no job may be left running, and nothing may have been logged."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(own_home / "config"))
    if theme.colours() is not theme.LIGHT or not qapp.styleSheet():
        theme.apply(dark=False)
    gc.disable()  # as in the application: widgets may be freed on this thread only
    yield qapp
    gc.enable()
    gc.collect(1)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("kinegraph")]
    assert not log.path().exists(), log.path().read_text()


@pytest.fixture
def open_window(application):
    """Opens a project in a window, and gives its `Driver`."""
    drivers = []

    def opened(path):
        drivers.append(Driver(path))
        return drivers[-1]

    yield opened
    for driver in drivers:
        driver.close()


@pytest.fixture
def blank(open_window, tmp_path):
    """Two sensor recordings and a scheme, with no labels."""
    return open_window(study(tmp_path))


@pytest.fixture
def labelled(open_window, tmp_path):
    """The first recording is labelled standing, sitting, standing, for ten seconds each."""
    return open_window(study(tmp_path, true_postures("one", 30)))
