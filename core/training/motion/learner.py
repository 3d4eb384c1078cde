"""The motion model as a learner: channels and segments in, predicted segments out."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.channels import Channels
from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation.folds import Span, sources
from kinegraph.core.features.motion import describer as features
from kinegraph.core.features.motion.describer import Describer, Signals
from kinegraph.core.features.motion.steps import Clock, choose_step, period_of
from kinegraph.core.formats.media import channels_key, load_channels
from kinegraph.core.parallel import in_parallel
from kinegraph.core.progress import Progress, part
from kinegraph.core.project.prediction import STEP, Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR
from kinegraph.core.project.results import Model
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.segmenter import model as crf
from kinegraph.core.segmenter.examples import Example
from kinegraph.core.segmenter.saving import pack, unpack
from kinegraph.core.segmenter.states import Columns, StateSpace
from kinegraph.core.structure import UNKNOWN, Structure
from kinegraph.core.training.layout import Layout, overlapping
from kinegraph.core.training.learner import Fit, Method
from kinegraph.core.training.motion.labels import Wearer, bound_tiers, learnable, source_columns, wearers
from kinegraph.core.training.motion.warm import Lineage
from kinegraph.core.wording import counted

FORMAT = 1


class Saved(NamedTuple):
    """A model. Its layout has the learned tiers and then the `given` ones."""

    given: int
    describer: Describer
    trained: crf.Trained
    lineage: Lineage


def obstacle(scheme: Scheme, recordings: Sequence[RecordingData]) -> str:
    if learnable(scheme, [one for data in recordings for one in wearers(scheme, data)]):
        return ""
    return "Label stretches of motion with at least two labels of one tier."


def fit(
    scheme: Scheme,
    recordings: Sequence[RecordingData],
    method: Method,
    progress: Progress,
    previous: Model | None,
    hold_out: bool = True,
) -> Fit:
    everyone = [one for data in recordings for one in wearers(scheme, data)]
    layout = Layout.of(scheme, learnable(scheme, everyone))
    people = [one for one in everyone if any(map(len, one.spans(layout.tiers)))]
    given = Layout.of(
        scheme, (t.id for t in scheme.tiers.values() if t.given and any(p.labels(t.id) for p in people))
    )
    whole = Layout(layout.tiers + given.tiers, layout.labels + given.labels)

    def load(one: Wearer) -> Channels:
        progress(0, "Reading channels")
        return load_channels(one.data, one.person)

    channels = [load(one) for one in people]
    spans = np.concatenate([spans for one in people for spans in one.spans(layout.tiers)])
    step = choose_step(
        spans["end"] - spans["start"], float(np.median([period_of(one.time) for one in channels]))
    )
    reach = features.reach_for(len(spans) // len(layout.tiers))
    clocks = [Clock.of(one.time, step) for one in channels]
    middles = [(clock.starts + clock.ends) / 2 for clock in clocks]
    labels = [layout.read(scheme, p.data, p.person, times) for p, times in zip(people, middles, strict=True)]
    if not any((found >= 0).any() for found in labels):
        raise KinegraphError(
            f"{people[0].data.name}: no label covers a time at which there are channels. "
            "Check that the labels and the channels share a clock."
        )
    source = sources(scheme, (one.data for one in people))
    numbers = {name: number for number, name in enumerate(sorted({source(one.data) for one in people}))}
    groups = [numbers[source(one.data)] for one in people]
    inputs = (step, reach, layout.structure(scheme), [channels_key(one.data, one.person) for one in people])
    lineage, earlier = _warm_start(previous, whole, Lineage.of(inputs, labels, groups))
    describer = earlier.describer if earlier else Describer.fit(channels, step, reach)
    if not describer.cues:
        raise KinegraphError(
            f"{people[0].data.name}: every channel is blank, as in all the labelled recordings. "
            "Label a recording whose channels have values."
        )

    def example(i: int) -> Example:
        pulse = partial(progress, 0.1 * i / len(people), "Describing the motion")
        signals = Signals(
            describer, channels[i], clocks[i], _given(scheme, given, people[i], middles[i]), pulse
        )
        return Example(signals.features(), labels[i], groups[i], signals.variants(i))

    examples = in_parallel(example, range(len(people)))
    space = crf.space_for(layout.structure(scheme), method)
    trained, held = crf.fit(space, examples, method, part(progress, 0.1, 1), earlier and earlier.trained)
    held_out: dict[int, Prediction] = {}
    for one, clock, found in zip(people, clocks, held if hold_out else [], strict=False):
        progress(1, "Scoring the held-out labels")
        said = _prediction(scheme, layout, one, clock.starts, clock.ends, found, layout.tiers)
        held_out[one.data.id] = Prediction.joined([held_out.get(one.data.id, Prediction()), said])
    arrays: dict[str, Array] = {}
    packed = pack(Saved(len(given.tiers), describer, trained, lineage), arrays)
    seconds = step * sum(int((found >= 0).any(1).sum()) for found in labels)
    model = Model({"format": FORMAT, "layout": whole.to_json(), "model": packed}, arrays)
    return Fit(model, held_out, _summary(seconds, len({one.data.id for one in people})))


def predict(
    model: Model,
    scheme: Scheme,
    data: RecordingData,
    progress: Progress,
    wanted: Sequence[Span] | None = None,
) -> Prediction:
    if model.settings.get("format") != FORMAT:
        raise KinegraphError("Another version of Kinegraph trained the motion model. Train it again.")
    saved, whole = unpacked(model), Layout.from_json(model.settings["layout"])
    learned, given = whole.split(saved.given)
    spoken = [
        tier
        for tier, labels in zip(learned.tiers, learned.labels, strict=True)
        if not scheme.labels.keys().isdisjoint(labels) and not scheme.tiers[tier].given
    ]
    if not spoken:
        return Prediction()
    people, parts = wearers(scheme, data), []
    for i, one in enumerate(people):
        channels = load_channels(data, one.person)
        if not saved.describer.reads(channels):
            continue
        layout = Layout.of(scheme, bound_tiers(scheme, spoken, one))
        space = crf.space_for(layout.structure(scheme), saved.trained.method)
        clock = Clock.of(channels.time, saved.describer.step)
        inputs = _given(scheme, given, one, (clock.starts + clock.ends) / 2)
        share = part(progress, i / len(people), (i + 1) / len(people))
        x = Signals(saved.describer, channels, clock, inputs, partial(share, 0, "Predicting")).features()
        rows, starts, ends = _cut_at_labels(clock, one, layout)
        known = layout.read(scheme, data, one.person, (starts + ends) / 2)
        asked = None if wanted is None else overlapping(starts, ends, np.reshape(wanted, (-1, 2)))
        found = saved.trained.label(space, x, known, share, rows, source_columns(learned, layout), asked)
        parts.append(_prediction(scheme, layout, one, starts, ends, found, spoken))
    return Prediction.joined(parts)


def warm_up() -> None:
    features.warm_up()
    labels = np.arange(16)[:, None] // 8
    crf.fit(StateSpace(Structure((2,))), [Example(labels.astype(np.float32), labels, 0)])


def unpacked(model: Model) -> Saved:
    saved: Saved = unpack(model.settings["model"], model.arrays, Saved)
    return saved


def _warm_start(previous: Model | None, whole: Layout, lineage: Lineage) -> tuple[Lineage, Saved | None]:
    """The new model's lineage, and the model to start from if `previous` will do."""
    if (
        previous
        and previous.settings.get("format") == FORMAT
        and previous.settings["layout"] == whole.to_json()
    ):
        saved = unpacked(previous)
        if continued := saved.lineage.continued(lineage):
            return continued, saved
    return lineage, None


