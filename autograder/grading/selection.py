"""From the files that were handed in to one row, not yet graded, for each student and lesson."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.core.course import Course
from autograder.core.errors import Unreadable
from autograder.core.files import write_atomic
from autograder.core.notebook import parse_notebook, read_bytes
from autograder.core.program import extract, identify
from autograder.core.results import HandIn, Row, kept_file

_NO_LESSON = "The file belongs to no lesson of this course. Hand in the lesson's own notebook."


@dataclass
class _Candidate:
    hand_in: HandIn
    sha256: str
    lesson: str | None
    problem: str | None


def select(course: Course, out: Path, files: Iterable[HandIn], earlier: list[Row]) -> list[Row]:
    """A readable file's row says `grader_error` until it is graded. Each file is kept in `out`."""
    known = {row.sha256: row.lesson for row in earlier if row.status == "graded"}
    known = {sha: lesson for sha, lesson in known.items() if lesson in course.config.lessons}
    by_student: dict[str, list[_Candidate]] = defaultdict(list)
    for hand_in in files:
        by_student[hand_in.student].append(_open(course, out, hand_in, known))
    everything = [candidate for group in by_student.values() for candidate in group]
    lessons = {c.lesson for c in everything if c.problem is None}
    before = {(row.student, row.file): row.lesson for row in earlier}
    for candidate in everything:
        if candidate.lesson is None and candidate.problem != _NO_LESSON:
            # A damaged resubmission must replace the earlier score, not sit unnoticed beside it.
            same_name = before.get((candidate.hand_in.student, candidate.hand_in.file))
            only = next(iter(lessons)) if len(lessons) == 1 else None
            candidate.lesson = same_name if same_name in course.config.lessons else only
    return [row for group in by_student.values() for row in _rows(course, group)]


def _open(course: Course, out: Path, hand_in: HandIn, known: dict[str, str | None]) -> _Candidate:
    data, lesson, problem = b"", None, hand_in.problem
    try:
        data = b"" if problem else read_bytes(hand_in.path)
    except Unreadable as error:
        problem = str(error)
    sha256 = hashlib.sha256(data).hexdigest()
    if not problem and not (lesson := known.get(sha256)):
        try:
            found = identify(course, parse_notebook(data, hand_in.file))
            lesson, problem = (found.id, None) if found else (None, _NO_LESSON)
        except Unreadable as error:
            problem = str(error)
    if problem and not _is_script(hand_in):
        lesson = _guess(course, hand_in.file, data)
    if not kept_file(out, sha256).exists():
        write_atomic(kept_file(out, sha256), data)
    return _Candidate(hand_in, sha256, lesson, problem)


def _is_script(hand_in: HandIn) -> bool:
    return hand_in.file.lower().endswith(".py")


def _guess(course: Course, file: str, data: bytes) -> str | None:
    """The lesson of a file that can't be read, from what is left of it or else from its name."""

    def evidence(id: str) -> tuple[int, int]:
        names = course.lesson(id).exercises
        return sum(f'"answer-{name}"'.encode() in data for name in names), file.rfind(id) + 1

    best = max(course.config.lessons, key=evidence)
    return best if any(evidence(best)) else None


def _rows(course: Course, files: list[_Candidate]) -> list[Row]:
    strays = [c for c in files if c.problem and (_is_script(c.hand_in) or c.problem == _NO_LESSON)]
    strays = [c for c in strays if c.lesson is None or _is_script(c.hand_in)]
    if len(strays) == len(files):
        strays = files[1:]
    groups: dict[tuple[str | None, str], list[_Candidate]] = defaultdict(list)
    for candidate in files:
        if candidate not in strays:
            key = candidate.lesson, "" if candidate.lesson else candidate.hand_in.file
            groups[key].append(candidate)
    ignored = [c.hand_in.file for c in strays if not _is_script(c.hand_in)][:5]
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
        not _is_script(hand_in),
        -len(hand_in.file),
        hand_in.file,
    )
