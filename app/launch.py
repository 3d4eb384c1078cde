"""Starts the application, and keeps its windows."""

import gc
import os
import signal
import sys
import threading
from importlib.resources import files
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from kinegraph.app.files.projects import offer_backup, remember
from kinegraph.app.frame import theme
from kinegraph.app.training import kernels
from kinegraph.app.welcome import Welcome
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.database import Damaged


class Shell(QObject):
    """One window for each open project, or else the welcome page."""

    uncaught = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.windows: list[Window] = []
        self.welcome: Welcome | None = None
        self.uncaught.connect(self._fail, Qt.ConnectionType.QueuedConnection)

    def open(self, path: Path | None) -> None:
        if path is None:
            self._front(self._welcome())
            return
        window = next((window for window in self.windows if window.document.path == path.resolve()), None)
        try:
            self._front(window or self._make_window(path))
        except KinegraphError as error:
            host = self._host()
            if isinstance(error, Damaged):
                offer_backup(host.notices, path, error, self.open)
            else:
                host.notices.fail(error)
            return
        if self.welcome:
            self.welcome.close()
            self.welcome.deleteLater()
            self.welcome = None

    def _make_window(self, path: Path) -> Window:
        window = Window(path)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.wanted.connect(self.open)
        window.closing.connect(lambda: self.windows.remove(window))
        self.windows.append(window)
        remember(window.document.path)
        return window

    def _welcome(self) -> Welcome:
        if self.welcome is None:
            self.welcome = Welcome()
            self.welcome.wanted.connect(self.open)
        return self.welcome

    @staticmethod
    def _front(window: Window | Welcome) -> None:
        window.show()
        window.raise_()
        window.activateWindow()

    def _host(self) -> Window | Welcome:
        """The window in which to tell the user something."""
        shown: list[Window | Welcome] = [*self.windows]
        if not shown or (self.welcome and self.welcome.isVisible()):
            shown.append(self._welcome())
        host = next((one for one in shown if one.isActiveWindow()), shown[-1])
        host.show()
        return host

    def _fail(self, error: BaseException) -> None:
        self._host().notices.fail(error)

    def catch_everything(self) -> None:
        """Any uncaught error becomes a message and a log entry, and the window lives on."""
        sys.excepthook = lambda kind, error, trace: self.uncaught.emit(error)
        threading.excepthook = lambda failure: self.uncaught.emit(failure.exc_value)


def start(path: Path | None) -> tuple[QApplication, Shell]:
    """Make the application and show its first window."""
    app = QApplication(["Kinegraph"])
    app.setWindowIcon(QIcon(str(files("kinegraph.resources") / "icon.svg")))
    theme.apply()
    sys.setswitchinterval(0.0005)  # a job that runs Python code must hand back the interpreter promptly
    shell = Shell()
    shell.setProperty("collector", GarbageCollector())  # widgets may be freed on this thread only
    shell.catch_everything()
    shell.open(path)
    gc.freeze()
    kernels.prepare(delay=0.3)
    return app, shell


def run(path: Path | None) -> None:
    app, _shell = start(path)
    signal.signal(signal.SIGINT, lambda *_: app.closeAllWindows())
    status = app.exec()
    kernels.stop()
    os._exit(status)  # every edit is on disk, and a cancelled job may be deep in a computation
