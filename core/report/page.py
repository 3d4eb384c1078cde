"""The whole report as one HTML file that needs nothing else."""

from collections.abc import Iterable, Sequence
from datetime import date
from html import escape
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from kinegraph.core.batch.workers import EVERY_CORE, Workers
from kinegraph.core.evaluation.agreement import agreement
from kinegraph.core.evaluation.folds import labelled_spans
from kinegraph.core.evaluation.validation import NothingToScore, evaluate
from kinegraph.core.formats.exporting import refuse_precious, write_whole
from kinegraph.core.progress import Progress, part, silent
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project
from kinegraph.core.report import behaviour, scores, svg
from kinegraph.core.report.charts import Block, Figures, Table, Text
from kinegraph.core.statistics.tables import statistics
from kinegraph.core.training.learner import by_kind
from kinegraph.core.wording import counted, duration

_STYLE = f"""
body {{ font: 15px/1.5 system-ui, sans-serif; color: {svg.INK}; background: #fff; max-width: 900px;
  margin: 2.5em auto; padding: 0 1em; overflow-wrap: anywhere; }}
h1 {{ margin-bottom: 0; }}
h2 {{ border-bottom: 1px solid {svg.RULE}; margin-top: 1.8em; break-after: avoid; }}
.note, th, .figures span {{ color: {svg.MUTED}; }}
.blocks {{ display: flex; flex-wrap: wrap; gap: 26px 36px; align-items: flex-start; margin: 1.2em 0; }}
.blocks > * {{ break-inside: avoid; max-width: 100%; }}
svg {{ height: auto; }}
table {{ border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }}
caption {{ text-align: left; font-weight: 600; }}
th, td {{ padding: 3px 14px 3px 0; border-bottom: 1px solid {svg.RULE}; text-align: left; font-weight: 400; }}
.number {{ text-align: right; white-space: nowrap; }}
.figures {{ display: flex; flex-wrap: wrap; gap: 12px 36px; }}
.figures b {{ display: block; font-size: 24px; color: {svg.ACCENT}; }}
"""
_METHODS = {
    "motion": {
        "default": "A multi-task conditional random field labels all tiers together over time. Its evidence at each "
        "step comes from trees, a small neural network and a ridge regression on windows of the channels.",
        "paper": "A multi-task conditional random field with linear evidence labels all tiers together over time, "
        "by structured mean field.",
    },
    "groups": {
        "default": "A latent structured model infers each frame's activity, each person's actions and a graph of "
        "who is with whom. It learns from the labels and links.",
        "paper": "A latent structured model infers each frame's activity, each person's actions and a graph of who "
        "is with whom. It learns from the labels alone.",
    },
}
_DEFINITIONS = (
    "Each fold's model was trained afresh and predicted the held-out part with its labels and links hidden. Only "
    "labelled time is scored, and never labels that were accepted from a model. Label F1 is the mean over a tier's "
    "labels. Segment F1 counts a segment as found at an intersection over union of 0.5. The edit score is one less "
    "the normalised Levenshtein distance between the orders of segments. Link F1 is over pairs in one group. "
    "Headline figures other than joint accuracy and link F1 are means over tiers. Each lower point of the "
    "learning curve comes from two models, each scored on the half of the folds that it did not see."
)


