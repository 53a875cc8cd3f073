"""From the files that were handed in to one row, not yet graded, for each student and lesson."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.core.course import Course
from autograder.core.errors import Unreadable
from autograder.core.files import write_atomic
from autograder.core.notebook import parse_notebook, read_bytes
from autograder.core.program import extract
from autograder.core.recognition import NO_LESSON, is_script, open_file, recognise
from autograder.core.results import HandIn, Row, kept_file


@dataclass
class _Candidate:
    hand_in: HandIn
    sha256: str
    lesson: str | None
    problem: str | None


def select(
    course: Course,
    out: Path,
    files: Iterable[HandIn],
    earlier: list[Row],
    assigned: Collection[str] = (),
) -> list[Row]:
    """A readable file's row says `grader_error` until it is graded. Each file is kept in `out`.

    With `assigned` lessons, a damaged file does not replace last week's file of the same name.
    """
    known = {row.sha256: row.lesson for row in earlier if row.status == "graded"}
    known = {sha: lesson for sha, lesson in known.items() if lesson in course.config.lessons}
    by_student: dict[str, list[_Candidate]] = defaultdict(list)
    for hand_in in files:
        by_student[hand_in.student].append(_open(course, out, hand_in, known))
    everything = [candidate for group in by_student.values() for candidate in group]
    lessons = {c.lesson for c in everything if c.problem is None}
    open_to = assigned or course.config.lessons
    before = {(row.student, row.file): row.lesson for row in earlier if row.lesson in open_to}
    for candidate in everything:
        if candidate.lesson is None and candidate.problem != NO_LESSON:
            # A damaged resubmission must replace the earlier score, not sit unnoticed beside it.
            same_name = before.get((candidate.hand_in.student, candidate.hand_in.file))
            only = next(iter(lessons)) if len(lessons) == 1 else None
            candidate.lesson = same_name or only
    return [row for group in by_student.values() for row in _rows(course, group)]


def _open(course: Course, out: Path, hand_in: HandIn, known: dict[str, str | None]) -> _Candidate:
    opened = open_file(hand_in)
    sha256 = hashlib.sha256(opened.data).hexdigest()
    if not kept_file(out, sha256).exists():
        write_atomic(kept_file(out, sha256), opened.data)
    if not opened.problem and (lesson := known.get(sha256)):
        return _Candidate(hand_in, sha256, lesson, None)
    return _Candidate(hand_in, sha256, *recognise(course, hand_in, opened))


def _rows(course: Course, files: list[_Candidate]) -> list[Row]:
    strays = [c for c in files if c.problem and (is_script(c.hand_in) or c.problem == NO_LESSON)]
    strays = [c for c in strays if c.lesson is None or is_script(c.hand_in)]
    if len(strays) == len(files):
        strays = files[1:]
    groups: dict[tuple[str | None, str], list[_Candidate]] = defaultdict(list)
    for candidate in files:
        if candidate not in strays:
            key = candidate.lesson, "" if candidate.lesson else candidate.hand_in.file
            groups[key].append(candidate)
    ignored = [c.hand_in.file for c in strays if not is_script(c.hand_in)][:5]
    notes = [f"{file} belongs to no lesson, and was not graded." for file in ignored]
    return [_row(course, group, notes) for group in groups.values()]


def _row(course: Course, rivals: list[_Candidate], notes: list[str]) -> Row:
    chosen = rivals[0] if len(rivals) == 1 else max(rivals, key=lambda c: _rank(course, c))
    hand_in = chosen.hand_in
    notes = [*filter(None, [chosen.problem]), *hand_in.notes, *notes]
    if others := [c.hand_in.file for c in rivals if c.sha256 != chosen.sha256]:
        notes.append(
            f"Several files were handed in for this lesson. {hand_in.file} counts, "
            f"and not {', '.join(others[:5])}."
        )
    if chosen.problem is None and not PurePosixPath(hand_in.file).stem.endswith(str(chosen.lesson)):
        notes.append(f"The file was recognised as {chosen.lesson} by its content.")
    return Row(
        student=hand_in.student,
        lesson=chosen.lesson,
        file=hand_in.file,
        sha256=chosen.sha256,
        status="unreadable" if chosen.problem else "grader_error",
        max_score=course.lesson(chosen.lesson).max_score if chosen.lesson else None,
        notes=notes,
        name=hand_in.name,
        submitted_at=hand_in.submitted_at,
        marked_late=hand_in.marked_late,
    )


def _rank(course: Course, candidate: _Candidate) -> tuple[object, ...]:
    """The latest attempt that isn't blank, then the most answers, then the least like a copy."""
    hand_in, answers = candidate.hand_in, -1
    if candidate.problem is None and candidate.lesson:
        with suppress(Unreadable):
            notebook = parse_notebook(read_bytes(hand_in.path), hand_in.file)
            program = extract(course.lesson(candidate.lesson), notebook)
            answers = len(program.answers.keys() - program.untouched)
    moment = hand_in.submitted_at.timestamp() if hand_in.submitted_at else 0
    # An LMS numbers every attachment, so a later number on a PDF is no later attempt at the work.
    is_work = hand_in.file.lower().endswith((".ipynb", ".py", ".zip")) or answers >= 0
    return (
        is_work,
        moment,
        answers != 0,
        hand_in.attempt,
        answers,
        not is_script(hand_in),
        -len(hand_in.file),
        hand_in.file,
    )
