"""An edit is a value: the records that go and the records that come."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

from kinegraph.core.bulk import grouped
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
        for record in going.keys() & coming.keys():
            del going[record], coming[record]
        return cls(title, tuple(going), tuple(coming))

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
    def going(self) -> dict[type[Record], list[Record]]:
        """What it removes, by kind."""
        return dict(grouped(self.removed, type))

    @cached_property
    def coming(self) -> dict[type[Record], list[Record]]:
        """What it adds, by kind."""
        return dict(grouped(self.added, type))

    def touches(self, *kinds: type) -> bool:
        return any(kind in self.going or kind in self.coming for kind in kinds)

    def removes(self, kind: type[R]) -> list[R]:
        return cast(list[R], self.going.get(cast(type[Record], kind), []))

    def adds(self, kind: type[R]) -> list[R]:
        return cast(list[R], self.coming.get(cast(type[Record], kind), []))

    def applied(self, kind: type[R], records: Iterable[R]) -> list[R]:
        """What becomes of `records`, with all that the edit adds of their kind."""
        gone = {record.id for record in self.removes(kind)}
        return [record for record in records if record.id not in gone] + self.adds(kind)
