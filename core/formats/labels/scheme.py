"""The scheme file: tiers, labels and rules in TOML."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomli_w

from kinegraph.core.formats.contents import Contents, Named, TierSpec
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.outgoing import Outgoing
from kinegraph.core.formats.source import Source
from kinegraph.core.project.palette import KEYS
from kinegraph.core.project.scheme import Scheme

_FIELDS = ("labels", "owner", "parent", "given", "keys", "colours")


def recognises(source: Source) -> bool:
    return "tiers" in source.head or "forbid" in source.head


def read(source: Source, options: ImportOptions) -> Contents:
    return parse(source, source.text())


def parse(source: Source, text: str) -> Contents:
    with source.explained(ValueError, expected="TOML"):
        document = tomllib.loads(text)
    if unknown := document.keys() - {"tiers", "forbid"}:
        raise source.error(f"a scheme has `tiers` and `forbid`, not {min(unknown)!r}")
    tiers, forbid = document.get("tiers", {}), document.get("forbid", [])
    if not isinstance(tiers, dict) or not all(isinstance(table, dict) for table in tiers.values()):
        raise source.error("each tier needs a table of its own, such as [tiers.posture]")
    if not isinstance(forbid, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in forbid):
        raise source.error('`forbid` is a list of pairs, such as [["posture:lying", "arms:folded"]]')
    return Contents(
        tiers=[_tier(source, name, table, list(tiers)) for name, table in tiers.items()],
        forbid=[
            (_named(source, one, list(tiers)), _named(source, other, list(tiers))) for one, other in forbid
        ],
    )


def _named(source: Source, title: object, tiers: list[str]) -> Named:
    """Names may hold colons, so the file's own tiers are tried first."""
    if not isinstance(title, str) or ":" not in title:
        raise source.error(f"{title!r} should name a label as tier:label")
    tier = max(
        (name for name in tiers if title.startswith(f"{name}:")), key=len, default=title.partition(":")[0]
    )
    return tier.strip(), title[len(tier) + 1 :].strip()


def _tier(source: Source, name: str, table: dict[str, Any], tiers: list[str]) -> TierSpec:
    def fault(cause: str) -> Exception:
        return source.error(f"in the tier {name!r}, {cause}")

    def texts(field: str) -> tuple[str, ...]:
        found = table.get(field, [])
        if not isinstance(found, list) or not all(type(item) in (str, int) for item in found):
            raise fault(f"`{field}` should be a list of text in quotation marks")
        return tuple(str(item).strip() for item in found)

    if unknown := table.keys() - set(_FIELDS):
        where = (
            "belongs above the first tier" if "forbid" in unknown else f"is not one of {', '.join(_FIELDS)}"
        )
        raise fault(f"`{'forbid' if 'forbid' in unknown else min(unknown)}` {where}")
    labels, keys, colours = texts("labels"), tuple(key.lower() for key in texts("keys")), texts("colours")
    if not name.strip() or "" in labels or len(set(labels)) < len(labels):
        raise fault("a name is blank, or a label is there twice")
    if len(keys) not in (0, len(labels)) or len(colours) not in (0, len(labels)):
        raise fault("`keys` and `colours` need one entry for each label")
    if any(len(key) > 1 or key not in KEYS for key in keys):
        raise fault("a key is one letter or digit, or blank")
    if not all(re.fullmatch(r"#[0-9a-fA-F]{6}", colour) for colour in colours):
        raise fault('a colour is written like "#4e9fe0"')
    if table.get("owner") not in (None, "person", "scene") or not isinstance(table.get("given", False), bool):
        raise fault('`owner` is "person" or "scene", and `given` is true or false')
    parent = _named(source, table["parent"], tiers) if "parent" in table else None
    return TierSpec(name.strip(), labels, table.get("owner"), parent, table.get("given"), keys, colours)


def write(outgoing: Outgoing) -> Iterator[tuple[str, bytes]]:
    yield "scheme", text_of(outgoing.scheme).encode()


def text_of(scheme: Scheme) -> str:
    tiers = {}
    for tier in scheme.tiers.values():
        labels = scheme.labels_of(tier.id)
        table: dict[str, Any] = {"owner": tier.owner, "given": bool(tier.given)}
        if tier.parent:
            table["parent"] = scheme.title(tier.parent)
        tiers[tier.name] = table | {
            "labels": [label.name for label in labels],
            "keys": [label.key for label in labels],
            "colours": [label.colour for label in labels],
        }
    forbid = [[scheme.title(rule.one), scheme.title(rule.other)] for rule in scheme.rules]
    return tomli_w.dumps({"forbid": forbid, "tiers": tiers})
