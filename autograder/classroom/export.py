"""Final grades, as a plain table or filled into the sheet that came from an LMS."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.classroom.lms import GradeSheet, canvas_column, number, read_canvas, read_moodle
from autograder.classroom.standing import Standing
from autograder.classroom.table import grades_csv
from autograder.classroom.text import points, some
from autograder.core.course import Lesson
from autograder.core.errors import CourseError

_HELD = {
    "unmarked": "the written answer isn't marked (--zero unmarked counts the exercises alone)",
    "missing": "nothing was handed in (--zero missing gives 0)",
    "unreadable": "the file can't be read (--zero unreadable gives 0)",
    "grader_error": "the grader failed (run `grade` again)",
    "needs_regrade": "the lesson has changed (run `grade` again)",
}


@dataclass
class Export:
    text: str = ""
    grades: int = 0
    notes: list[str] = field(default_factory=list)


def _held_notes(label: str, held: dict[str, list[str]]) -> list[str]:
    return [f"{label}: no grade for {some(who)}: {_HELD[why]}." for why, who in held.items()]


def _late_notes(standings: list[Standing]) -> list[str]:
    undated = {
        s.student
        for s in standings
        if s.lesson and s.code is not None and s.submitted_at is None
        if s.lesson.course.due(s.lesson.id, s.student) or (s.row and s.row.marked_late)
    }
    advice = "so no late penalty was applied. To apply one, list the times in times.csv"
    return [f"No time stamp for {some(undated)}, {advice}."] if undated else []


def export_csv(standings: list[Standing], lessons: list[Lesson], zero: tuple[str, ...]) -> Export:
    chosen = [s for s in standings if not lessons or s.lesson in (*lessons, None)]
    held: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    export = Export(grades_csv(chosen, zero))
    for standing in chosen:
        if standing.final(zero) is None:
            lesson = standing.lesson.id if standing.lesson else "Unknown lesson"
            held[lesson][standing.status].append(standing.student)
        else:
            export.grades += 1
    for lesson in sorted(held):
        export.notes += _held_notes(lesson, held[lesson])
    export.notes += _late_notes(chosen)
    return export


def export_lms(
    standings: list[Standing],
    lessons: list[Lesson],
    zero: tuple[str, ...],
    *,
    lms: str,
    path: Path,
    title: str | None,
) -> Export:
    grades = read_canvas(path, title) if lms == "canvas" else read_moodle(path, title)
    handed_in = [standing for standing in standings if standing.row]
    rows = _join(grades, {standing.student for standing in handed_in})
    on_sheet = {student for _, student, _ in rows}
    present = [s.lesson for s in handed_in if s.lesson and s.student in on_sheet]
    if not present:
        raise CourseError(
            f"No student in {path} has a graded submission. Its ids look like "
            f"{some(ids[0] for _, ids in grades.students[:3])}, and the submissions' like "
            f"{some({s.student for s in handed_in[:3]})}. Is it the sheet of this assignment?"
        )
    export = Export()
    single = lms == "moodle" or title is not None
    targets = _targets(grades, lessons, sorted(set(present), key=lambda x: x.id), single, export)
    by_key = {(s.student, s.lesson): s for s in handed_in}
    for column, group in targets.items():
        _fill(grades, column, group, rows, by_key, zero, export)
    wanted = {lesson for group in targets.values() for lesson in group}
    exported = [standing for standing in handed_in if standing.lesson in wanted]
    if strangers := {standing.student for standing in exported} - on_sheet:
        export.notes.append(f"Graded, but not in the sheet: {some(strangers)}.")
    export.notes += _late_notes(exported)
    export.text = grades.text()
    return export


def _join(grades: GradeSheet, students: set[str]) -> list[tuple[list[str], str | None, str]]:
    """Each row's cells, the student who handed in work for it, and what to call the row."""

    def as_number(text: str) -> str:
        # What a spreadsheet may have made of an id: 007 as 7, and 1234 as 1234.0 or 1,234.
        if re.fullmatch(r"\d{1,3}([,. \xa0\u202f']\d{3})+", text):
            text = re.sub(r"\D", "", text)
        return match[1] if (match := re.fullmatch(r"0*(\d+)(?:[.,]0{1,2})?", text)) else text

    found: dict[int, str] = {}
    for spell in (str, as_number):
        for rank in range(max((len(ids) for _, ids in grades.students), default=0)):
            free: dict[str, list[str]] = defaultdict(list)
            for student in students - set(found.values()):
                free[spell(student)].append(student)
            for n, (_, ids) in enumerate(grades.students):
                fits = free.get(spell(ids[rank]), []) if rank < len(ids) else []
                if n not in found and len(fits) == 1:
                    found[n] = fits[0]
    return [(c, found.get(n), found.get(n, ids[0])) for n, (c, ids) in enumerate(grades.students)]


