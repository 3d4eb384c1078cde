"""What the scene's views share: the frame as it should be shown, the selected edge, and the edits that both make."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from kinegraph.app.labels.labeller import Labeller
from kinegraph.app.scene.inference import Inference
from kinegraph.app.window import Window
from kinegraph.core.editing import links, people
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.records import NOBODY
from kinegraph.core.scene.graph import Pair, Stretch
from kinegraph.core.scene.moment import Moment, Moments


class Scene(QObject):
    changed = Signal()
    """Anything that the views show, but for the playhead."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document, self._place = window, window.document, window.place
        self._moments: Moments | None = None
        self._shown: dict[int, Moment] = {}
        self.pair: Pair | None = None
        """The selected edge. No one is selected while there is one."""
        self._people: list[int] = []
        self.clicked: QWidget | None = None
        """The view that was last used."""
        self.stretches: list[Stretch] = []
        """The groups over time, which are worked out in the background."""
        self.inference = Inference(window)
        document = window.document
        for signal in (document.data_changed, document.scheme_changed, document.prediction_changed):
            signal.connect(self._forget)
        self.inference.changed.connect(self._show_again)
        window.place.selected.connect(self._follow_selection)
        window.commands.claim("deselect", self._let_go)

    @property
    def moments(self) -> Moments:
        if self._moments is None:
            document = self._document
            self._moments = Moments(document.scheme, document.data, document.prediction, self.stretches)
        return self._moments

    def at(self, frame: int) -> Moment:
        if frame not in self._shown:
            time = self._document.data.time_of(frame)
            moment = self.moments.at(frame, self.inference.guess(time, self.moments.predicted(time)))
            self._shown = dict([*self._shown.items()][-3:]) | {frame: moment}
        return self._shown[frame]

    @property
    def now(self) -> Moment:
        return self.at(self._place.frame)

    def set_stretches(self, stretches: list[Stretch]) -> None:
        self.stretches = stretches
        self._forget()

    def _forget(self) -> None:
        self._moments = None
        self._show_again()

    def _show_again(self) -> None:
        self._shown = {}
        self.changed.emit()

    def select(self, chosen: Iterable[int]) -> None:
        """Select people, and bring the first one's lanes into view."""
        place, scheme = self._place, self._document.scheme
        self.select_pair(None)
        if place.segments:
            place.select_segments([])
        place.select_people(chosen)
        tier = next((tier for tier in scheme.owned_by("person") if not tier.given), None)
        if tier and place.people and place.lane and not place.lane.person:
            place.select_lane(LaneKey(place.people[0], tier.id))

    def select_pair(self, pair: Pair | None) -> None:
        self._place.select_people([])
        self.pair = pair
        self.changed.emit()

    def _follow_selection(self) -> None:
        before, self._people = (self._people, self.pair), self._place.people
        if self._people or not set(self.pair or ()) <= self._document.data.people.keys():
            self.pair = None
        if before != (self._people, self.pair):
            self.changed.emit()

    def _let_go(self) -> bool:
        if self.inference.tried is not None:
            self.inference.try_activity(None)
        elif self.pair:
            self.select_pair(None)
        else:
            return False
        return True

    def link(self, chosen: Collection[int], together: bool | None) -> None:
        """Over the selected range, or else from this frame on."""
        document = self._document
        start, end = self._place.range or (document.data.time_of(self._place.frame), None)
        if not document.apply(links.link(document.scheme, document.data, chosen, together, start, end)):
            return
        if len(chosen) == 2:
            self.select_pair((min(chosen), max(chosen)))

    def face(self, chosen: Collection[int], direction: int) -> None:
        """For as long as a label's key would."""
        document, labeller = self._document, self._window.part(Labeller)
        tier = people.facing_tier(document.scheme)
        lanes = [LaneKey(person, tier.id if tier else NOBODY) for person in chosen]
        spans = [(lane.person, start, end) for lane, start, end in labeller.spans(lanes)]
        if not spans:
            raise KinegraphError("Select someone who is in view first.")
        document.apply(people.face(document.scheme, document.data, direction, spans))
