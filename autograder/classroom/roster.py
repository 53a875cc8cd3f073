"""Who is enrolled, and who of them has handed nothing in."""

import re
from collections import defaultdict
from pathlib import Path

from autograder.classroom.sheets import Sheet, heading_key, plain_id, read_sheet
from autograder.core.errors import CourseError
from autograder.core.results import Results

ROSTER = "roster.csv"
_IDS = (
    *("identifier", "id", "student id", "studentid", "user id", "userid", "username", "login"),
    *("id number", "student number", "sid", "student", "email", "email address"),
)
# Moodle puts a word before the number, in the site's language.
PARTICIPANT = re.compile(r"[^\W\d]\D*?(\d+)")


def read_roster(path: Path) -> dict[str, str]:
    """Names by student id, from a plain list, a Canvas gradebook or a Moodle worksheet."""
    sheet = read_sheet(
        path,
        lambda keys: any(key in _IDS for key in keys),
        "a column of student ids. Start the file with the line: id,name",
    )
    column = sheet.column(*_IDS)
    assert column is not None
    moodle = _is_worksheet(sheet, column)
    canvas = sheet.keys[column] == "id" and {"sis login id", "section"} & set(sheet.keys)
    name_columns = _name_columns(sheet, column) or ([column + 1] if moodle else [])
    roster: dict[str, str] = {}
    for line, cells in sheet.rows:
        student = student_id(sheet, line, cells[column])
        name = " ".join(word for n in name_columns for word in plain_id(cells[n]).split())
        if moodle and (match := PARTICIPANT.fullmatch(student)):
            student = match[1]
        if not student and canvas and (not roster or heading_key(name) in ("", "points possible")):
            continue  # the posting and Points Possible rows
        if not student:
            raise CourseError(
                f"{path}, line {line}: the id is empty. Fill it in or remove the row."
            )
        if roster.setdefault(student, name) != name:
            raise CourseError(
                f"{path}, line {line}: the id {student} is both {roster[student]} and {name}. "
                "Give each student their own id."
            )
    if not roster:
        raise CourseError(f"{path} has a header and no students. Add a row for each.")
    return roster


def student_id(sheet: Sheet, line: int, cell: str) -> str:
    student = plain_id(cell)
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student, re.I):
        raise CourseError(
            f"{sheet.path}, line {line}: a spreadsheet has rounded the id to {student}. "
            "Use the file as it was downloaded, or format the column as text."
        )
    return student


def _is_worksheet(sheet: Sheet, column: int) -> bool:
    """Whether this is Moodle's: by its headings, or in another language by its maximum grade."""
    if sheet.keys[column] == "identifier":
        return "grade" in sheet.keys
    shared = (set(values) for values in zip(*(cells for _, cells in sheet.rows), strict=True))
    return (
        len(sheet.header) >= 6
        and all(PARTICIPANT.fullmatch(plain_id(cells[0])) for _, cells in sheet.rows)
        and any(len(v) == 1 and re.fullmatch(r"\d+[.,]\d\d", v.pop()) for v in shared)
    )


def _name_columns(sheet: Sheet, id_column: int) -> list[int]:
    whole = sheet.column("full name", "student name", "name", "student")
    first = sheet.column("first name", "firstname", "given name")
    last = sheet.column("last name", "lastname", "surname", "family name")
    if first is not None and last is not None:
        return [first, last]
    return [n for n in (whole, last, first) if n is not None and n != id_column][:1]


def kept_roster(out: Path) -> dict[str, str]:
    """The roster in a results folder; empty if it has none."""
    return read_roster(out / ROSTER) if (out / ROSTER).exists() else {}


def missing(roster: dict[str, str], results: Results) -> dict[str, list[str]]:
    """For each lesson that anyone handed in, the enrolled students who have no row for it."""
    present: dict[str, set[str]] = defaultdict(set)
    for row in results.submissions:
        if row.lesson is not None:
            present[row.lesson].add(row.student)
    absent = {lesson: [s for s in roster if s not in present[lesson]] for lesson in sorted(present)}
    return {lesson: students for lesson, students in absent.items() if students}
