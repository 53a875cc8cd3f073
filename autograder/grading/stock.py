"""The hidden call of a check cell, when stock `nbgrader autograde` runs the notebook."""

import os
import sys
from functools import cache

from autograder.checking.local import TimedBackend
from autograder.checking.oracle import Reference
from autograder.checking.runtime import quiet
from autograder.checking.suite import Suite
from autograder.core.course import Course, find_course
from autograder.core.errors import CourseError
from autograder.core.results import SEED_VARIABLE

# nbgrader runs the check cells in order, so each is told which of those before it failed.
_passed: dict[str, bool] = {}


@cache
def _course() -> Course:
    return find_course()


@cache
def _suite(lesson_id: str) -> Suite:
    if SEED_VARIABLE not in os.environ:
        raise CourseError("Run nbgrader in a folder made by `attention-course nbgrader-setup`.")
    lesson = _course().lesson(lesson_id)
    return Suite(lesson, Reference(lesson), int(os.environ[SEED_VARIABLE]))


def hidden_score(name: str) -> float:
    """The exercise's points, as the built-in float that nbgrader reads as partial credit."""
    exercise = _course().exercise(name)
    lesson, names = exercise.lesson, list(exercise.lesson.exercises)
    suite, backend = _suite(lesson.id), TimedBackend(lesson, sys._getframe(1).f_globals)
    position = names.index(name)
    for index, current in enumerate(names[: position + 1]):
        if index == position or current not in _passed:
            failing = [before for before in names[:index] if not _passed[before]]
            # nbgrader gives nothing for a cell that writes to stderr, as a stray warning would.
            with quiet():
                verdict = suite.judge(lesson.exercises[current], backend, failing)
            _passed[current] = verdict.ok
    return float(verdict.score)
