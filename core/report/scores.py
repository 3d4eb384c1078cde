"""The parts of a report that say how far the model and the raters can be trusted."""

from collections.abc import Sequence

from kinegraph.core.evaluation.agreement import Agreement
from kinegraph.core.evaluation.scores import TierScore
from kinegraph.core.evaluation.validation import Evaluation
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.report.charts import Block, Curves, Figures, Line, Matrix, Table, Text
from kinegraph.core.wording import duration, percent


def overview(evaluation: Evaluation) -> list[Block]:
    whole, folds = evaluation.to_json(), [one for one in evaluation.folds if one is not None]
    names = {
        "joint_accuracy": "joint accuracy",
        **({"accuracy": "mean tier accuracy"} if len(evaluation.tiers) > 1 else {}),
        "macro_f1": "mean label F1",
        "segment_f1": "segment F1",
        "edit_score": "edit score",
        "link_f1": "link F1",
    }
    how = f"Whole {evaluation.unit} were held out, in {len(evaluation.folds)} folds."
    how += " Each was trained afresh, so this is stricter than the quick score beside Train."
    if folds:
        how += (
            f" Joint accuracy, with every tier right at once, ran from {min(folds):.1%} to {max(folds):.1%}."
        )
    rows = [["tier", "scored", "accuracy", "label F1", "segment F1", "edit score"]]
    for tier, score in evaluation.tiers.items():
        figures = score.accuracy, score.macro_f1, score.segment_f1(), score.edit_score
        rows.append([evaluation.scheme.tiers[tier].name, duration(score.seconds), *map(percent, figures)])
    return [
        Figures({title: percent(whole[name]) for name, title in names.items() if whole[name] is not None}),
        Text(how),
        *([Text(" ".join(evaluation.notes), note=True)] if evaluation.notes else []),
        *([Table("Tiers", rows)] if rows[2:] else []),
    ]


def of_tier(evaluation: Evaluation, tier: int) -> list[Block]:
    scheme, score = evaluation.scheme, evaluation.tiers[tier]
    rows = [["label", "scored", "precision", "recall", "F1"]]
    for label, one in score.by_label.items():
        rows.append([scheme.labels[label].name, duration(one.seconds), *map(percent, one[:3])])
    name = scheme.tiers[tier].name
    return [
        _confusion(scheme, score, f"Confusion on {name}, % of each row", "labelled", "predicted"),
        Table(f"Labels of {name}", rows),
    ]


def _confusion(scheme: Scheme, score: TierScore, title: str, down: str, across: str) -> Matrix:
    names = [scheme.labels[label].name for label in score.labels]
    columns = names + ["(nothing)"] * bool(score.confusion[:, -1].any())
    return Matrix(title, down, across, names, columns, score.confusion[:, : len(columns)], score.examples)


def learning_curve(evaluation: Evaluation) -> list[Block]:
    if not evaluation.curve:
        return []
    unit, size = ("minutes", 60) if evaluation.curve[-1].seconds > 180 else ("seconds", 1)
    line = Line(
        "", *zip(*((p.seconds / size, 100 * p.joint_accuracy) for p in evaluation.curve), strict=True)
    )
    return [
        Text(evaluation.advice),
        Curves("Learning curve", f"{unit} of labels learned from", "joint accuracy, held out, %", [line]),
    ]


def raters(scheme: Scheme, agreements: Sequence[Agreement]) -> list[Block]:
    rows, matrices = [["raters", "tier", "both labelled", "agreement", "Cohen's kappa", "segment F1"]], []
    for one, other, tier, score in agreements:
        one, name = one or "first rater", scheme.tiers[tier].name
        kappa = "–" if score.kappa is None else f"{score.kappa:.3f}"
        figures = duration(score.seconds), percent(score.accuracy), kappa, percent(score.segment_f1())
        rows.append([f"{one} and {other}", name, *figures])
        matrices.append(_confusion(scheme, score, f"Raters on {name}, % of each row", one, other))
    return [Table("Agreement between raters", rows, names=2), *matrices] if agreements else []
