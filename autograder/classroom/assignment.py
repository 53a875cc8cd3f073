"""Keeping a download to the lessons of its assignment.

`submit` packs every lesson that a student has started. So this week's download can hold last
week's lesson, improved after its due date, and the first few lines of next week's.
"""

from autograder.classroom.intake import Intake
from autograder.classroom.text import some
from autograder.core.course import Course, Lesson
from autograder.core.errors import CourseError
from autograder.core.recognition import open_file, recognise
from autograder.core.results import HandIn


def only(lessons: list[Lesson], intake: Intake, course: Course) -> Intake:
    """The intake without the files of other lessons."""
    found = [(file, _lesson(course, file)) for file in intake.files]
    kept = [file for file, lesson in found if lesson is None or lesson in lessons]
    wanted = some((lesson.id for lesson in lessons), most=20)
    present = {lesson for _, lesson in found if lesson}
    if present and present.isdisjoint(lessons):
        raise CourseError(
            f"The download has work for {some(lesson.id for lesson in present)}, and none for "
            f"{wanted}. Check --lesson and the download."
        )
    warnings = list(intake.warnings)
    if lost := {file.student for file in intake.files} - {file.student for file in kept}:
        warnings.append(f"Not graded, as they handed in other lessons than {wanted}: {some(lost)}.")
    return Intake(kept, warnings)


def _lesson(course: Course, file: HandIn) -> Lesson | None:
    id, _ = recognise(course, file, open_file(file))
    return course.lesson(id) if id else None
