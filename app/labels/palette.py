"""The labels as buttons with their keys, tier by tier."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QScrollArea, QSizePolicy, QWidget

from kinegraph.app.frame import settings, theme
from kinegraph.app.frame.painting import draw_text
from kinegraph.app.frame.widgets import Panel, button, column, hint, label, row, tip, tool
from kinegraph.app.labels import scheme_forms
from kinegraph.app.labels.labeller import Labeller
from kinegraph.app.window import Window
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import NOBODY, Label, Tier

SHARE = "layout/labels"


class Chip(QAbstractButton):
    """A label's key on its colour, then its name. It is checked while the label holds at the playhead."""

    def __init__(self, shown: Label) -> None:
        super().__init__()
        self.label, self.holds = shown, False
        self.setAccessibleName(shown.name)
        self.setToolTip(tip(shown.name + (f" (key {shown.key.upper()})" if shown.key else "")))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(80, self.fontMetrics().height() + 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        shade = self.label.colour
        rect = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        cap = QRectF(3, 3, self.height() - 6, self.height() - 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(shade), 1) if self.holds else Qt.PenStyle.NoPen)
            painter.setBrush(
                theme.colour(shade, 0.3 if self.holds or self.isDown() else 0.15 * self.underMouse())
            )
            painter.drawRoundedRect(rect, 5, 5)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(shade))
            painter.drawRoundedRect(cap, 3, 3)
            painter.setPen(theme.ink_on(shade))
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self.label.key.upper())
            draw_text(painter, rect.adjusted(cap.right() + 5, 0, -2, 0), self.label.name, colours.text)


class Palette(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        self.chips: list[Chip] = []
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        head = row(
            label("Labels", "heading"),
            None,
            tool(window.commands["point"]),
            tool(window.commands["add_tier"]),
            tool(window.commands["scheme"]),
            spacing=0,
        )
        head.setContentsMargins(10, 5, 6, 0)
        self.setLayout(column(head, self._scroll, spacing=0))
        self.setMinimumWidth(220)
        window.document.scheme_changed.connect(self._fill)
        window.right.splitterMoved.connect(lambda: settings.put(SHARE, self.height() / window.right.height()))
        for signal in (window.document.data_changed, window.place.moved, window.place.selected):
            signal.connect(self._light)
        self._fill()

    def _fill(self) -> None:
        self.chips = []
        tiers = sorted(self._document.scheme.tiers.values(), key=lambda tier: tier.given)
        content = Panel(
            column(*map(self._section, tiers), *[] if tiers else self._beginning(), None, margin=8, spacing=6)
        )
        if old := self._scroll.takeWidget():
            old.deleteLater()
        self._scroll.setWidget(content)
        QTimer.singleShot(0, self, self._share_height)
        self._light()

    def _share_height(self) -> None:
        """Take the height that the labels need, within reason, until the user drags the divider."""
        total, content = self._window.right.height(), self._scroll.widget()
        needed = self._scroll.y() + (content.sizeHint().height() if content else 0)
        height = round(total * settings.get(SHARE, min(max(needed / total, 0.35), 0.68)))
        self._window.right.setSizes([height, total - height - 1])

    def _beginning(self) -> list[QWidget]:
        starters = button("Use a starter scheme", lambda: None)
        starters.setMenu(scheme_forms.starter_menu(self._window, starters))
        return [
            hint(
                "A tier is a set of labels of which one holds at a time, such as posture: standing, sitting, lying."
            ),
            button("Add a tier…", self._window.commands["add_tier"].trigger, primary=True),
            starters,
        ]

    def _section(self, tier: Tier) -> QGridLayout:
        scheme, labeller = self._document.scheme, self._window.part(Labeller)
        kind = f"when {scheme.labels[tier.parent].name}" if tier.parent else "given" if tier.given else ""
        title = label(" · ".join(filter(None, [tier.name, "scene" * (tier.owner == "scene"), kind])), "muted")
        title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        title.setIndent(3)
        grid, labels = QGridLayout(), scheme.labels_of(tier.id)
        grid.setSpacing(1)
        grid.addWidget(title, 0, 0, 1, 2)
        across = 2 if all(self.fontMetrics().horizontalAdvance(one.name) < 104 for one in labels) else 1
        for i, one in enumerate(labels):
            chip = Chip(one)
            chip.pressed.connect(partial(labeller.press, one))
            chip.released.connect(partial(labeller.release, one))
            grid.addWidget(chip, 1 + i // across, i % across, 1, 3 - across)
            self.chips.append(chip)
        if not labels:
            grid.addWidget(
                button("Add labels…", lambda: scheme_forms.ask_labels(self._window, self, tier)), 1, 0, 1, 2
            )
        return grid

    def _light(self) -> None:
        document, place = self._document, self._window.place
        person = place.people[0] if len(place.people) == 1 else NOBODY
        lanes = (
            LaneKey(NOBODY if t.owner == "scene" else person, t.id) for t in document.scheme.tiers.values()
        )
        held = {
            key.tier: segment.label for key in lanes if (segment := document.data.lane(key).at(place.time))
        }
        held |= {segment.tier: segment.label for segment in self._window.part(Labeller).pending()}
        for chip in self.chips:
            if chip.holds != (held.get(chip.label.tier) == chip.label.id):
                chip.holds = not chip.holds
                chip.update()


def install(window: Window) -> Palette:
    palette = Palette(window)
    window.right.insertWidget(0, palette)
    return palette
