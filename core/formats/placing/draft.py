"""A project as an import would leave it. Names become records here, and the changes become one edit."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from kinegraph.core.bulk import unheard
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import stem_of
from kinegraph.core.formats.source import BadFile
from kinegraph.core.formats.syntax.cells import epoch_seconds
from kinegraph.core.progress import Pulse
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Media, Person, Record, Recording, new_id
from kinegraph.core.project.store import Project
from kinegraph.core.wording import listed


def folded(name: str) -> str:
    """A name without what file systems and spreadsheets change: its case and the way its accents are stored."""
    return unicodedata.normalize("NFC", name).casefold()


class Draft:
    def __init__(self, project: Project, options: ImportOptions) -> None:
        self.project, self.options = project, options
        self.scheme = project.scheme()
        self.recordings = {recording.name: recording for recording in project.records(Recording)}
        self.media = {media.id: media for media in project.records(Media)}
        self.touched: dict[int, None] = {}
        """The recordings that the import concerns, in order."""
        self.path = Path()
        """The file that is being placed."""
        self.pulse: Pulse = unheard
        """Called often while it is placed, so that the import can be cancelled."""
        self.notes: list[tuple[Path, str]] = []
        self.homes = {_home(Path(media.path)): media.recording for media in self.media.values()}
        """The recording of each folder and name that media have."""
        self.open_facing = False
        """The import made the tier `facing`, and no file said whether it is given."""
        self._folded = {folded(name): name for name in self.recordings}
        self._data: dict[int, RecordingData] = {}
        self._removed: dict[int, Record] = {}
        self._added: dict[int, Record] = {}

    def error(self, cause: str, line: int = 0) -> BadFile:
        return BadFile(self.path, cause, line)

    def note(self, text: str) -> None:
        self.notes.append((self.path, text))

    def edit(self, title: str) -> Edit:
        return Edit.of(title, self._removed.values(), self._added.values())

    def data(self, recording: int) -> RecordingData:
        if recording not in self._data:
            self._data[recording] = self.project.load(recording)
        return self._data[recording]

    def change(self, recording: int, removed: Iterable[Record] = (), added: Iterable[Record] = ()) -> None:
        """Change the records of one recording, or with `NOBODY` those of the scheme."""
        self.pulse()
        edit = Edit("", tuple(removed), tuple(added))
        for record in edit.removed:
            if self._added.pop(record.id, None) is None:
                self._removed[record.id] = record
        self._added |= {record.id: record for record in edit.added}
        if not recording:
            self.scheme = self.scheme.after(edit)
            return
        self._data[recording] = data = self.data(recording).changed_by(edit)
        self.recordings[data.name] = data.recording
        self.touched[recording] = None
        for media in data.media:
            self.media[media.id] = media
            self.homes.setdefault(_home(Path(media.path)), recording)

    def new_recording(self, name: str) -> int:
        recording = Recording(new_id(), name, self.options.subject)
        self._data[recording.id] = RecordingData(recording, self.project.path.parent)
        self._folded.setdefault(folded(name), name)
        self.change(recording.id, added=[recording])
        return recording.id

    def lengthen(self, recording: int, frames: int) -> None:
        """A recording without media lasts as long as its labels."""
        old = self.data(recording).recording
        self.change(recording, [old], [old._replace(frames=max(old.frames, frames, 1))])

    def find(self, name: str, near: bool = False) -> int:
        """The recording of that name, or `NOBODY`. With `near`, one whose media lie beside the file comes first."""
        if near and (beside := self.homes.get((self.path.parent, name))):
            return beside
        bare = stem_of(PurePosixPath(name.replace("\\", "/")))
        for spelling in (name, self._folded.get(folded(name)), self._folded.get(folded(bare)), unquote(name)):
            if spelling in self.recordings:
                return self.recordings[spelling].id
        return NOBODY

    def recordings_for(
        self, names: Iterable[str], contents: Contents, create: bool = False
    ) -> dict[str, int]:
        """The recording that each name in a label file stands for. A blank name is the file's own."""
        names, chosen = list(dict.fromkeys(names)), self.options.recording
        if chosen and len(names) > 1:
            raise self.error(
                f"it has labels for {len(names)} recordings, so --recording cannot say which is meant"
            )
        found, lacking = {}, {}
        for name in names:
            own = chosen or name or contents.name or stem_of(self.path)
            others = [] if chosen else contents.aliases.get(name, [])
            found[name] = self.find(own, near=not (chosen or name)) or next(
                filter(None, map(self.find, others)), NOBODY
            )
            if create and name and not chosen and found[name] and own not in self.recordings:
                known = self.data(found[name])
                found[name] = known.id if known.media else NOBODY  # scenes that differ in case stay apart
            if not found[name]:
                lacking[name] = own
        if lacking and not (create or self.options.without_media):
            missing = listed([repr(name) for name in lacking.values()])
            raise self.error(
                f"the project has no recording {missing}. Import the media too, say which recording is meant "
                "with --recording, or give --without-media"
            )
        made = {own: self.new_recording(own) for own in dict.fromkeys(lacking.values())}
        return found | {name: made[own] for name, own in lacking.items()}

    def people(self, recording: int, names: Iterable[str], may_name_wearer: bool = True) -> dict[str, int]:
        """The person of each name, made if need be. A lone wearer takes the name if only one is given."""
        names, data = list(dict.fromkeys(names)), self.data(recording)
        known = {person.name: person for person in data.people.values()}
        given = [name for name in names if name]
        if may_name_wearer and len(given) == 1 and list(known) == [""]:
            wearer = known[""]._replace(name=given[0])
            self.change(recording, [known[""]], [wearer])
            return dict.fromkeys(names, wearer.id)
        everyone = list(dict.fromkeys([*known, *given]))
        lone = [data.people[person].name for person in data.wearers] if len(everyone) > 1 else everyone
        blank = lone[0] if may_name_wearer and len(lone) == 1 and "" not in known else ""
        meant = {name: name or blank for name in names}
        new = {name: Person(new_id(), recording, name) for name in meant.values() if name not in known}
        if "" in new and everyone:
            self.note(f"labels that name no person went to an unnamed one in {data.name}")
        self.change(recording, added=new.values())
        return {name: (known | new)[own].id for name, own in meant.items()}


def origin_of(data: RecordingData) -> float | None:
    """The seconds from 1970 at which the recording's clock is 0, if one of its files has dates."""
    return next((epoch_seconds(media.origin) - media.offset for media in data.media if media.origin), None)


def _home(path: Path) -> tuple[Path, str]:
    return path.parent, stem_of(path)
