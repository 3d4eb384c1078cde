"""Drives a real window with real mouse and key events, as a user would."""

import time

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit

from kinegraph.app.frame.dialogs import Form
from kinegraph.app.recordings.panel import RecordingsPanel
from kinegraph.app.timeline import lane_row
from kinegraph.app.timeline.panel import Timeline
from kinegraph.app.window import Window
from kinegraph.core.project.lane import LaneKey

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def wait_until(condition, seconds=60):
    """Run the event loop. Unlike `QTest.qWait`, this lets other Python threads work meanwhile."""
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if condition():
            return
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.003)


def click(widget, point=None, modifiers=PLAIN, button=LEFT):
    QTest.mouseClick(widget, button, modifiers, point or widget.rect().center())
    QApplication.processEvents()


def drag(widget, start, end, modifiers=PLAIN, button=LEFT, release=True):
    QTest.mousePress(widget, button, modifiers, start)
    for share in (0.3, 0.7, 1):
        where = QPointF(start + (end - start) * share)
        move = QMouseEvent(
            QEvent.Type.MouseMove,
            where,
            widget.mapToGlobal(where),
            Qt.MouseButton.NoButton,
            button,
            modifiers,
        )
        QApplication.sendEvent(widget, move)
    if release:
        QTest.mouseRelease(widget, button, modifiers, end)
    QApplication.processEvents()


def wheel(widget, point, notches, modifiers=PLAIN):
    where, turn = QPointF(point), QPoint(0, 120 * notches)
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        where, widget.mapToGlobal(where), QPoint(), turn, Qt.MouseButton.NoButton, modifiers, phase, False
    )
    QApplication.sendEvent(widget, event)


def press_button(parent, text):
    """Click the one visible button that says `text`."""
    (found,) = [one for one in parent.findChildren(QAbstractButton) if one.text() == text and one.isVisible()]
    click(found)


def choose(box, text):
    """Open a combo box and pick an entry."""
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    assert box.currentText() == text


def shown(parent, kind):
    """The dialog of a kind that is open."""
    wait_until(lambda: any(one.isVisible() for one in parent.findChildren(kind)), 10)
    return [one for one in parent.findChildren(kind) if one.isVisible()][-1]


def type_into(field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)


def fill_form(parent, **typed):
    """Type into the open form's fields, by their names or else in their order, and press its OK."""
    form = shown(parent, Form)
    for field, (name, text) in zip(form.findChildren(QLineEdit), typed.items(), strict=False):
        type_into(form.fields.get(name.capitalize(), field), text)
    click(form.ok)
    return form


def choose_file(parent, path):
    dialog = shown(parent, QFileDialog)
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))
    QTest.keyClick(field, Qt.Key.Key_Return)
    QApplication.processEvents()


class Driver:
    def __init__(self, path):
        self.window = window = Window(path)
        self.document, self.place = window.document, window.place
        self.timeline = window.part(Timeline)
        self.canvas, self.scale = self.timeline.canvas, self.timeline.scale
        window.resize(1280, 720)
        window.show()
        self.focus()
        self.settle()

    def focus(self):
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow, 10)

    def close(self):
        if self.window is not None:
            threads = [job.thread for job in self.window.jobs.running]
            self.window.close()
            for thread in threads:
                thread.join()
            self.window.deleteLater()
            self.window = None
            wait_until(lambda: True)

    def settle(self):
        """Wait for every job."""
        wait_until(lambda: not self.window.jobs.running, 600)
        QApplication.processEvents()

    def keys(self, *keys):
        """Press and release keys such as `Ctrl+Z` and `1`."""
        for key in keys:
            self.key_down(key)
            self.key_up(key)

    def key_down(self, key):
        self._key(QTest.keyPress, key)

    def key_up(self, key):
        self._key(QTest.keyRelease, key)

    def _key(self, send, key):
        combination = QKeySequence(key)[0]
        send(self.window.windowHandle(), combination.key(), combination.keyboardModifiers())
        QApplication.processEvents()

    def command(self, name):
        """Click a command in its menu."""
        commands = self.window.commands
        menu = commands.menus[commands.table[name].menu]
        menu.popup(self.window.mapToGlobal(QPoint(50, 20)))
        click(menu, menu.actionGeometry(commands[name]).center())
        menu.close()

    def pick(self, point, *titles):
        """Right-click the timeline, follow a path through its menu, and give the titles that the menu had."""
        click(self.canvas, point, button=Qt.MouseButton.RightButton)
        menu = top = QApplication.activePopupWidget()
        offered = [action.text() for action in menu.actions()]
        for title in titles:
            (action,) = [one for one in menu.actions() if one.text() == title]
            click(menu, menu.actionGeometry(action).center())
            wait_until(lambda menu=menu: QApplication.activePopupWidget() is not menu, 10)
            menu = QApplication.activePopupWidget()
        if not titles:
            top.close()
        return offered

    def press(self, text):
        press_button(self.window, text)

    def open(self, name):
        """Click a recording in the list."""
        panel = self.window.part(RecordingsPanel)
        index = panel.listing.index([one.name for one in panel.listing.shown].index(name))
        panel.view.scrollTo(index)
        click(panel.view.viewport(), panel.view.visualRect(index).center())
        self.settle()

    def train(self):
        self.press("Train")
        self.settle()

    def key_of(self, tier, person=None, rater=""):
        found, people = self.document.scheme.tier_named(tier), self.document.data.people.values()
        whom = 0 if found.owner == "scene" else next(one.id for one in people if person in (None, one.name))
        return LaneKey(whom, found.id, rater)

    def row(self, tier, person=None, rater=""):
        return next(row for row in self.canvas.lanes if row.key == self.key_of(tier, person, rater))

    def point(self, tier, time, predicted=False, person=None):
        """Where a time is in a tier's lane."""
        depth = lane_row.OWN + lane_row.STRIP + 8 if predicted else 10
        return QPoint(round(self.scale.x(time)), self.row(tier, person).top + depth)

    def click_lane(self, tier, time, modifiers=PLAIN, **where):
        click(self.canvas, self.point(tier, time, **where), modifiers)

    def drag_lane(self, tier, start, end, **how):
        drag(self.canvas, self.point(tier, start), self.point(tier, end), **how)

    def segments(self, tier, person=None, rater="", digits=2):
        """A lane as (label, start, end)."""
        labels, lane = self.document.scheme.labels, self.document.data.lane(self.key_of(tier, person, rater))
        return [(labels[s.label].name, round(s.start, digits), round(s.end, digits)) for s in lane.segments]

    @property
    def status(self):
        return self.window.statusBar().currentMessage()

    @property
    def notices(self):
        toast = self.window.toast
        return " ".join([*self.window.notices.texts, *[toast.text()] * toast.isVisible()])
