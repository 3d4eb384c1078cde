"""Which frame of which recording a label file means by a scene's name or a picture's."""

import os
import re
from collections import defaultdict
from operator import attrgetter, itemgetter
from pathlib import Path, PurePosixPath

from kinegraph.core.bulk import grouped, paced
from kinegraph.core.formats.contents import Contents, Figure, Shot
from kinegraph.core.formats.media import whereabouts
from kinegraph.core.formats.placing.draft import Draft, folded
from kinegraph.core.formats.registry import IMAGES, stem_of
from kinegraph.core.formats.source import members

_VIDEO_FRAME = re.compile(r"frame_([0-9]{6,8})")
"""How CVAT names the frames of a video when it exports them as pictures."""


class PictureIndex:
    """The recording and frame of each image file in the project."""

    def __init__(self, draft: Draft) -> None:
        self._by_name: dict[str, list[tuple[Path, int, int]]] = defaultdict(list)
        for media in paced(draft.media.values(), draft.pulse):
            place = whereabouts(draft.project.path.parent, media) if media.kind == "pictures" else None
            if media.format == "image":
                files = [place or Path(media.path)]
            else:
                files = members(place, IMAGES) if place and media.format == "clip" else []
            for frame, file in enumerate(files):
                self._by_name[folded(stem_of(file))].append((file, media.recording, frame))

    def find(self, draft: Draft, picture: str, line: int) -> tuple[int, int] | None:
        """Among files of one name, the one whose path ends most like `picture`, and then the nearest."""
        wanted = PurePosixPath(picture.replace("\\", "/"))
        found = self._by_name.get(folded(stem_of(wanted)), [])
        if draft.options.recording:
            found = [entry for entry in found if entry[1] == draft.find(draft.options.recording)]
        meant = Path(os.path.normpath(draft.path.parent / wanted))

        def fit(file: Path) -> tuple[int, ...]:
            ending = os.path.commonprefix([file.parent.parts[::-1], meant.parent.parts[::-1]])  # noqa: RUF071
            return len(ending), len(os.path.commonprefix([file.parts, meant.parts])), file.name == wanted.name  # noqa: RUF071

        ranked = sorted(((fit(file), recording, frame) for file, recording, frame in found), reverse=True)
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise draft.error(
                f"several pictures are called {wanted.name}. Say which recording with --recording", line
            )
        return ranked[0][1:] if ranked else None


def by_recording(
    draft: Draft, contents: Contents, index: PictureIndex, create: bool
) -> dict[int, list[tuple[int, Figure]]]:
    """Each recording's figures with their frames, in order.

    With `create`, a scene that the project lacks becomes a recording without pictures.
    """
    shots = grouped(paced(contents.figures, draft.pulse), attrgetter("shot"))
    places: dict[Shot, tuple[int, int]] = {}
    named: dict[Shot, Shot] = {}
    for shot, figures in paced(shots.items(), draft.pulse):
        if not shot.picture or shot.scene in draft.recordings:
            named[shot] = shot
            continue
        stem = stem_of(PurePosixPath(shot.picture.replace("\\", "/")))
        numbered = _VIDEO_FRAME.fullmatch(stem)
        if not (shot.scene and numbered) and (place := index.find(draft, shot.picture, figures[0].line)):
            places[shot] = place
        elif shot.scene:
            named[shot] = shot
        else:
            named[shot] = Shot(frame=int(numbered[1])) if numbered else Shot(stem or "picture")
    recordings = draft.recordings_for((shot.scene for shot in named.values()), contents, create)
    places |= {shot: (recordings[meant.scene], meant.frame) for shot, meant in named.items()}
    scenes: dict[int, list[tuple[int, Figure]]] = defaultdict(list)
    for shot, figures in paced(shots.items(), draft.pulse):
        recording, frame = places[shot]
        scenes[recording] += [(frame, figure) for figure in figures]
    return {recording: sorted(rows, key=itemgetter(0)) for recording, rows in scenes.items()}
