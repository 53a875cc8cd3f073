"""Where each submission stands: its checks, a person's marks and the late policy, added up."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograder.classroom.gradebook import Gradebook, Marks
from autograder.classroom.late import days_late, penalty_percent, read_times
from autograder.classroom.roster import kept_roster, missing
from autograder.classroom.text import points, some
from autograder.core import layout
from autograder.core.course import Course, Lesson
from autograder.core.results import Results, Row

Status = Literal["graded", "unmarked", "missing", "unreadable", "grader_error", "needs_regrade"]


@dataclass(slots=True)
class Standing:
    student: str
    name: str
    lesson: Lesson | None
    status: Status
    row: Row | None = None
    # The points of the exercises and of the written answer, with manual marks and extra credit.
    code: float | None = None
    written: float | None = None
    submitted_at: datetime | None = None
    # None where the time or the due date is unknown.
    days_late: int | None = None
    late_percent: float = 0
    # What a person should look at.
    flags: list[str] = field(default_factory=list)

    @property
    def max_total(self) -> float | None:
        return self.lesson.max_score + self.lesson.config.written_points if self.lesson else None

    def final(self, zero: tuple[str, ...] = ()) -> tuple[float, float] | None:
        """The late penalty and the grade after it. Only a status in `zero` turns into 0."""
        if self.status != "graded" and self.status not in zero:
            return None
        earned = (self.code or 0) + (self.written or 0)
        penalty = earned * self.late_percent / 100
        return penalty, earned - penalty


class Term:
    """One results folder, with its roster and the times that the instructor supplied."""

    def __init__(self, course: Course, out: Path, results: Results) -> None:
        self.course = course
        self.out = out
        self.results = results
        self.roster = kept_roster(out)
        self.times = read_times(out, course)
        self.lessons = {lesson.id: lesson for lesson in course.lessons}
        self.rows = [r for r in results.submissions if r.lesson is None or r.lesson in self.lessons]
        self._unplaced: dict[str, list[str]] = defaultdict(list)
        for row in self.rows:
            if row.lesson is None:
                self._unplaced[row.student].append(row.file)

    def name(self, row: Row) -> str:
        return self.roster.get(row.student) or row.name or ""

    def warnings(self) -> list[str]:
        students = {row.student for row in self.rows}
        found = []
        if gone := {str(r.lesson) for r in self.results.submissions if r.lesson} - {*self.lessons}:
            found.append(f"Not in course.yml, so left out of the grades: {some(gone)}.")
        if self.roster and (strangers := students - set(self.roster)):
            found.append(f"Handed in work but not on the roster: {some(strangers)}.")
        known = students | set(self.roster)
        for where, names in (
            ("course.yml gives an extension to", set(self.course.config.extensions)),
            ("times.csv has a time for", {student for student, _ in self.times}),
        ):
            if unknown := names - known:
                found.append(f"{where} {some(unknown)}, but no submission has such an id.")
        for student, dates in self.course.config.extensions.items():
            for lesson in dates:
                own, usual = self.course.due(lesson, student), self.course.due(lesson)
                if own and usual and own < usual:
                    found.append(f"The extension of {student} ends before {lesson} is due.")
        return found

    def handed_in(self, book: Gradebook) -> Iterator[tuple[Standing, Marks]]:
        for row in self.rows:
            marks = book.marks(row.lesson or "", book.folder(row.student))
            yield self._standing(row, marks), marks

    def absent(self) -> Iterator[Standing]:
        for lesson, students in missing(self.roster, self.results).items():
            for student in students if lesson in self.lessons else ():
                # Their unreadable file may be this very lesson.
                status: Status = "unreadable" if student in self._unplaced else "missing"
                yield Standing(student, self.roster[student], self.lessons[lesson], status)

    def _standing(self, row: Row, marks: Marks) -> Standing:
        lesson = self.lessons.get(row.lesson or "")
        standing = Standing(row.student, self.name(row), lesson, row.status, row)
        standing.submitted_at = self.times.get((row.student, row.lesson or ""), row.submitted_at)
        flags = standing.flags
        if lesson is None or row.status != "graded":
            flags.append(" ".join(["Not graded.", *row.notes]))
            if marks.cells:
                flags.append("It replaces a file that was graded; that score no longer counts.")
            return standing

        self._add_up(standing, lesson, row, marks)
        if row.blank:
            flags.append("The notebook is blank.")
        if files := self._unplaced.get(row.student):
            flags.append(f"{some(files)} can't be graded, and may be meant to replace this work.")
        due = self.course.due(lesson.id, row.student)
        if due and standing.submitted_at:
            standing.days_late = days_late(self.course.config.late, due, standing.submitted_at)
            standing.late_percent = penalty_percent(self.course.config.late, standing.days_late)
        elif row.marked_late and not standing.submitted_at:
            flags.append("The LMS marks it late but gives no time, so no penalty is applied.")
        return standing

    def _add_up(self, standing: Standing, lesson: Lesson, row: Row, marks: Marks) -> None:
        flags = standing.flags
        cells = {layout.check_id(name): name for name in lesson.exercises}
        graded_for = {name: result.max_score for name, result in row.exercises.items()}
        if graded_for != {name: exercise.points for name, exercise in lesson.exercises.items()}:
            standing.status = "needs_regrade"
            flags.append("The lesson's exercises or points have changed. Grade the file again.")
            return
        standing.code = sum(marks.cells[cell].score or 0 for cell in cells)
        written = marks.cells[layout.WRITTEN]
        standing.written = written.score
        if written.score is None:
            standing.status = "unmarked"
            if not written.answer:
                flags.append(f"No written answer was found. Look at {row.file} before marking.")
        for cell, mark in marks.cells.items():
            what = cells.get(cell, "the written answer")
            if cell not in cells and cell != layout.WRITTEN:
                if mark.manual or mark.extra:
                    flags.append(f"{cell} has left the lesson, so its manual mark doesn't count.")
            elif mark.outdated:
                flags.append(
                    f"The mark of {points(mark.score)} for {what} still counts, but the answer has "
                    "changed since. Confirm it in Formgrader."
                )
        if marks.flagged:
            flags.append("Flagged in Formgrader.")
