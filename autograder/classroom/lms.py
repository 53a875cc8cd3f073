"""Reading the grade sheets of Canvas and Moodle: who is on which row, and where a grade goes."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.roster import PARTICIPANT, student_id
from autograder.classroom.sheets import Sheet, csv_text, heading_key, plain_id, read_sheet
from autograder.classroom.text import points, some
from autograder.core.course import Lesson
from autograder.core.errors import CourseError

_ASSIGNMENT = re.compile(r"(.*?)\s*[(（]\d+[)）]", re.S)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[Ee][-+]?\d\d?)?")


@dataclass
class Person:
    """One student's row."""

    cells: list[str]
    # The ids that they may have been graded under, best first.
    ids: list[str]
    group: str = ""


@dataclass
class GradeSheet:
    sheet: Sheet
    students: list[Person]
    # The columns that take grades, each with the line and the cell that give its points.
    columns: dict[int, tuple[int, str]]
    delimiter: str = ","
    decimal_mark: str = "."
    # The LMS takes no grade below 0 or above the maximum.
    bounded: bool = False

    def maximum(self, column: int) -> float | None:
        line, cell = self.columns[column]
        value = number(cell)
        if cell.strip() and (value is None or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell.strip())):
            raise CourseError(
                f"{self.sheet.path}, line {line}: can't tell how many points {cell.strip()!r} is. "
                "Write it as a plain number, such as 12 or 12.50."
            )
        return value

    def cell(self, value: float) -> str:
        return points(value).replace(".", self.decimal_mark)

    def text(self) -> str:
        return csv_text([self.sheet.header, *(c for _, c in self.sheet.rows)], self.delimiter)


def number(cell: str) -> float | None:
    """A grade with either decimal mark. Neither LMS groups digits in a number under 1,000."""
    text = unicodedata.normalize("NFKC", plain_id(cell))
    if grouped := re.fullmatch(r"(\d{1,3})[,. '](\d{3})([.,]\d+)", text):
        text = "".join(grouped.groups())
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _find(sheet: Sheet, title: str, among: list[int]) -> int:
    """The column with this heading, which needn't include Canvas's number in brackets."""
    for spell in (str, lambda heading: _ASSIGNMENT.sub(r"\1", heading)):
        found = [n for n in among if heading_key(spell(sheet.header[n])) == heading_key(title)]
        if len(found) == 1:
            return found[0]
    headings = some((sheet.header[n] for n in among), most=30)
    raise CourseError(f"{sheet.path} has no single column {title!r}. Choose from: {headings}.")


def read_canvas(path: Path, title: str | None) -> GradeSheet:
    sheet = read_sheet(
        path,
        lambda keys: "id" in keys and any(key != "id" and key for key in keys),
        "an ID column. In Canvas, use Grades > Export > Export Entire Gradebook",
    )
    found = (sheet.column(name) for name in ("id", "sis user id", "sis login id"))
    ids = [column for column in found if column is not None]
    columns = [n for n, heading in enumerate(sheet.header) if _ASSIGNMENT.fullmatch(heading)]
    if not columns:
        raise CourseError(
            f"{path} has no assignment column, such as `Softmax (1234)`. "
            "Create the assignment in Canvas and export the gradebook again."
        )
    if title is not None:
        columns = [_find(sheet, title, columns)]
    students = [
        Person(
            cells, [student_id(sheet, line, cells[ids[0]]), *(plain_id(cells[n]) for n in ids[1:])]
        )
        for line, cells in sheet.rows
        if cells[ids[0]].strip()
    ]
    # The label is in the site's language, so the row is known by having numbers and no id.
    unnamed = [
        (line, cells) for line, cells in sheet.rows if not any(cells[n].strip() for n in ids)
    ]
    possible = [row for row in unnamed if "points possible" in map(heading_key, row[1])]
    possible += [row for row in unnamed if any(number(row[1][n]) is not None for n in columns)]
    if not possible:
        raise CourseError(f"{path} has lost its Points Possible row. Export the gradebook again.")
    line, cells = possible[0]
    figures = [row[n] for _, row in sheet.rows for n in columns if number(row[n]) is not None]
    marks = [mark for figure in figures for mark in re.findall(r"([.,])\d+\s*$", figure)]
    # Canvas pairs semicolons with a decimal comma, and reads numbers by the user's locale.
    comma = marks[0] == "," if marks else sheet.delimiter == ";"
    maxima = {n: (line, cells[n]) for n in columns}
    delimiter = ";" if sheet.delimiter == ";" else ","
    return GradeSheet(sheet, students, maxima, delimiter, "," if comma else ".")


