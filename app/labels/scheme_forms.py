"""The small forms that add to a scheme."""

from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QWidget

from kinegraph.app.files.importing import Importer
from kinegraph.app.frame import dialogs
from kinegraph.app.window import Window
from kinegraph.core.editing import scheme as edits
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.project.records import NOBODY, Label, Tier
from kinegraph.core.project.scheme import Scheme

OWNERS: dict[str, Literal["person", "scene"]] = {"each person": "person", "the scene": "scene"}


def _names(text: str) -> list[str]:
    return [name for name in text.split(",") if name.strip()]


def parent_titles(scheme: Scheme, parents: list[int]) -> list[str]:
    return [f"only during {scheme.title(one)}" if one else "none: it always applies" for one in parents]


def ask_tier(window: Window, parent: QWidget) -> None:
    document, owner, under = window.document, QComboBox(), QComboBox()
    name, labels = QLineEdit(placeholderText="posture"), QLineEdit(placeholderText="standing, sitting, lying")
    parents = [NOBODY, *(one.id for tier in document.scheme.tiers for one in document.scheme.labels_of(tier))]
    owner.addItems(list(OWNERS))
    under.addItems(parent_titles(document.scheme, parents))
    under.currentIndexChanged.connect(lambda index: owner.setEnabled(not index))

    def add() -> None:
        scheme, whose = document.scheme, OWNERS[owner.currentText()]
        edit = edits.add_tier(scheme, name.text(), whose, parents[under.currentIndex()])
        document.apply(
            edit.then(edits.add_labels(scheme.after(edit), edit.added[0].id, _names(labels.text())))
        )

    fields: dict[str, QWidget] = {"Name": name, "Labels": labels, "Belongs to": owner}
    dialogs.Form(
        parent, "Add a tier", fields | {"Parent label": under} if parents[1:] else fields, add, "Add"
    )


def ask_labels(window: Window, parent: QWidget, tier: Tier) -> None:
    document = window.document
    dialogs.ask_text(
        parent,
        f"Add labels to {tier.name}",
        "Labels, with commas between",
        "",
        lambda text: document.apply(edits.add_labels(document.scheme, tier.id, _names(text))),
    )


def label_choice(scheme: Scheme, labels: list[Label]) -> QComboBox:
    choice = QComboBox()
    choice.addItems([scheme.title(label.id) for label in labels])
    return choice


def ask_rule(window: Window, parent: QWidget) -> None:
    document, labels = window.document, list(window.document.scheme.labels.values())
    if len({label.tier for label in labels}) < 2:
        raise KinegraphError("A rule is between labels of two tiers. Add another tier first.")
    one, other = label_choice(document.scheme, labels), label_choice(document.scheme, labels)
    other.setCurrentIndex(len(labels) - 1)

    def add() -> None:
        first, second = labels[one.currentIndex()].id, labels[other.currentIndex()].id
        document.change(lambda project, progress: edits.add_rule(project, first, second, progress))

    dialogs.Form(parent, "Add a rule", {"Never": one, "together with": other}, add, "Add")


def ask_merge(window: Window, parent: QWidget, label: Label) -> None:
    document = window.document
    others = [other for other in document.scheme.labels_of(label.tier) if other.id != label.id]
    into = label_choice(document.scheme, others)

    def merge() -> None:
        kept = others[into.currentIndex()]
        document.change(lambda project, progress: edits.merge_labels(project, label, kept, progress))

    dialogs.Form(parent, "Merge labels", {f"Merge {label.name} into": into}, merge, "Merge")


def starter_menu(window: Window, parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    for path in sorted(Path(str(files("kinegraph.resources") / "schemes")).glob("*.toml")):
        menu.addAction(
            path.stem.replace("_", " ").capitalize(),
            partial(window.part(Importer).start, [path], ImportOptions()),
        )
    return menu
