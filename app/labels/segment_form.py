"""The form that changes one segment: its label, times, note and recipient."""

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from kinegraph.app.frame import dialogs
from kinegraph.app.window import Window
from kinegraph.core.editing.segments import amend
from kinegraph.core.project.records import NOBODY, Segment


class _TimeField(QDoubleSpinBox):
    def __init__(self, time: float, span: tuple[float, float]) -> None:
        super().__init__(decimals=3, singleStep=0.1, suffix=" s")
        self.setRange(min(span[0], time), max(span[1], time))
        self.setValue(time)
        self._exact, self._shown = time, self.value()

    @property
    def time(self) -> float:
        """A time that the user leaves alone is not rounded."""
        return self._exact if self.value() == self._shown else self.value()


def ask_details(window: Window, segment: Segment) -> None:
    document, data = window.document, window.document.data
    labels, choice = document.scheme.labels_of(segment.tier), QComboBox()
    choice.addItems([one.name for one in labels])
    choice.setCurrentIndex(labels.index(document.scheme.labels[segment.label]))
    start = _TimeField(segment.start, data.span)
    end = _TimeField(segment.end, data.span) if segment.end > segment.start else start
    note, recipient = QLineEdit(segment.note), QComboBox()
    others = [person for person in data.people.values() if person.id != segment.person]
    ids = [NOBODY, *(person.id for person in others)]
    recipient.addItems(["no one", *(person.name or "the wearer" for person in others)])
    recipient.setCurrentIndex(ids.index(segment.recipient) if segment.recipient in ids else 0)

    def keep() -> None:
        changed = segment._replace(
            label=labels[choice.currentIndex()].id,
            start=start.time,
            end=end.time,
            note=note.text().strip(),
            recipient=ids[recipient.currentIndex()],
        )
        document.apply(amend(document.scheme, document.data, segment, changed))

    fields: dict[str, QWidget] = {"Label": choice}
    fields |= {"Time": start} if end is start else {"Start": start, "End": end}
    fields |= {"Note": note, "Aimed at": recipient} if others else {"Note": note}
    dialogs.Form(window, f"A segment on {document.scheme.tiers[segment.tier].name}", fields, keep)
    note.setFocus()
