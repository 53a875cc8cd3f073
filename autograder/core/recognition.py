"""Which lesson a handed-in file is for, even when it is damaged."""

from dataclasses import dataclass

from autograder.core.course import Course
from autograder.core.errors import Unreadable
from autograder.core.layout import answer_id
from autograder.core.notebook import parse_notebook, read_bytes
from autograder.core.program import identify
from autograder.core.results import HandIn

NO_LESSON = "The file belongs to no lesson of this course. Hand in the lesson's own notebook."


@dataclass(frozen=True)
class Opened:
    data: bytes
    problem: str | None


def open_file(hand_in: HandIn) -> Opened:
    try:
        return Opened(b"" if hand_in.problem else read_bytes(hand_in.path), hand_in.problem)
    except Unreadable as error:
        return Opened(b"", str(error))


def recognise(course: Course, hand_in: HandIn, opened: Opened) -> tuple[str | None, str | None]:
    """The lesson's id, if anything points to one, and why the file can't be graded, if it can't."""
    problem = opened.problem
    if not problem:
        try:
            if found := identify(course, parse_notebook(opened.data, hand_in.file)):
                return found.id, None
            problem = NO_LESSON
        except Unreadable as error:
            problem = str(error)
    return None if is_script(hand_in) else _guess(course, hand_in.file, opened.data), problem


def is_script(hand_in: HandIn) -> bool:
    return hand_in.file.lower().endswith(".py")


def _guess(course: Course, file: str, data: bytes) -> str | None:
    """The lesson of a file that can't be read, from what is left of it or else from its name."""

    def evidence(id: str) -> tuple[int, int]:
        names = course.lesson(id).exercises
        return sum(f'"{answer_id(name)}"'.encode() in data for name in names), file.rfind(id) + 1

    best = max(course.config.lessons, key=evidence)
    return best if any(evidence(best)) else None
