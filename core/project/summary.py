"""What a project holds, in figures."""

from operator import attrgetter
from typing import Any

from kinegraph.core.bulk import grouped
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Media, Recording, Tier
from kinegraph.core.project.store import Project


def labelled_share(project: Project, recording: Recording, at_hand: RecordingData) -> float:
    """The share of a recording that its fullest lane covers, not counting given tiers.

    It reads no boxes or links, and no segments either if `at_hand` is a snapshot of this recording.
    """
    with project.database.reading() as sql:
        given = [tier.id for tier in project.records(Tier, given=True)]
        if at_hand.id == recording.id:
            start, end = at_hand.span
            lanes = [
                (key.tier, (lane.spans["end"] - lane.spans["start"]).sum())
                for key, lane in at_hand.lanes.items()
            ]
        else:
            start, end = RecordingData(
                recording, project.path, tuple(project.records(Media, recording=recording.id))
            ).span
            query = 'SELECT tier, SUM("end" - start) FROM segments WHERE recording = ? GROUP BY person, tier, rater'
            lanes = sql.execute(query, (recording.id,)).fetchall()
    fullest = max((length for tier, length in lanes if tier not in given), default=0)
    return min(1.0, float(fullest) / (end - start)) if end > start else 0.0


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
