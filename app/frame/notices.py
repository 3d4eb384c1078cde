"""Messages that stay above the stage until they are dismissed, and never block the work."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from kinegraph.app import log
from kinegraph.app.frame.widgets import button, column, label, row
from kinegraph.core.errors import KinegraphError

Offer = tuple[str, Callable[[], object]]
"""A button's text, and what it does."""
MOST = 3


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._column = column(spacing=0)
        self.setLayout(self._column)
        self._shown: dict[str, QFrame] = {}
        self.remedies: dict[type[BaseException], Offer] = {}
        """For a kind of failure, the button that goes with it."""
        self.hide()

    @property
    def texts(self) -> list[str]:
        return [text.text() for frame in self._shown.values() for text in frame.findChildren(QLabel)]

    def showing(self, topic: str) -> bool:
        return topic in self._shown

    def tell(self, text: str, offer: Offer | None = None, topic: str = "", role: str = "notice") -> None:
        """Show a message in place of any other on its topic."""
        topic = topic or text
        if topic in self._shown and text in self.texts:
            return
        self.dismiss(topic)
        if len(self._shown) == MOST:
            self.dismiss(next(iter(self._shown)))
        words = label(text, wrap=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        line = row(words, margin=6)
        line.setStretch(0, 1)

        def take(act: Callable[[], object]) -> None:
            self.dismiss(topic)
            act()

        if offer:
            line.addWidget(button(offer[0], lambda: take(offer[1]), primary=True))
        line.addWidget(button("Close", lambda: self.dismiss(topic)))
        frame = self._shown[topic] = QFrame()
        frame.setProperty("role", role)
        frame.setLayout(line)
        self._column.addWidget(frame)
        self.show()

    def fail(self, error: BaseException) -> None:
        """Show a failure until the next one, or until an edit succeeds."""
        text = str(error) if isinstance(error, KinegraphError) else log.unexpected(error)
        self.tell(text, self.remedies.get(type(error)), "failure", "failure")

    def dismiss(self, topic: str) -> None:
        if frame := self._shown.pop(topic, None):
            frame.hide()
            frame.deleteLater()
            self.setVisible(bool(self._shown))
