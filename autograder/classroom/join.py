"""Which row of an LMS sheet is which graded student's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from autograder.classroom.lms import Person


def join(people: list[Person], names: dict[str, str]) -> list[str | None]:
    """The student for each row, if any. `names` has what the download called each student."""
    found: dict[int, str] = {}
    # Moodle files a group's work under the group's number, which may be a stranger's as well.
    groups = _index(names, lambda student: _group_key(names[student]))
    free = set(names)
    for n, person in enumerate(people):
        if person.group and (fits := groups.get(_group_key(person.group), [])):
            free -= set(fits)
            if len(fits) == 1:
                found[n] = fits[0]

    # Numbers in two columns can coincide, so the column that fits most students goes first.
    loose = {_as_retyped(student) for student in free}
    columns = sorted(
        zip(*(person.ids for person in people), strict=True),
        key=lambda ids: -sum(_as_retyped(id) in loose for id in ids),
    )
    for ids in columns:
        for spell in (str, _as_retyped):
            index = _index(free, spell)
            for n, id in enumerate(ids):
                if n not in found and len(fits := index.get(spell(id), [])) == 1:
                    found[n] = fits[0]
            free -= set(found.values())
    return [found.get(n) for n in range(len(people))]


def _index(students: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for student in students:
        index[key(student)].append(student)
    return index


def _as_retyped(id: str) -> str:
    """An id without what people and spreadsheets change: Ada as ada, 007 as 7, 1234 as 1,234."""
    if re.fullmatch(r"\d{1,3}([,. \xa0\u202f']\d{3})+", id):
        id = re.sub(r"\D", "", id)
    return match[1] if (match := re.fullmatch(r"0*(\d+)(?:[.,]0{1,2})?", id)) else id.casefold()


def _group_key(name: str) -> str:
    """A group's name without what Moodle drops to make a file name of it."""
    return re.sub(r"""[\s_&<>"`|':\\/]""", "", name)
