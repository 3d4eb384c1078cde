"""Small makers of widgets. Users' text goes through these, so that Qt never takes it for markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

Item = QWidget | QLayout | None
"""In a row or column, `None` is space that stretches."""
SLACK = 4
"""Pixels that a click may wander before it is a drag."""
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
L = TypeVar("L", bound=QBoxLayout)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text. The roles are `muted`, `alert`, `heading` and `title`."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def hint(text: str = "") -> QLabel:
    """What an empty panel says."""
    made = label(text, "muted", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setMargin(12)
    return made


def tip(text: str) -> str:
    """Plain text as a tooltip."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """Plain text for a button, tab or menu, where `&` would mark a key."""
    return text.replace("&", "&&")


def button(text: str, pressed: Callable[[], object], primary: bool = False) -> QPushButton:
    made = QPushButton(literal(text), autoDefault=False)
    made.setProperty("primary", primary)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: pressed())
    return made


def tool(action: QAction, text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def swatch(colour: str) -> QIcon:
    pixels = QPixmap(28, 28)
    pixels.fill(QColor(colour))
    return QIcon(pixels)


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def _filled(layout: L, items: tuple[Item, ...], margin: int, spacing: int) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def outline(columns: int, last_width: int) -> QTreeWidget:
    """A tree that is always open, and whose first column takes the spare width."""
    tree = QTreeWidget(columnCount=columns)
    tree.setRootIsDecorated(False)
    tree.setItemsExpandable(False)
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    tree.setColumnWidth(columns - 1, last_width)
    return tree


def branch(tree: QTreeWidget, text: str) -> QTreeWidgetItem:
    """A heading in an `outline`."""
    item = QTreeWidgetItem(tree, [text])
    font = item.font(0)
    font.setBold(True)
    item.setFont(0, font)
    item.setExpanded(True)
    return item


class Panel(QFrame):
    """A widget on the panel colour."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        if layout is not None:
            self.setLayout(layout)


def clock(seconds: float, digits: int = 2) -> str:
    """A time as `m:ss.ff`, or `h:mm:ss.ff` from an hour on."""
    minutes, rest = divmod(round(abs(seconds), digits), 60)
    hours, minutes = divmod(int(minutes), 60)
    head = f"{hours}:{minutes:02d}" if hours else str(minutes)
    return f"{'−' * (seconds < -1e-9)}{head}:{rest:0{2 + digits + bool(digits)}.{digits}f}"
