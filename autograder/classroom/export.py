"""Final grades, as a plain table or filled into the sheet that came from an LMS."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from autograder.classroom.join import join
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


def _zero_notes(label: str, zeroed: list[Standing]) -> list[str]:
    """Who got nothing for a lesson because of --zero, so that no such 0 passes unseen."""
    who: dict[str, set[str]] = defaultdict(set)
    for s in zeroed:
        due = s.lesson and s.lesson.course.due(s.lesson.id, s.student)
        early = s.status == "missing" and due and due > datetime.now(UTC)
        who[f"{s.status} work" + " that is not due yet" * bool(early)].add(s.student)
    return [f"{label}: 0 for the {what} of {some(ids, most=20)}." for what, ids in who.items()]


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
    zeroed: dict[str, list[Standing]] = defaultdict(list)
    for standing in chosen:
        lesson = standing.lesson.id if standing.lesson else "Unknown lesson"
        if standing.final(zero) is None:
            held[lesson][standing.status].append(standing.student)
        else:
            export.grades += 1
            if standing.code is None:
                zeroed[lesson].append(standing)
    for lesson in sorted({*held, *zeroed}):
        export.notes += _held_notes(lesson, held[lesson]) + _zero_notes(lesson, zeroed[lesson])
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
    found = join(grades.students, {s.student: s.row.name or "" for s in handed_in if s.row})
    rows = [(p.cells, s, s or p.ids[0]) for p, s in zip(grades.students, found, strict=True)]
    on_sheet = {student for _, student, _ in rows}
    present = [s.lesson for s in handed_in if s.lesson and s.student in on_sheet]
    if not present:
        raise CourseError(
            f"No student in {path} has a graded submission. Its ids look like "
            f"{some(person.ids[0] for person in grades.students[:3])}, and the submissions' like "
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
    replaced, standing_on, excused, cut, zeroed = [], [], [], [], []
    for cells, student, label in rows:
        before = cells[column].strip()
        if before and number(before) is None:
            excused.append(f"{label} ({before})")
            continue
        # A file whose lesson is unknown may be the one that seems to be missing.
        unplaced = standings.get((student or "", None))
        parts = [
            standings.get((student or "", lesson), unplaced)
            or Standing(label, "", lesson, "missing")
            for lesson in lessons
        ]
        finals = [part.final(zero) for part in parts]
        if None in finals:
            held[parts[finals.index(None)].status].append(label)
        elif not before or any(part.code is not None for part in parts):
            total = sum(final[1] for final in finals if final) * theirs / ours
            if grades.bounded and not 0 <= round(total, 2) <= theirs:
                cut.append(f"{label} ({points(total)})")
                total = min(max(total, 0), theirs)
            cells[column] = grades.cell(total)
            zeroed += [part for part in parts if part.code is None]
            export.grades += 1
            if before and number(before) != number(cells[column]):
                replaced.append(f"{label} ({before} → {cells[column]})")
            continue
        # A grade that a person typed for missing work outranks --zero.
        if before:
            standing_on.append(f"{label} ({before})")
    export.notes += _held_notes(heading, held) + _zero_notes(heading, zeroed)
    for what, who in (
        ("changed the sheet's grade for", replaced),
        ("the sheet's earlier grade still stands for", standing_on),
        ("left as it was for", excused),
        (f"kept between 0 and {points(theirs)}, as the LMS requires, for", cut),
    ):
        if who:
            export.notes.append(f"{heading}: {what} {some(who, most=20)}.")