def canvas_column(grades: GradeSheet, lesson: Lesson) -> int | None:
    """The assignment that is named for this lesson, if there is one."""

    def words(text: str) -> str:
        return " " + " ".join(word.lstrip("0") or "0" for word in heading_key(text).split()) + " "

    titles = {n: words(_ASSIGNMENT.sub(r"\1", grades.sheet.header[n])) for n in grades.columns}
    position, _, topic = lesson.id.partition("_")
    names = [words(name) for name in (lesson.id, f"lesson {position}", lesson.title)]
    # A bare topic must be the whole title: "Softmax quiz" is some other assignment.
    exact = [n for n, title in titles.items() if title in (*names, words(topic))]
    found = exact or [n for n, title in titles.items() if any(name in title for name in names[:2])]
    if len(found) > 1:
        raise CourseError(
            f"{lesson.id} could go in {some(grades.sheet.header[n] for n in found)}. "
            f"Choose with --lesson {lesson.id} --column TITLE."
        )
    return found[0] if found else None


def read_moodle(path: Path, title: str | None) -> GradeSheet:
    sheet = read_sheet(
        path,
        lambda keys: {"identifier", "grade"} <= set(keys) or sum(map(bool, keys)) >= 6,
        "the columns of a grading worksheet. In the assignment, use Download grading worksheet",
    )
    identifier = sheet.column("identifier") or 0
    students = [
        (line, cells, match[1])
        for line, cells in sheet.rows
        if (match := PARTICIPANT.fullmatch(plain_id(cells[identifier])))
    ]
    if not students:
        raise CourseError(
            f"{path} has no row for a participant, such as `Participant 1234`. "
            "In the assignment, use Download grading worksheet."
        )
    if sheet.column("scale") is not None:
        raise CourseError(f"{path} grades on a scale. Set the assignment's grade type to Point.")
    grade, maximum = sheet.column("grade"), sheet.column("maximum grade")
    group = sheet.column("group")
    if maximum is None and grade is None:
        # In every language the maximum follows the grade, and is the last number all rows share.
        for n in range(identifier + 2, len(sheet.header)):
            values = {number(cells[n]) for _, cells, _ in students}
            if len(values) == 1 and values.pop():
                # Where there is no group, the status stands there, and matches no upload's name.
                maximum, grade, group = n, n - 1, n - 2
    if title is not None:
        grade = _find(sheet, title, list(range(len(sheet.header))))
    if grade is None or maximum is None:
        raise CourseError(
            f"{path} lacks the Grade or Maximum grade column. Download the worksheet again."
        )
    line, cells, _ = students[0]
    for other, row, _ in students:
        # Every grade is scaled to it, so a cell that was lost or overtyped must not pass.
        if not row[maximum].strip() or number(row[maximum]) != number(cells[maximum]):
            raise CourseError(
                f"{path}, line {other}: the maximum grade is empty, or isn't the same in every "
                "row. Download the worksheet again."
            )
    maxima = {grade: (line, cells[maximum])}
    found = [sheet.column(name) for name in ("id number", "username")]
    people = []
    for _, cells, participant in students:
        emails = (cell.strip() for cell in cells if re.fullmatch(r"\S+@\S+", cell.strip()))
        ids = [participant, next(emails, ""), *(plain_id(cells[n]) for n in found if n is not None)]
        people.append(Person(cells, ids, plain_id(cells[group]) if group else ""))
    # Moodle reads commas between cells by default, and a decimal point in every language.
    return GradeSheet(sheet, people, maxima, bounded=True)
