"""What a project holds, in figures."""

from collections import defaultdict
from operator import attrgetter
from typing import Any

from kinegraph.core.bulk import grouped
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Media, Recording, Tier
from kinegraph.core.project.store import Project

_STAYS = """SELECT id, (SELECT until FROM boxes WHERE person = people.id ORDER BY time DESC LIMIT 1)
    - (SELECT MIN(time) FROM boxes WHERE person = people.id) FROM people WHERE recording = ?"""
"""For each person, the seconds from their first box to the end of their last."""


def has_boxes(project: Project) -> bool:
    with project.database.reading() as sql:
        return bool(sql.execute("SELECT 1 FROM boxes LIMIT 1").fetchone())


def labelled_share(project: Project, recording: Recording, at_hand: RecordingData) -> float:
    """How much of its people's time, and of its scene's, is labelled on their fullest tiers. Given tiers do not count.

    It reads no segments if `at_hand` is a snapshot of this recording.
    """
    with project.database.reading() as sql:
        tiers = {tier.id: tier.owner for tier in project.records(Tier, given=False)}
        if at_hand.id == recording.id:
            data = at_hand
            lanes = [
                (k.tier, k.rater, (one.spans["end"] - one.spans["start"]).sum())
                for k, one in data.lanes.items()
            ]
        else:
            data = RecordingData(
                recording, project.path, tuple(project.records(Media, recording=recording.id))
            )
            query = 'SELECT tier, rater, SUM("end" - start) FROM segments WHERE recording = ? GROUP BY 1, 2'
            lanes = sql.execute(query, (recording.id,)).fetchall()
        stays = sql.execute(_STAYS, (recording.id,)).fetchall()
    whole, wearers = data.span[1] - data.span[0], {media.person for media in data.media}
    room = {
        "scene": whole,
        "person": sum(whole if who in wearers or stay is None else stay for who, stay in stays),
    }
    lengths: dict[tuple[int, str], float] = defaultdict(float)
    for tier, rater, length in lanes:
        lengths[tier, rater] += length
    fullest = dict.fromkeys(tiers.values(), 0.0)
    for (tier, _), length in lengths.items():
        if tier in tiers:
            fullest[tiers[tier]] = max(fullest[tiers[tier]], length)
    return min(1.0, float(sum(fullest.values()) / (sum(room[owner] for owner in fullest) or 1)))


def describe(project: Project) -> dict[str, Any]:
    """The recordings, the scheme and the current models, as plain JSON values."""
    with project.database.reading() as sql:
        scheme, media = project.scheme(), grouped(project.records(Media), attrgetter("recording"))
        clocks = [
            RecordingData(one, project.path.parent, tuple(media[one.id])) for one in project.recordings()
        ]
        counts = {
            table: dict(sql.execute(f"SELECT recording, COUNT(*) FROM {table} GROUP BY 1"))
            for table in ("people", "segments", "links")
        }
        versions, predicted = project.results.current(), project.results.predicted()
    return {
        "recordings": [
            {
                "name": data.name,
                "subject": data.recording.subject,
                "frames": data.frames,
                "duration": round(data.span[1] - data.span[0], 6),
                "channels": sum(media.channels for media in data.media),
                **{table: count.get(data.id, 0) for table, count in counts.items()},
                "predicted": data.id in predicted,
            }
            for data in clocks
        ],
        "tiers": [
            {
                "name": tier.name,
                "owner": tier.owner,
                "parent": scheme.title(tier.parent) if tier.parent else None,
                "given": bool(tier.given),
                "labels": [label.name for label in scheme.labels_of(tier.id)],
            }
            for tier in scheme.tiers.values()
        ],
        "models": [
            {
                name: getattr(version, name)
                for name in ("kind", "method", "created", "score", "seconds", "summary")
            }
            for version in versions.values()
        ],
    }
