"""Shows, side by side, whichever views have something to show of the open recording."""

from collections.abc import Callable

from PySide6.QtWidgets import QSplitter, QWidget

from kinegraph.app.state.document import Document
from kinegraph.app.state.signals import Signals


class Stage(QSplitter):
    def __init__(self, document: Document, signals: Signals) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._views: list[tuple[QWidget, Callable[[], bool], int]] = []
        self._document, self._signals = document, signals
        self.setMinimumHeight(160)
        document.data_changed.connect(self.arrange)
        signals.changed.connect(self.arrange)
        self.hide()

    def add_view(self, view: QWidget, wanted: Callable[[], bool], share: int = 1) -> None:
        """Add a view that shows while `wanted`, with a share of the width."""
        self._views.append((view, wanted, share))
        self.addWidget(view)
        view.hide()

    def arrange(self) -> None:
        if self._document.data.wearers and not self._signals.channels and not self._document.data.pictures:
            return  # the channels are on their way: changing twice would flicker
        shares = [share * wanted() for _, wanted, share in self._views]
        if [bool(share) for share in shares] != [not view.isHidden() for view, _, _ in self._views]:
            for (view, _, _), share in zip(self._views, shares, strict=True):
                view.setVisible(bool(share))
            self.setSizes([1000 * share for share in shares])
        self.setVisible(any(shares))
