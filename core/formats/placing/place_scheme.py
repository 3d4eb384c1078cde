"""The tiers, labels and rules that a file declares or uses, as changes to the scheme."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Named, TierSpec
from kinegraph.core.formats.placing.draft import Draft
from kinegraph.core.project.palette import KEYS, new_label
from kinegraph.core.project.records import NOBODY, Label, Rule, Segment, Tier, new_id
from kinegraph.core.project.scheme import DIRECTIONS, FACING, Scheme

_STYLED = 64
"""Beyond this many new labels on a tier, the colours of the first repeat, and there are no keys left."""


def place_scheme(draft: Draft, contents: Contents, overriding: bool) -> dict[Named, Label]:
    """Make what the project lacks, and return every label by name. A scheme file also overrides what it has."""
    specs = {spec.name: spec for spec in contents.tiers}
    wanted = {name: dict.fromkeys(spec.labels) for name, spec in specs.items() if overriding or spec.labels}
    used = [(span.tier, span.label) for span in contents.spans]
    used += chain.from_iterable(dict.fromkeys(figure.labels for figure in contents.figures))
    for tier, label in dict.fromkeys(used):
        wanted.setdefault(tier, {})[label] = None
    if len(wanted.keys() | {tier.name for tier in draft.scheme.tiers.values()}) > limits.TIERS:
        raise draft.error(f"it has {len(wanted):,} tiers, and a project can have {limits.TIERS:,}")
    new = {name for name in wanted if not draft.scheme.tier_named(name)}
    tiers = {name: _tier(draft, specs.get(name, TierSpec(name)), overriding) for name in wanted}
    # Given tiers are seldom typed, so the others get the best keys.
    for name in sorted(wanted, key=lambda name: name == FACING or tiers[name].given):
        labels = wanted[name]
        if name in new and name == FACING and set(labels) <= set(DIRECTIONS):
            labels = dict.fromkeys(DIRECTIONS)
        _add_labels(draft, tiers[name], labels)
    found = {
        (draft.scheme.tiers[label.tier].name, label.name): label for label in draft.scheme.labels.values()
    }

    def known(name: Named) -> Label:
        if name not in found:
            raise draft.error(
                f"{name[0]}:{name[1]} is not a label of the scheme. Add it to its tier's labels"
            )
        return found[name]

    for name, spec in specs.items():
        if spec.parent and name in tiers and (overriding or name in new):
            _set_parent(draft, tiers[name], known(spec.parent))
    for one, other in contents.forbid:
        _forbid(draft, known(one), known(other))
    _style(
        draft,
        [
            (found[spec.name, label], spec, i)
            for spec in specs.values()
            for i, label in enumerate(spec.labels)
            if overriding or spec.name in new
        ],
    )
    for child in draft.scheme.tiers.values():
        if child.parent and draft.scheme.tiers[draft.scheme.labels[child.parent].tier].owner != child.owner:
            raise draft.error(f"the tier {child.name} and its parent must have the same owner")
    return found


def _tier(draft: Draft, spec: TierSpec, overriding: bool) -> Tier:
    old = draft.scheme.tier_named(spec.name)
    if old and not overriding:
        return old
    if old and spec.owner not in (None, old.owner) and draft.project.records(Segment, tier=old.id):
        raise draft.error(f"the tier {old.name} already has segments that belong to the {old.owner}")
    position = max((tier.position + 1 for tier in draft.scheme.tiers.values()), default=0)
    above = spec.parent and draft.scheme.tier_named(spec.parent[0])
    tier = old or Tier(new_id(), spec.name, position, above.owner if above else "person")
    tier = tier._replace(
        owner=spec.owner or tier.owner, given=tier.given if spec.given is None else spec.given
    )
    if not old and spec.name == FACING and spec.given is None:
        draft.open_facing = True
    draft.change(NOBODY, [old] if old else [], [tier])
    return tier


def settle_facing(draft: Draft) -> None:
    """A new tier `facing` is given, unless the project has pictures to learn it from."""
    tier = draft.scheme.tier_named(FACING)
    if tier and draft.open_facing and not any(media.kind == "pictures" for media in draft.media.values()):
        draft.change(NOBODY, [tier], [tier._replace(given=True)])


def _loosely(name: str) -> str:
    """Without its case, the width of its letters or a full stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _add_labels(draft: Draft, tier: Tier, names: Iterable[str]) -> None:
    known = {label.name for label in draft.scheme.labels_of(tier.id)}
    names = [name for name in names if name not in known]
    if len(draft.scheme.labels) + len(names) > limits.LABELS:
        raise draft.error(
            f"{tier.name} has {len(names):,} new labels, and a project can have {limits.LABELS:,}"
        )
    spellings = Counter(map(_loosely, (*known, *names)))
    if alike := [name for name in names if spellings[_loosely(name)] > 1]:
        draft.note(
            f"{tier.name} has labels that are spelled nearly alike, such as {alike[0]!r}. They were kept apart"
        )
    made: list[Label] = []
    scheme = draft.scheme
    for place, name in enumerate(names):
        if place < _STYLED:
            made.append(new_label(scheme, tier.id, name))
            scheme = Scheme(scheme.tiers.values(), [*scheme.labels.values(), made[-1]])
        else:
            made.append(
                made[place % _STYLED]._replace(id=new_id(), name=name, position=made[-1].position + 1, key="")
            )
    draft.change(NOBODY, added=made)


def _style(draft: Draft, declared: list[tuple[Label, TierSpec, int]]) -> None:
    """Give labels the keys and colours that were asked for. A label that loses its key gets a free one."""
    keys = {label.id: spec.keys[i] for label, spec, i in declared if spec.keys}
    colours = {label.id: spec.colours[i] for label, spec, i in declared if spec.colours}
    if not keys and not colours:
        return
    if twice := [key for key, count in Counter(keys.values()).items() if key and count > 1]:
        draft.note(f"the key {twice[0]} is given to more than one label")
    labels, asked = list(draft.scheme.labels.values()), set(keys.values()) - {""}
    taken = asked | {label.key for label in labels if label.id not in keys}
    free = (key for key in KEYS if key not in taken)
    keys |= {label.id: next(free, "") for label in labels if label.key in asked and label.id not in keys}
    styled = [
        one._replace(key=keys.get(one.id, one.key), colour=colours.get(one.id, one.colour)) for one in labels
    ]
    draft.change(NOBODY, labels, styled)


def _set_parent(draft: Draft, tier: Tier, parent: Label) -> None:
    above = draft.scheme.implied(parent.id)
    if any(label.tier == tier.id for label in above) or len(above) >= limits.NESTING:
        raise draft.error(f"the tier {tier.name} would be its own ancestor, or is nested too deeply")
    draft.change(NOBODY, [tier], [tier._replace(parent=parent.id)])


def _forbid(draft: Draft, one: Label, other: Label) -> None:
    if one.tier == other.tier:
        raise draft.error(f"a rule needs labels of two tiers, and {one.name} and {other.name} share one")
    if {one.id, other.id} not in [{rule.one, rule.other} for rule in draft.scheme.rules]:
        draft.change(NOBODY, added=[Rule(new_id(), one.id, other.id)])
