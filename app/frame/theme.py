"""The light and dark themes. Whatever paints itself reads `colours()` when it paints."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from kinegraph.app.frame import settings


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    well: str
    """The ground of lanes and of the stage."""
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    tint: str
    """A wash of the accent, behind what is selected."""
    alert: str
    alert_tint: str


LIGHT = Colours(
    "#f3f5f7",
    "#ffffff",
    "#eef1f4",
    "#d8dee4",
    "#1c2730",
    "#5f6c79",
    "#12806d",
    "#ffffff",
    "#dcf1ed",
    "#c8372d",
    "#fdeae8",
)
DARK = Colours(
    "#151a20",
    "#1d242c",
    "#27303a",
    "#35404c",
    "#e5eaef",
    "#98a5b3",
    "#35c2a9",
    "#08211c",
    "#1e423f",
    "#ff8074",
    "#472725",
)
_current = LIGHT


def colours() -> Colours:
    return _current


def colour(name: str, alpha: float = 1.0) -> QColor:
    """A colour from its `#rrggbb` form."""
    made = QColor(name)
    made.setAlphaF(alpha)
    return made


def ink_on(ground: str) -> QColor:
    """Near-black or white, whichever reads better on a colour."""
    red, green, blue = (int(ground[i : i + 2], 16) / 255 for i in (1, 3, 5))
    return QColor(
        "#10181f" if 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2 > 0.2 else "#ffffff"
    )


def icon(name: str, shade: str = "") -> QIcon:
    """An icon of the Material Design set, such as `play`."""
    made: QIcon = qtawesome.icon(
        f"mdi6.{name}", color=shade or _current.text, color_disabled=colour(_current.muted, 0.45)
    )
    return made


def apply(dark: bool | None = None) -> None:
    """Dress the application. With no choice given or remembered, follow the system."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if dark is None:
        dark = settings.get("dark", app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    else:
        settings.put("dark", dark)
    _current = c = DARK if dark else LIGHT
    palette = QPalette(QColor(c.panel), QColor(c.window))
    role = QPalette.ColorRole
    for shade, roles in [
        (c.panel, [role.Base, role.Button, role.ToolTipBase]),
        (c.well, [role.AlternateBase]),
        (c.text, [role.WindowText, role.Text, role.ButtonText, role.ToolTipText]),
        (c.muted, [role.PlaceholderText]),
        (c.accent, [role.Highlight, role.Link, role.Accent]),
        (c.on_accent, [role.HighlightedText]),
    ]:
        for one in roles:
            palette.setColor(one, QColor(shade))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, colour(c.muted, 0.6))
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(
        Template(files("kinegraph.resources").joinpath("theme.qss").read_text("utf-8")).substitute(asdict(c))
    )