def _given(scheme: Scheme, given: Layout, one: Wearer, times: Array) -> Array:
    """(T, labels): 1 where a given tier has a label."""
    return Columns([len(labels) for labels in given.labels]).one_hot(
        given.read(scheme, one.data, one.person, times)
    )


def _cut_at_labels(clock: Clock, one: Wearer, layout: Layout) -> tuple[Array, Array, Array]:
    """The steps, cut wherever a user's segment begins or ends inside one: each piece's step, start and end."""
    spans = np.concatenate(one.spans(layout.tiers))
    cuts = np.unique(np.r_[spans["start"], spans["end"]])
    cuts = cuts[np.diff(cuts, prepend=-np.inf) > 4 * HAIR]
    steps = np.searchsorted(clock.starts, cuts, "right") - 1
    inside = (cuts > clock.starts[steps] + 4 * HAIR) & (cuts < clock.ends[steps] - 4 * HAIR)
    cuts, steps = cuts[inside], steps[inside]
    rows = np.insert(np.arange(len(clock.starts)), steps, steps)
    return rows, np.insert(clock.starts, steps + 1, cuts), np.insert(clock.ends, steps, cuts)


def _prediction(
    scheme: Scheme,
    layout: Layout,
    one: Wearer,
    starts: Array,
    ends: Array,
    found: crf.Labelling,
    spoken: Sequence[int],
) -> Prediction:
    """The segments of `found` on the `spoken` tiers."""
    columns = Columns([len(labels) for labels in layout.labels])
    confidence = np.take_along_axis(found.probabilities, columns.of(found.labels), 1)
    labels = np.where([tier in spoken and tier in one.owners for tier in layout.tiers], found.labels, UNKNOWN)
    said = (labels >= 0).any(1)
    steps = np.zeros(said.sum(), STEP)
    steps["person"], steps["start"], steps["confidence"] = one.person, starts[said], found.confidence[said]
    return Prediction(layout.segments(scheme, one.person, starts, ends, labels, confidence), steps=steps)


def _summary(seconds: float, recordings: int) -> str:
    length = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    return f"{length} of labels in {counted(recordings, 'recording')}"
