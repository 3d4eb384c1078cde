"""The words beside the Train button: how good the models are, and whether they are up to date."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from kinegraph.app.frame.widgets import tip
from kinegraph.app.state.document import Document
from kinegraph.core.project.results import Version
from kinegraph.core.training.census import Census

_UNSEEN = "The score is on labels that the model did not see. The Report's is stricter: it trains afresh for each part."
_ALIKE = (
    "One recording has most of the labels, and its parts are alike. Expect less on others, and label another."
)
_UNSCORED = "For a score, use each label in two or more places."


class Score(QLabel):
    def __init__(self, document: Document) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._document = document
        self._within_one: dict[int, bool] = {}
        """By version."""
        self.setProperty("role", "muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        document.edited.connect(self._describe)
        document.prediction_changed.connect(self._describe)
        self._describe()

    def _describe(self) -> None:
        document = self._document
        versions = document.project.results.versions()
        current = [version for version in versions if version.current]
        scored = [version for version in current if version.score is not None]
        parts = [f"{one.kind} " * (len(current) > 1) + self._held_out(one, versions) for one in scored]
        parts = parts or ["no score yet"]
        if any(version.revision != document.revision for version in current):
            parts.append("predictions are out of date")
        text = "  ·  ".join(parts) if current else "Label a little, then press Train"
        self.setText(text[:1].upper() + text[1:])
        lines = [
            f"The {one.kind} model learned from {one.summary} in {one.seconds:.1f} s." for one in current
        ]
        lines += [_UNSEEN if scored else _UNSCORED] * bool(current)
        lines += [_ALIKE] * any(self._within_one[version.id] for version in scored)
        self.setToolTip(tip("\n".join(lines)))

    def _held_out(self, version: Version, versions: list[Version]) -> str:
        """Such as `held out 91% (+2)`, the change being from the version before."""
        if version.id not in self._within_one:
            settings = self._document.project.results.settings(version.id)
            self._within_one[version.id] = Census.within(settings).within_one
        before = next(
            (one.score for one in versions if one.kind == version.kind and one.id < version.id), None
        )
        now = round(100 * (version.score or 0))
        change = 0 if before is None else now - round(100 * before)
        where = " within one recording" * self._within_one[version.id]
        return f"held out {now}%" + f" ({change:+d})".replace("-", "−") * bool(change) + where
