"""A grid of the project's photos. It takes the timeline's place while a photo is open, since that has no time."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.jobs import Job
from kinegraph.app.frame.widgets import Panel, column, hint, label, row
from kinegraph.app.photos.thumbnails import CellPainter, Thumbnails
from kinegraph.app.timeline.panel import Timeline
from kinegraph.app.window import Window
from kinegraph.core.scene.photos import Filter, is_photo, photos
from kinegraph.core.wording import counted


class PhotoGrid(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        self.thumbnails = Thumbnails(window)
        self.filter = QComboBox(maxVisibleItems=20)
        self.filter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.filter.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.filter.setMinimumContentsLength(26)
        self.count = label(role="muted")
        self.view = QListView(uniformItemSizes=True, flow=QListView.Flow.LeftToRight, isWrapping=True)
        self.view.setResizeMode(QListView.ResizeMode.Adjust)
        self.view.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.view.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.view.setModel(self.thumbnails)
        self.view.setItemDelegate(CellPainter(window, self.thumbnails))
        self._empty = hint("No photo meets this filter.")
        self._empty.hide()
        layout = column(
            row(label("Photos", "heading"), self.filter, self.count, None, margin=6, spacing=10), spacing=0
        )
        layout.addWidget(self.view, stretch=1)
        layout.addWidget(self._empty, stretch=1)
        self.setLayout(layout)
        self._filters: list[Filter] = []
        self._job: Job | None = None
        self._results = window.document.project.results.state()
        self._later = QTimer(self, singleShot=True, interval=300)
        self._later.timeout.connect(self._refill)
        self.view.clicked.connect(self._open)
        self.filter.activated.connect(self._refill)
        document = window.document
        document.scheme_changed.connect(self._offer_filters)
        document.recordings_changed.connect(self._refill)
        document.opened.connect(self._mark_open)
        document.edited.connect(self._outdate)
        document.prediction_changed.connect(self._notice_results)
        window.closing.connect(self._later.stop)
        self._blind = document.blind
        self._offer_filters()
        self._refill()

    def _offer_filters(self) -> None:
        scheme = self._document.scheme
        chosen = self._filters[self.filter.currentIndex()] if self._filters else None
        labels = [one.id for tier in scheme.tiers for one in scheme.labels_of(tier)]
        titles = {Filter(): "All", Filter("unlabelled"): "Not labelled yet"}
        titles |= {} if self._blind else {Filter("disagreement"): "The model disagrees"}
        titles |= {Filter("label", one): f"Labelled {scheme.title(one)}" for one in labels}
        titles |= {
            Filter("prediction", one): f"Predicted {scheme.title(one)}" for one in labels if not self._blind
        }
        self._filters = list(titles)
        self.filter.clear()
        self.filter.addItems(list(titles.values()))
        self.filter.setCurrentIndex(self._filters.index(chosen) if chosen in titles else 0)
        if chosen and chosen not in titles:
            self._refill()

    def _notice_results(self) -> None:
        seen = self._document.project.results.state(), self._document.blind
        if seen != (self._results, self._blind):
            self._results, self._blind = seen
            self._offer_filters()
            self._outdate()

    def _outdate(self) -> None:
        self.thumbnails.outdate()
        if self.filter.currentIndex() > 0:
            self._later.start()

    def _refill(self) -> None:
        if self._job:
            self._job.cancel()
        wanted = self._filters[self.filter.currentIndex()]
        self._job = self._window.jobs.on_project(
            "Filtering photos", lambda project, progress: photos(project, wanted, progress), self._show
        )

    def _show(self, found: set[int]) -> None:
        top = self.view.verticalScrollBar().value()
        self.thumbnails.show_only([one for one in self._document.recordings if one.id in found])
        self.count.setText(counted(len(found), "photo"))
        self.view.setVisible(bool(found))
        self._empty.setVisible(not found)
        self.view.verticalScrollBar().setValue(top)
        self._mark_open()

    def _open(self, index: QModelIndex) -> None:
        self._document.open(self.thumbnails.shown[index.row()].id)

    def _mark_open(self) -> None:
        shown = self.thumbnails.shown
        if (
            at := next((i for i, one in enumerate(shown) if one.id == self._document.data.id), None)
        ) is not None:
            self.view.scrollTo(self.thumbnails.index(at))
        self.view.viewport().update()

    def step(self, by: int) -> None:
        """To the next photo of the grid, even if labelling has just taken the open one out of it."""
        shown = {one.id for one in self.thumbnails.shown}
        ids = [one.id for one in self._document.recordings][::by]
        if found := next((one for one in ids[ids.index(self._document.data.id) + 1 :] if one in shown), None):
            self._document.open(found)


class GridSwitch:
    """Makes the grid when a photo first opens."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.grid: PhotoGrid | None = None
        self._timeline: QWidget = window.part(Timeline)
        window.commands.add(
            (Command("grid", "Show photos as a grid", "View", checkable=True), lambda _: self._arrange())
        )
        window.commands["grid"].setChecked(True)
        window.document.opened.connect(self._arrange)
        window.document.recordings_changed.connect(self._arrange)
        for name, by in (("frame_back", -1), ("frame_on", 1)):
            window.commands.claim(name, partial(self._step, by))

    def _arrange(self) -> None:
        window, document = self._window, self._window.document
        wanted = (
            window.commands["grid"].isChecked() and is_photo(document.data) and len(document.recordings) > 1
        )
        if wanted and self.grid is None:
            self.grid = PhotoGrid(window)
        coming = self.grid if wanted and self.grid else self._timeline
        if window.centre.indexOf(coming) < 0 and (going := window.centre.replaceWidget(1, coming)):
            going.setParent(window)
            going.hide()
            coming.show()

    def _step(self, by: int) -> bool:
        if self.grid is None or not self.grid.isVisible():
            return False
        self.grid.step(by)
        return True


def install(window: Window) -> GridSwitch:
    return GridSwitch(window)
