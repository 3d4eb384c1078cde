"""The Review tab: what is being asked, what the model says, and the ways to answer."""

from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QScrollArea, QSizePolicy

from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import Panel, button, clock, column, label, row, tool
from kinegraph.app.review.reviewer import Reviewer
from kinegraph.app.window import Window
from kinegraph.core.project.records import NOBODY, Segment
from kinegraph.core.review.item import Item
from kinegraph.core.wording import counted


class ReviewPanel(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        self.reviewer = reviewer = Reviewer(window)
        self.queue = QComboBox()
        self.queue.addItems(["What the model doubts", "My labels that it disputes"])
        self.queue.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.queue.activated.connect(
            lambda index: window.commands.attempt(lambda: reviewer.follow(bool(index)))
        )
        self.where = label(role="heading", wrap=True)
        self.what = label(wrap=True)
        self.how = label("", "muted", True)
        for text in (self.where, self.what, self.how):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.accept = button("Accept", self._accept, primary=True)
        self.skip = button("Skip", lambda: window.commands["skip"].trigger())
        self.back = button("Back", reviewer.back)
        self.count = label(role="muted")
        words = QScrollArea(widgetResizable=True)
        words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        words.setWidget(Panel(column(self.where, self.what, self.how, self.count, None, spacing=4)))
        self.setLayout(
            column(self.queue, words, row(self.accept, self.skip, None, self.back), margin=6, spacing=4)
        )
        for signal in (reviewer.changed, self._document.prediction_changed, self._document.scheme_changed):
            signal.connect(self._describe)
        self._describe()

    def _accept(self) -> None:
        if not self.reviewer.here:
            self.reviewer.show()
        self._window.commands["accept"].trigger()

    def start(self, disputes: bool | None = None) -> None:
        self._window.tabs.setCurrentWidget(self)
        if disputes is None:
            self.reviewer.next()
        else:
            self.reviewer.follow(disputes)

    def _describe(self) -> None:
        reviewer, item, keys = self.reviewer, self.reviewer.item, self._window.commands.keys
        names = {recording.id: recording.name for recording in self._document.recordings}
        item = item if item and item.recording in names else None
        self.queue.setCurrentIndex(reviewer.disputes)
        sure = (
            f" · {item.confidence:.0%} sure" if item and item.confidence and not self._document.blind else ""
        )
        self.where.setText(f"{names[item.recording]}, at {clock(item.start, 1)}{sure}" if item else "")
        self.where.setVisible(bool(item))
        self.what.setText(self._said(item) if item else "")
        self.what.setVisible(bool(item))
        if not item:
            self.how.setText(self._waiting())
        elif reviewer.disputes:
            self.how.setText(
                f"Accept ({keys('accept')}) takes the model's.\nKeep mine ({keys('skip')}) moves on."
            )
        else:
            self.how.setText(
                f"Accept ({keys('accept')}), skip ({keys('skip')}), or press the right label's key."
            )
        self.accept.setEnabled(bool(item))
        self.skip.setEnabled(bool(item))
        self.back.setEnabled(bool(reviewer.past))
        self.skip.setText("Keep mine" if reviewer.disputes else "Skip")
        self.count.setText(f"{reviewer.answered:,} done" if reviewer.answered else "")

    def _said(self, item: Item) -> str:
        document, scheme = self._document, self._document.scheme
        if document.blind:
            return "Predictions are hidden. Label what you see."
        if item.said in scheme.labels and item.own in scheme.labels:
            own, said = scheme.labels[item.own].name, scheme.labels[item.said].name
            return f"{item.rater or 'You'} said {own}. A model that did not see this says {said}."
        if item.recording != document.data.id:
            return "You have opened another recording. Accept or Skip goes on with the queue."
        lanes: dict[int, dict[int, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        for one in sorted(self.reviewer.proposal().adds(Segment), key=lambda segment: segment.start):
            lanes[one.person][one.tier][scheme.labels[one.label].name] = None
        if not lanes:
            return "The model says nothing more here. Label what you see."
        people = [person for person in lanes if person]
        shown = [person for person in lanes if person in (NOBODY, item.person) or len(people) == 1]
        lines = [
            f"{tier.name}: {_in_turn(list(lanes[person][tier.id]))}"
            for tier in scheme.tiers.values()
            for person in shown
            if tier.id in lanes[person]
        ]
        others = len(lanes) - len(shown)
        more = [f"and {counted(others, 'other')} in view"] * bool(others)
        return "\n".join(["The model says", *lines, *more])

    def _waiting(self) -> str:
        reviewer = self.reviewer
        if reviewer.job:
            return "Choosing what to review…"
        if not reviewer.finished:
            return "Press Review next to go to the stretch whose label would teach the model most."
        skips = " The Model menu brings back what you skipped." * bool(reviewer.skipped)
        if not reviewer.disputes:
            return f"Nothing is left to review. Only channels and people in boxes are asked about.{skips}"
        if not self._document.project.results.current():
            return "Press Train first. Disputes come from models that did not see each label."
        return f"The model disputes none of your labels.{skips}"


def _in_turn(names: list[str]) -> str:
    return ", then ".join(names[:3]) + ", …" * bool(names[3:])


def install(window: Window) -> ReviewPanel:
    commands = window.commands
    commands.add(
        (Command("review", "Review next", "Model", "Ctrl+R", "debug-step-over"), lambda: panel.start()),
        (
            Command("skip", "Skip this item", "Model", "/"),
            lambda: panel.start() if panel.reviewer.item else None,
        ),
        (Command("disputes", "Review disputed labels", "Model", "Ctrl+Shift+R"), lambda: panel.start(True)),
        (Command("unskip", "Bring back skipped items", "Model"), lambda: panel.reviewer.forget_skips()),
    )
    panel = ReviewPanel(window)
    commands.claim("accept", panel.reviewer.accept)
    window.tabs.addTab(panel, "Review")
    window.toolbar.addWidget(tool(commands["review"], text=True))
    return panel
