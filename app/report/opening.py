"""The commands that open the Report, which is built when it is first wanted."""

from typing import TYPE_CHECKING

from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import tool
from kinegraph.app.window import Window

if TYPE_CHECKING:
    from kinegraph.app.report.dialog import Report


class Opener:
    def __init__(self, window: Window) -> None:
        self._window = window
        self.report: Report | None = None

    def open(self, page: str = "") -> "Report":
        from kinegraph.app.report.dialog import Report

        report = self.report = self.report or Report(self._window)
        if page:
            report.tabs.setCurrentWidget(report.pages[page])
        report.show()
        report.raise_()
        report.activateWindow()
        return report


def install(window: Window) -> Opener:
    opener = Opener(window)
    window.commands.add(
        (Command("report", "Report", "Model", "Ctrl+Shift+E", "chart-box-outline"), opener.open),
        (Command("versions", "Versions…", "Model"), lambda: opener.open("Versions")),
        (
            Command("import_model", "Import a model…", "Model"),
            lambda: opener.open("Versions").versions.ask_import(),
        ),
    )
    window.toolbar.addWidget(tool(window.commands["report"], text=True))
    return opener
