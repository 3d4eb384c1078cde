"""Who is in which group in one frame: the connected parts of the user's links and the predicted edges."""

from collections.abc import Iterable, Sequence


def groups_of(
    people: Sequence[int], links: Iterable[tuple[int, int, bool]], edges: Iterable[tuple[int, int]] | None
) -> dict[int, tuple[int, bool]]:
    """For each person whose group is known, its number from 1, and whether it took the model to know it.

    `edges` is None when there is no predicted graph. An edge that would join two who are apart is passed over.
    """
    part = {person: person for person in people}
    links = [link for link in links if link[0] in part and link[1] in part]

    def join(one: int, other: int) -> None:
        old, new = part[other], part[one]
        part.update({person: new for person, root in part.items() if root == old})

    def apart() -> set[tuple[int, int]]:
        pairs = {(part[one], part[other]) for one, other, together in links if not together}
        return pairs | {(other, one) for one, other in pairs}

    for one, other, together in links:
        if together and part[one] != part[other]:
            join(one, other)
    linked = {person for link in links for person in link[:2]}
    known = [person for person in people if person in linked or len(people) == 1]
    if edges is not None:
        said, settled = apart(), list[int]()
        for person in known:
            if all(part[person] == part[other] or (part[person], part[other]) in said for other in settled):
                settled.append(person)
        known = settled
        for one, other in edges:
            if (
                one in part
                and other in part
                and part[one] != part[other]
                and (part[one], part[other]) not in said
            ):
                join(one, other)
                said = apart()
    numbers: dict[int, int] = {}
    return {
        person: (numbers.setdefault(part[person], len(numbers) + 1), person not in known)
        for person in (known if edges is None else people)
    }