def _targets(
    grades: GradeSheet, named: list[Lesson], present: list[Lesson], single: bool, export: Export
) -> dict[int, list[Lesson]]:
    """The lessons that add up to each column."""
    if single:
        if not named and len(present) > 1:
            raise CourseError(
                f"These students have work for {some((x.id for x in present), most=20)}. "
                "Say which goes in the column with --lesson; repeat it to add lessons up."
            )
        return {next(iter(grades.columns)): named or present}
    targets: dict[int, list[Lesson]] = defaultdict(list)
    unplaced = []
    for lesson in named or present:
        if (column := canvas_column(grades, lesson)) is None:
            unplaced.append(lesson.id)
        else:
            targets[column].append(lesson)
    if unplaced:
        headings = some((grades.sheet.header[n] for n in grades.columns), most=30)
        message = (
            f"No column of {grades.sheet.path} is named for {some(unplaced)}. Choose one with "
            f"--lesson {unplaced[0]} --column TITLE, from: {headings}."
        )
        if named or not targets:
            raise CourseError(message)
        export.notes.append(message)
    return targets


def _fill(
    grades: GradeSheet,
    column: int,
    lessons: list[Lesson],
    rows: list[tuple[list[str], str | None, str]],
    standings: dict[tuple[str, Lesson | None], Standing],
    zero: tuple[str, ...],
    export: Export,
) -> None:
    heading = grades.sheet.header[column]
    ours = sum(lesson.max_score + lesson.config.written_points for lesson in lessons)
    theirs = grades.maximum(column) or ours
    scaled = f", out of {points(ours)} points"
    if theirs != ours:
        scaled = f", scaled from {points(ours)} to {points(theirs)} points"
    export.notes.append(f"{heading} takes {' + '.join(lesson.id for lesson in lessons)}{scaled}.")
    held: dict[str, list[str]] = defaultdict(list)
    replaced, standing_on, excused = [], [], []
    for cells, student, label in rows:
        before = cells[column].strip()
        if before and number(before) is None:
            excused.append(f"{label} ({before})")
            continue
        absent = Standing(label, "", None, "missing")
        # A file whose lesson is unknown may be the one that seems to be missing.
        fallback = standings.get((student or "", None), absent)
        parts = [standings.get((student or "", lesson), fallback) for lesson in lessons]
        finals = [part.final(zero) for part in parts]
        if None in finals:
            held[parts[finals.index(None)].status].append(label)
        elif not before or any(part.code is not None for part in parts):
            total = sum(final[1] for final in finals if final)
            cells[column] = grades.cell(total * theirs / ours)
            export.grades += 1
            if before and number(before) != number(cells[column]):
                replaced.append(f"{label} ({before} → {cells[column]})")
            continue
        # A grade that a person typed for missing work outranks --zero.
        if before:
            standing_on.append(f"{label} ({before})")
    export.notes += _held_notes(heading, held)
    for what, who in (
        ("changed the sheet's grade for", replaced),
        ("the sheet's earlier grade still stands for", standing_on),
        ("left as it was for", excused),
    ):
        if who:
            export.notes.append(f"{heading}: {what} {some(who, most=20)}.")
