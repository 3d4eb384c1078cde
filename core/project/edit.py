"""An edit is a value: the records that go and the records that come."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from kinegraph.core.project.records import Record

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Edit:
    """One undo step. To change a record, remove it and add one with the same id."""

    title: str
    removed: tuple[Record, ...] = ()
    added: tuple[Record, ...] = ()

    @classmethod
    def of(cls, title: str, removed: Iterable[Record] = (), added: Iterable[Record] = ()) -> "Edit":
        """An edit that leaves out whatever is both removed and added unchanged."""
        going, coming = dict.fromkeys(removed), dict.fromkeys(added)
        return cls(
            title, tuple(r for r in going if r not in coming), tuple(r for r in coming if r not in going)
        )

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    def reversed(self) -> "Edit":
        return Edit(self.title, self.added, self.removed)

    def then(self, later: "Edit") -> "Edit":
        """One step that does this and then `later`, which was built on this one's result."""
        passing = set(self.added) & set(later.removed)
        return Edit.of(
            self.title,
            [*self.removed, *(record for record in later.removed if record not in passing)],
            [*(record for record in self.added if record not in passing), *later.added],
        )

    @cached_property
    def _kinds(self) -> set[type]:
        return {*map(type, self.removed), *map(type, self.added)}

    def touches(self, *kinds: type) -> bool:
        return not self._kinds.isdisjoint(kinds)

    def applied(self, kind: type[R], records: Iterable[R]) -> list[R]:
        """What becomes of `records`, with all that the edit adds of their kind."""
        if kind not in self._kinds:
            return list(records)
        gone = {record.id for record in self.removed}
        kept = [record for record in records if record.id not in gone]
        return kept + [record for record in self.added if type(record) is kind]
