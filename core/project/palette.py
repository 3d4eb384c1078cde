"""Keys and colours for new labels."""

import string
from collections import Counter

from kinegraph.core.project.records import Label, new_id
from kinegraph.core.project.scheme import Scheme

NONE = "none"
"""The label that says that nothing on its tier is happening."""
GREY = "#a9b1ba"
COLOURS = (
    *("#4e9fe0", "#f0a22e", "#2fb38c", "#d67fb0", "#e9d758", "#e0663a", "#8d7ddb", "#8fd6ee"),
    *("#9ab547", "#a9744f", "#2f6db3", "#f6b9ab", "#1b7a63", "#a3427a", "#c9bdf2", "#8a7d1e"),
)
"""The first eight follow Okabe and Ito's hues, which colour-blind people can tell apart."""
KEYS = "1234567890" + string.ascii_lowercase
"""The keys that can set a label. No command of the window uses one without a modifier."""


def new_label(
    scheme: Scheme, tier: int, name: str, key: str | None = None, colour: str | None = None
) -> Label:
    """A label for the end of a tier, with a free key, and its namesake's colour or else the one least used."""
    siblings = scheme.labels_of(tier)
    if key is None:
        taken = {label.key for label in scheme.labels.values()}
        key = next((key for key in KEYS if key not in taken), "")
    if colour is None:
        near = Counter(label.colour for label in siblings)
        far = Counter(label.colour for label in scheme.labels.values())
        namesakes = [
            one.colour for one in scheme.labels.values() if one.name == name and not near[one.colour]
        ]
        rarest = min(COLOURS, key=lambda colour: (near[colour], far[colour]))
        colour = GREY if name.casefold() == NONE else next(iter(namesakes), rarest)
    return Label(
        new_id(), tier, name, max((label.position + 1 for label in siblings), default=0), key, colour
    )
