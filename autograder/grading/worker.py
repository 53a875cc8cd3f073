"""The unit of work that a local process or a Dask worker carries out."""

import atexit
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.core.course import find_course
from autograder.core.errors import CourseError, Unreadable
from autograder.core.imports import load_torch
from autograder.core.notebook import parse_notebook

if TYPE_CHECKING:
    from autograder.grading.submission import Grader


@dataclass(frozen=True)
class Settings:
    # None on another machine, which finds its own copy of the course.
    course: str | None
    seed: int
    device: str = "auto"
    # Folders that student code must not read, beyond the course.
    secrets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    lesson: str
    version: str
    file: str
    data: bytes


# The fields of a `Row` that grading fills in.
Verdict = dict[str, Any]

# Checks share torch's generator and the standard streams, so a process grades one file at a time.
_lock = threading.Lock()
_current: list[tuple[Settings, "Grader"]] = []


def grader_error(cause: str) -> Verdict:
    return {"status": "grader_error", "notes": [f"The grader failed, not the student: {cause}"]}


def grade_job(settings: Settings, job: Job) -> Verdict:
    """Never raises for one bad file. A fault that every file would meet does raise."""
    with _lock:
        grader = _grader(settings)
        lesson = grader.course.lesson(job.lesson)
        if lesson.version != job.version:
            raise CourseError(
                f"A worker's copy of {lesson.id} differs from the one that grading began with. "
                "Give every machine the same course and attention-course, and grade again."
            )
        try:
            graded = grader.grade(lesson, parse_notebook(job.data, job.file))
            layers = grader.sandbox.layers
        except Unreadable as error:
            return {"status": "unreadable", "notes": [str(error)]}
        except CourseError as error:
            return grader_error(str(error))
        except Exception as error:
            return grader_error("".join(traceback.format_exception(error, limit=-2)))
    return {
        "status": "graded",
        "score": graded.score,
        "notes": graded.notes,
        "exercises": {name: result.model_dump() for name, result in graded.exercises.items()},
        "blank": graded.blank,
        "device": grader.device.type,
        "isolation": layers,
    }


def _grader(settings: Settings) -> "Grader":
    if not _current or _current[0][0] != settings:
        load_torch()
        from autograder.grading.submission import Grader

        shut_down()
        secrets = map(Path, settings.secrets)
        grader = Grader(find_course(settings.course), settings.seed, settings.device, secrets)
        _current.append((settings, grader))
    return _current[0][1]


@atexit.register
def shut_down() -> None:
    while _current:
        _current.pop()[1].sandbox.close()
