"""A project in a folder, with short ways to put files in and read it back by names."""

import csv

from formats.synthetic import saved

from kinegraph.core.formats.exporting import export
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.media import load_channels
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.project.store import Project


class Desk:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.project = Project(folder / "study.kinegraph", create=True)
        self.project.database.sql.execute("PRAGMA synchronous = OFF")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.project.close()

    def file(self, name, content):
        return saved(self.folder / name, content)

    def take(self, *paths, **options):
        imported = plan_import(self.project, paths, ImportOptions(**options))
        self.project.apply(imported.edit)
        self.notes = "\n".join(imported.notes)
        return imported.edit

    def add(self, name, content, **options):
        return self.take(self.file(name, content), **options)

    def data(self, name=None):
        (found,) = [data for data in self.project.load_all() if name in (None, data.name)]
        return found

    def names(self):
        return [recording.name for recording in self.project.recordings()]

    def channels(self, name=None, wearer=0):
        data = self.data(name)
        return load_channels(data, data.wearers[wearer])

    def segments(self, *fields):
        """Sorted tuples of the fields asked for: by default tier, label, start and end."""
        scheme, rows = self.project.scheme(), []
        for data in self.project.load_all():
            people = {0: ""} | {person.id: person.name for person in data.people.values()}
            for s in data.segments:
                named = {"recording": data.name, "person": people[s.person], "recipient": people[s.recipient]}
                named |= {"tier": scheme.tiers[s.tier].name, "label": scheme.labels[s.label].name}
                row = s._asdict() | named | {"start": round(s.start, 6), "end": round(s.end, 6)}
                rows.append(tuple(row[field] for field in fields or ("tier", "label", "start", "end")))
        return sorted(rows)

    def export(self, name, format=None, **options):
        self.notes = "\n".join(export(self.project, self.folder / name, format, **options).notes)
        return self.folder / name

    def rows(self, format, **options):
        with self.export("out.csv", format, **options).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def people(self, *columns, **options):
        return [",".join(row.get(column, "") for column in columns) for row in self.rows("people", **options)]
