"""The forms that let the user say how files are to be imported."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from kinegraph.app.frame import dialogs, theme
from kinegraph.app.frame.widgets import label
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.options import NO_CLOCK, TIME_UNITS, ImportOptions
from kinegraph.core.formats.preview import Preview, preview
from kinegraph.core.project.records import DEFAULT_RATE

Start = Callable[[ImportOptions], object]
SHOWN_COLUMNS = 60


def _as_found(found: str | None) -> str:
    return f"{found} (as found)" if found else "none found"


class _RateField(QDoubleSpinBox):
    def __init__(self) -> None:
        super().__init__(decimals=3, minimum=0.001, maximum=1e6, suffix=" a second", value=DEFAULT_RATE)

    def textFromValue(self, value: float) -> str:
        return super().textFromValue(value).rstrip("0").rstrip(self.locale().decimalPoint())


def ask_rate(window: Window, options: ImportOptions, start: Start) -> None:
    """For files that have no clock. They are read again."""
    rate = _RateField()
    rate.setValue(1 / window.document.data.step)
    why = "It is for files with no clock of their own. What you have labelled stays on its frames."
    fields: dict[str, QWidget] = {"Frames": rate, "_why": label(why, "muted", wrap=True)}
    dialogs.Form(window, "Set the rate", fields, lambda: start(replace(options, rate=rate.value())))
    rate.selectAll()


class TableForm:
    """Shows how a channel table will be read. Only what the user changes overrides what each file says."""

    def __init__(
        self, window: Window, paths: list[Path], options: ImportOptions, first: Preview, start: Start
    ) -> None:
        self._path, self._given, self._start, self._found = paths[0], options, start, first
        self.column, self.unit, self.labels = QComboBox(), QComboBox(), QComboBox()
        self.column.addItems(
            [_as_found(first.time_column), "none: rows come at a steady rate", *first.columns]
        )
        self.unit.addItems([_as_found(first.time_column and first.time_unit), *TIME_UNITS, "frames"])
        self.labels.addItems([_as_found(", ".join(first.label_columns)), *first.columns])
        self.rate = _RateField()
        self.outcome = label(wrap=True)
        self.table = QTableWidget(len(first.rows), min(len(first.columns), SHOWN_COLUMNS))
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setHorizontalHeaderLabels(first.columns)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.setMinimumSize(620, 190)
        for box in (self.column, self.unit, self.labels):
            box.currentIndexChanged.connect(lambda: self._read_again())
        self.rate.valueChanged.connect(lambda: self._read_again())
        fields: dict[str, QWidget] = {"_table": self.table, "Time column": self.column, "Its unit": self.unit}
        fields |= {"Rate": self.rate, "Label column": self.labels, "_outcome": self.outcome}
        title = f"Import {self._path.name}" + (f" and {len(paths) - 1} more" if paths[1:] else "")
        self.form = dialogs.Form(window, title, fields, self._accept, "Import")
        self._show()

    def _options(self) -> ImportOptions:
        column, labels = self.column.currentIndex(), self.labels.currentIndex()
        return replace(
            self._given,
            time_column=[None, NO_CLOCK][column] if column < 2 else self.column.currentText(),
            time_unit=self.unit.currentText() if self.unit.currentIndex() else None,
            rate=self.rate.value() if self.rate.value() != DEFAULT_RATE else None,
            label_columns=(self.labels.currentText(),) if labels else (),
        )

    def _read_again(self) -> None:
        self._found = preview(self._path, self._options()) or self._found
        self._show()

    def _show(self) -> None:
        found = self._found
        self.form.rows.setRowVisible(self.rate, found.time_column is None or found.time_unit == "frames")
        clock = (
            f"Time is in “{found.time_column}” ({found.time_unit})"
            if found.time_column
            else "There is no clock"
        )
        labels = f" Labels are in {', '.join(found.label_columns)}." if found.label_columns else ""
        self.outcome.setText(found.problem or f"{clock}: {found.rate:.4g} rows a second.{labels}")
        for r, cells in enumerate(found.rows):
            for c, (name, cell) in enumerate(zip(found.columns[:SHOWN_COLUMNS], cells, strict=False)):
                item = QTableWidgetItem(cell)
                if name == found.time_column:
                    item.setBackground(QColor(theme.colours().tint))
                self.table.setItem(r, c, item)

    def _accept(self) -> None:
        if self._found.problem:
            raise KinegraphError("The table cannot be read like this. Choose its time column, or none.")
        self._start(self._options())


def ask_options(window: Window, options: ImportOptions, start: Start) -> None:
    """Offered when an import is refused: the choices that the command line has flags for."""
    names = [one.name for one in window.document.recordings]
    recording = QComboBox()
    rater = QLineEdit(options.rater, placeholderText="Name them, to keep theirs beside yours")
    recording.addItems(["the one that each file names", *names])
    recording.setCurrentIndex(names.index(options.recording) + 1 if options.recording in names else 0)
    overwrite = QCheckBox("Overwrite my labels where they overlap")
    bare = QCheckBox("Make a recording for labels whose media I do not have")

    def again() -> None:
        chosen = recording.currentText() if recording.currentIndex() else None
        changed = replace(options, recording=chosen, rater=rater.text().strip())
        start(replace(changed, replace=overwrite.isChecked(), without_media=bare.isChecked()))

    fields: dict[str, QWidget] = {
        "Recording": recording,
        "Another rater": rater,
        "_replace": overwrite,
        "_bare": bare,
    }
    dialogs.Form(window, "Import", fields, again, "Import")
