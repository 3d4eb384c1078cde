"""The inspector: which activity, why this label, why this edge, and whether the answer is the best there is."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QScrollArea, QSlider

from kinegraph.app.frame import settings, theme
from kinegraph.app.frame.widgets import Panel, button, column, hint, label, row, tip
from kinegraph.app.inspector.bars import Bar, Bars
from kinegraph.app.scene.views import Views
from kinegraph.app.training.trainer import Trainer
from kinegraph.app.window import Window
from kinegraph.core.editing.people import named
from kinegraph.core.errors import how_to_install
from kinegraph.core.scene.graph import Pair
from kinegraph.core.wording import counted

if TYPE_CHECKING:
    from kinegraph.core.training.groups.inspection import Explanation, Option, Proof

MOST_EDGES = 8


class InspectorPanel(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._document, self._scene = window, window.document, window.part(Views).scene
        self._inference = self._scene.inference
        self._proved: tuple[Explanation, str] | None = None
        self.advice = hint()
        self.heading, self.detail = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.why, self.activities = Bars(), Bars()
        self.why.setToolTip(
            tip("What each cue adds to the score of this answer. A negative one speaks against it")
        )
        self.activities.setCursor(Qt.CursorShape.PointingHandCursor)
        self.activities.setToolTip(tip("Click an activity to see the actions and graph that it would imply"))
        self.activities.clicked.connect(self._try)
        self._title, self.note = label("Activity", "heading"), label(role="muted", wrap=True)
        self.verdict = label(wrap=True)
        self.degree = QSlider(Qt.Orientation.Horizontal)
        self.degree.setRange(0, MOST_EDGES)
        self.degree.setPageStep(1)
        self.degree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.degree.setToolTip(
            tip("Try another limit on each person's edges. It changes only what the stage shows")
        )
        self.degree.valueChanged.connect(self._inference.limit)
        self._limit = label(role="muted")
        self._limit.setFixedWidth(self._limit.fontMetrics().horizontalAdvance("Up to 8 edges each "))
        self.prover = button("Prove", self.prove)
        self.prover.setToolTip(
            tip("Check, by an exhaustive search, that no answer for this frame scores higher")
        )
        parts = (self.advice, self.heading, self.detail, self.why, self._title, self.activities, self.note)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(Panel(column(*parts, None, margin=10, spacing=4)))
        self._foot = Panel(column(self.verdict, row(self._limit, self.degree, self.prover), spacing=4))
        self._foot.setContentsMargins(10, 2, 10, 6)
        self.setLayout(column(scroll, self._foot, spacing=0))
        self._scene.changed.connect(self._fill)
        window.restyled.connect(self._fill)

    def _names(self, labels: Iterable[int]) -> str:
        known = self._document.scheme.labels
        return ", ".join(known[one].name for one in labels if one in known)

    def _fill(self) -> None:
        inference, people = self._inference, self._window.place.people
        option, explanation = inference.option, inference.explanation
        heading, detail, shares = "", "", dict[str, float]()
        if option and self._scene.pair in option.pairs:
            heading, detail, shares = self._of_pair(option, self._scene.pair)
        elif option and len(people) == 2 and (pair := (min(people), max(people))) in option.pairs:
            heading, detail, shares = self._of_pair(option, pair)
        elif option and len(people) == 1 and people[0] in option.people:
            heading, detail, shares = self._of_person(option, people[0])
        self.why.show_bars(_reasons(shares))
        self.activities.show_bars(
            [self._ranked(one) for one in explanation.options if one.labels] if explanation else []
        )
        self._title.setVisible(bool(self.activities.bars))
        tried = "This is only supposed. Press Esc to go back." * (inference.tried is not None)
        for words, text in [
            (self.advice, "" if option else self._advice()),
            (self.heading, heading),
            (self.detail, detail),
            (
                self.note,
                tried or "Click a person or edge to see why." * bool(option and not heading),
            ),
            (self.verdict, self._proved[1] if self._proved and self._proved[0] is explanation else ""),
        ]:
            words.setText(text)
            words.setVisible(bool(text))
        self._foot.setVisible(inference.inspector is not None)
        self.prover.setEnabled(option is not None)
        if inference.inspector:
            degree = inference.inspector.degree if inference.degree is None else inference.degree
            with QSignalBlocker(self.degree):
                self.degree.setValue(degree)
            self._limit.setText(f"Up to {counted(degree, 'edge')} each" if degree else "No edges")

    def _advice(self) -> str:
        inference = self._inference
        if self._document.blind:
            return "Predictions are hidden."
        if not self._document.data.tracked:
            return "Draw a box around each person, and press a label's key."
        if not inference.version:
            return "Label a few people and the activity, then press Train. The model's reasons appear here."
        return inference.obstacle or ("No one is in view." if inference.inspector else "Reading the scene…")

    def _ranked(self, option: "Option") -> Bar:
        first = self._document.scheme.labels.get(next(iter(option.labels.values())))
        figure = f"{option.probability:.0%}" if option.allowed else "ruled out"
        shade, names = first.colour if first else theme.colours().muted, self._names(option.labels.values())
        return Bar(names, option.probability, figure, shade, option is self._inference.option)

    def _of_person(self, option: "Option", person: int) -> tuple[str, str, dict[str, float]]:
        score, who = option.people[person], named(self._document.data, [person])
        heading = ": ".join(filter(None, [who[:1].upper() + who[1:], self._names(score.labels.values())]))
        if not score.rival:
            return heading, "That is fixed by your labels. It scores:" * bool(score.labels), score.shares
        rival = self._names(label for tier, label in score.rival.items() if score.labels.get(tier) != label)
        return (
            heading,
            f"{min(score.confidence.values(), default=1):.0%} sure. Why that and not {rival}:",
            score.lead,
        )

    def _of_pair(self, option: "Option", pair: Pair) -> tuple[str, str, dict[str, float]]:
        score, data = option.pairs[pair], self._document.data
        grouped = option.people[pair[0]].group == option.people[pair[1]].group
        verdict = "together" if score.joined else "together, through others" if grouped else "apart"
        detail = f"About {score.metres:.1f} m between them."
        detail += " You said so; the model says:" * (score.link is not None)
        return f"{named(data, [p for p in data.people if p in pair])}: {verdict}", detail, score.shares

    def _try(self, index: int) -> None:
        if explanation := self._inference.explanation:
            labels = explanation.options[index].labels
            self._inference.try_activity(labels if index and labels != self._inference.tried else None)

    def prove(self) -> None:
        inspector, explanation = self._inference.inspector, self._inference.explanation
        if inspector is None or explanation is None:
            return

        def say(proof: "Proof") -> None:
            self._proved = explanation, self._judged(proof)
            self._fill()

        self._window.jobs.start("Proving", lambda _: inspector.prove(explanation), say)

    def _judged(self, proof: "Proof") -> str:
        if proof.better:
            under = self._names(proof.better.labels.values())
            return f"Not the best: another answer{f' ({under})' * bool(under)} scores {proof.gain:.2g} more."
        if proof.verdict == "optimal":
            return "Proved: no answer scores higher."
        return "Undecided: time ran out, or your links need more edges. Try the slider."


def _reasons(shares: dict[str, float]) -> list[Bar]:
    if not shares:
        return []
    from kinegraph.core.training.groups.inspection import WORDS  # loaded by now, but slow at start-up

    colours, most = theme.colours(), max(1e-9, *map(abs, shares.values()))
    return [
        Bar(
            WORDS[name],
            abs(value) / most,
            f"{value:+z.1f}".replace("-", "−"),
            colours.alert if value <= -0.05 else colours.accent,
        )
        for name, value in sorted(shares.items(), key=lambda item: -item[1])
        if abs(value) >= 0.05 or name != "time"
    ]


def _mention_vision(window: Window) -> None:
    """Once, after the first training on pictures without the extra."""
    if (
        window.document.data.pictures
        and window.document.data.tracked
        and not settings.get("told/vision", False)
    ):
        from kinegraph.core.features.appearance import has_vision  # OpenCV is slow to import

        if not has_vision():
            settings.put("told/vision", True)
            window.notices.tell(
                "Tip: a pretrained network tells actions apart better in real pictures. "
                f"To add it, run: {how_to_install('vision')}"
            )


def install(window: Window) -> InspectorPanel:
    panel, tabs = InspectorPanel(window), window.tabs
    tabs.insertTab(0, panel, "Inspector")
    tabs.setTabVisible(0, False)

    def arrange() -> None:
        data, index = window.document.data, tabs.indexOf(panel)
        if (wanted := bool(data.pictures or data.tracks)) != tabs.isTabVisible(index):
            tabs.setTabVisible(index, wanted)
            if wanted:
                tabs.setCurrentWidget(panel)

    window.document.data_changed.connect(arrange)
    window.part(Trainer).trained.connect(lambda: _mention_vision(window), Qt.ConnectionType.QueuedConnection)
    return panel