def write_report(
    project: Project,
    out: Path,
    predicted: bool = False,
    workers: Workers = EVERY_CORE,
    progress: Progress = silent,
) -> None:
    """Cross-validate, and write the report."""
    refuse_precious(project, [out])
    with project.database.reading():
        scheme, recordings = project.scheme(), project.load_all(progress)
        tables = statistics(project, predicted, part(progress, 0, 0.05))
    sections: dict[str, list[Block]] = {"Scheme": _scheme(scheme), "Data": _data(scheme, recordings)}
    try:
        evaluation = evaluate(project, curve=True, workers=workers, progress=part(progress, 0.05, 1))
    except NothingToScore:
        sections["Scores"] = [Text("There were too few labels to hold any out, so no model was scored.")]
    else:
        methods = [Text(_METHODS[kind][evaluation.method]) for kind in by_kind(recordings)]
        sections["Method"] = [*methods, Text(_DEFINITIONS)]
        tiers = [
            block for tier in evaluation.tiers for block in (*scores.of_tier(evaluation, tier), Text(""))
        ]
        sections["Scores"] = [
            *scores.overview(evaluation),
            Text(""),
            *tiers,
            *scores.learning_curve(evaluation),
        ]
    progress(1, "Drawing the report")
    sections["Raters"] = scores.raters(scheme, agreement(scheme, recordings))
    for tier in scheme.tiers.values():
        progress(1, "Drawing the report")
        if blocks := behaviour.of_tier(scheme, tables, tier):
            blocks += behaviour.overlaps(scheme, tables, tier, both_ways=False)
            sections[f"Behaviour: {tier.name}"] = blocks
    sections["Groups"] = behaviour.together(tables)
    write_whole([(out, _page(project.path.stem, sections).encode())])


def _scheme(scheme: Scheme) -> list[Block]:
    rows = [["tier", "of", "labels"]]
    for tier in scheme.tiers.values():
        under = f", under {scheme.title(tier.parent)}" if tier.parent else ""
        labels = ", ".join(label.name for label in scheme.labels_of(tier.id))
        rows.append([tier.name, f"{tier.owner}{', given' * tier.given}{under}", labels])
    rules = [f"{scheme.title(rule.one)} with {scheme.title(rule.other)}" for rule in scheme.rules]
    return [Table("", rows, names=3), *[Text(f"Never together: {'; '.join(rules)}.")] * bool(rules)]


def _data(scheme: Scheme, recordings: Sequence[RecordingData]) -> list[Block]:
    rows = [
        ["recording", "subject", "duration", "labelled", "frames", "channels", "people", "segments", "links"]
    ]
    totals = [0.0, 0.0]
    for data in recordings:
        lengths = data.span[1] - data.span[0], sum(end - start for start, end in labelled_spans(scheme, data))
        totals = [total + length for total, length in zip(totals, lengths, strict=True)]
        channels = sum(media.channels for media in data.media)
        counts = data.frames, channels, len(data.people), len(data.segments), len(data.links)
        rows.append([data.name, data.recording.subject, *map(duration, lengths), *(f"{n:,}" for n in counts)])
    whole = f"{counted(len(recordings), 'recording')} of {duration(totals[0])} in all, {duration(totals[1])} labelled."
    return [Text(whole), Table("", rows, names=2)]


def _page(title: str, sections: dict[str, list[Block]]) -> str:
    body = [f"<h2>{escape(name)}</h2>\n{_section(blocks)}" for name, blocks in sections.items() if blocks]
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body><h1>{escape(title)}</h1>"
        f'<p class="note">Made with Kinegraph {version("kinegraph")} on {date.today()}.</p>\n'
        + "\n".join(body)
        + "</body></html>\n"
    )


def _section(blocks: Iterable[Block]) -> str:
    """Tables and charts flow side by side, until some text parts them."""
    parts = []
    for wide, run in groupby(blocks, lambda block: isinstance(block, Text | Figures)):
        inner = "\n".join(map(_block, run))
        parts.append(inner if wide else f'<div class="blocks">{inner}</div>')
    return "\n".join(parts)


def _block(block: Block) -> str:
    if isinstance(block, Text):
        return f'<p class="{"note" * block.note}">{escape(block.text)}</p>' if block.text else ""
    if isinstance(block, Figures):
        cells = (
            f"<div><b>{escape(v)}</b><span>{escape(name)}</span></div>" for name, v in block.values.items()
        )
        return f'<div class="figures">{"".join(cells)}</div>'
    if isinstance(block, Table):
        lines = []
        for tag, row in zip(["th", *["td"] * len(block.rows)], block.rows, strict=False):
            kinds = [""] * block.names + [' class="number"'] * len(row)
            lines.append(
                "".join(f"<{tag}{k}>{escape(cell)}</{tag}>" for k, cell in zip(kinds, row, strict=False))
            )
        return f"<table><caption>{escape(block.title)}</caption><tr>{'</tr><tr>'.join(lines)}</tr></table>"
    return svg.chart(block)
