"""Says why a command was refused. It floats, so that nothing moves under the pointer, and it goes by itself."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

WIDEST = 560


class Toast(QLabel):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over, textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=10)
        self._over = over
        self.setProperty("role", "toast")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str) -> None:
        self.setText(text)
        width = min(self.fontMetrics().horizontalAdvance(text) + 32, WIDEST, self._over.width())
        self.setGeometry((self._over.width() - width) // 2, 72, width, self.heightForWidth(width))
        self.show()
        self.raise_()
        self._timer.start(3000 + 60 * len(text))
