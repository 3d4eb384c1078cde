"""The parts of a report that say what people did."""

from typing import TYPE_CHECKING

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.palette import COLOURS
from kinegraph.core.project.records import Tier
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.report.charts import Bar, Bars, Block, Matrix, Piece, Text
from kinegraph.core.statistics.tables import Tables
from kinegraph.core.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_MOST_BARS = 24


def narrowed(tables: Tables, recording: str | None, person: str | None) -> Tables:
    """The rows of one recording, and of one person with the scene. None keeps all."""
    found = {}
    for name, table in tables.items():
        if recording is not None:
            table = table[table["recording"] == recording]
        if person is not None:
            others = table.get("other_person", table["person"])
            table = table[table["person"].isin([person, ""]) | (others == person)]
        found[name] = table
    return found


def basis(tables: Tables, drawn: bool = True) -> Text:
    """How much rests on predictions."""
    budgets = tables["budgets"]
    total = budgets["seconds"].sum()
    predicted, accepted = (
        budgets["seconds"] @ budgets[name] / (total or 1) for name in ("predicted", "accepted")
    )
    if not predicted and not accepted:
        return Text("None of the labelled time rests on predictions.")
    parts = [f"{predicted:.1%} rests on predictions{', which are drawn fainter' * drawn}"] * bool(predicted)
    parts += [f"{accepted:.1%} rests on predictions that were accepted"] * bool(accepted)
    return Text(f"Of the labelled time, {', and '.join(parts)}.")


def of_tier(scheme: Scheme, tables: Tables, tier: Tier) -> list[Block]:
    own = {name: table[table["tier"] == tier.name] for name, table in tables.items() if "tier" in table}
    if own["bouts"].empty:
        return []
    colours = {label.name: label.colour for label in scheme.labels_of(tier.id)}
    bouts = own["bouts"].assign(count=1)
    lasting, total = bouts[bouts["seconds"] > 0], bouts["seconds"].sum()
    unit, size = ("minutes", 60) if total > 600 else ("seconds", 1)

    def bars(title: str, axis: str, rows: "pd.DataFrame", column: str, how: str, scale: float = 1) -> Bars:
        found = []
        for name, colour in colours.items():
            some = rows[rows["label"] == name]
            value = float(some[column].agg(how)) if len(some) else 0.0
            weights = some[column] if how == "sum" else some[column] * 0 + 1
            guessed = float(weights @ some["predicted"] / (weights.sum() or 1))
            text = f"{value / scale:,.{0 if column == 'count' else 1}f}" * bool(len(some) or how == "sum")
            text += f" ({value / total:.0%})" if (column, how) == ("seconds", "sum") and value else ""
            # A median has no parts, so all of it is faint if most of its bouts are predicted.
            found.append(
                Bar(name, _split(value / scale, guessed if how == "sum" else round(guessed), colour), text)
            )
        return Bars(f"{title} on {tier.name}", axis, found, whole=column == "count")

    blocks: list[Block] = [bars("Bouts and events", "count", bouts, "count", "sum")]
    if total:
        blocks.insert(0, bars("Time budget", unit, lasting, "seconds", "sum", size))
        blocks.append(bars("Median bout", "seconds", lasting, "seconds", "median"))
    blocks.append(bars("Median latency", "seconds to the first bout", own["latencies"], "latency", "median"))
    blocks.insert(0, basis(own))
    blocks += _each(own["budgets"], colours, tier.name)
    names = list(colours)
    if not own["transitions"].empty:
        cells = _crossed(own["transitions"], ("label", "next_label", "count"), names, names)
        blocks.append(Matrix(f"Transitions on {tier.name}, % of each row", "from", "to", names, names, cells))
        blocks.append(
            Text(f"From {counted(int(cells.sum()), 'transition')}. None is counted over an unlabelled gap.")
        )
    return blocks


def overlaps(scheme: Scheme, tables: Tables, tier: Tier, both_ways: bool = True) -> list[Block]:
    """With each later tier and, `both_ways`, each earlier one."""
    rows, blocks = tables["overlaps"], list[Block]()
    names = [label.name for label in scheme.labels_of(tier.id)]
    for other in scheme.tiers.values():
        if any(
            child.parent and scheme.labels[child.parent].tier == parent.id
            for child, parent in ((tier, other), (other, tier))
        ):
            continue  # a child tier lies within one label of its parent
        forth = rows[(rows["tier"] == tier.name) & (rows["other_tier"] == other.name)]
        back = rows[(rows["tier"] == other.name) & (rows["other_tier"] == tier.name)]
        if len(forth) or (both_ways and len(back)):
            columns = [label.name for label in scheme.labels_of(other.id)]
            sides = ("label", "other_label") if len(forth) else ("other_label", "label")
            cells = _crossed(forth if len(forth) else back, (*sides, "seconds"), names, columns)
            title = f"Overlap of {tier.name} with {other.name}, % of each row"
            blocks.append(Matrix(title, tier.name, other.name, names, columns, cells))
    return blocks


def together(tables: Tables) -> list[Block]:
    rows = tables["together"]
    rows = rows[rows["seconds"] > 0]
    bars = [
        Bar(
            f"{row.recording}: " * (rows["recording"].nunique() > 1) + f"{row.person} and {row.other_person}",
            _split(row.seconds, row.predicted, COLOURS[0]),
            f"{row.seconds:,.1f} ({row.share:.0%})",
        )
        for row in rows.sort_values("seconds", ascending=False, kind="stable")[:_MOST_BARS].itertuples()
    ]
    title = "Time together" + f", the first {len(bars)} of {len(rows):,} pairs" * (len(rows) > len(bars))
    return [Bars(title, "seconds (and share of the time for which it is known)", bars)] if bars else []


def _each(budgets: "pd.DataFrame", colours: dict[str, str], tier: str) -> list[Block]:
    """A bar for each recording or, within one, for each person."""
    by = "recording" if budgets["recording"].nunique() > 1 else "person"
    sums = budgets.assign(guessed=budgets["seconds"] * budgets["predicted"]).groupby(
        [by, "label"], sort=False
    )
    bars = []
    for name, rows in sums[["seconds", "guessed"]].sum().groupby(level=0, sort=False):
        if total := rows["seconds"].sum():
            pieces = [
                piece
                for (_, label), seconds, guessed in rows.itertuples()
                for piece in _split(100 * seconds / total, guessed / (seconds or 1), colours[label])
            ]
            bars.append(Bar(name, pieces))
    title = f"Time on {tier} by {by}"
    if len(bars) > _MOST_BARS:
        title += f", the first {_MOST_BARS} of {len(bars):,}"
    return [Bars(title, "% of the labelled time", bars[:_MOST_BARS])] if len(bars) > 1 else []


def _split(length: float, predicted: float, colour: str) -> list[Piece]:
    return [Piece(length * (1 - predicted), colour), Piece(length * predicted, colour, predicted=True)]


def _crossed(
    table: "pd.DataFrame", names: tuple[str, str, str], rows: list[str], columns: list[str]
) -> Array:
    down, across, value = names
    cells = table.groupby([down, across])[value].sum().unstack().reindex(index=rows, columns=columns)
    return np.asarray(cells.fillna(0), float)
