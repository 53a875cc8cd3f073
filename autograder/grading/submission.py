"""Grading one notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import torch

from autograder.checking.devices import choose_device
from autograder.checking.feedback import graded_result, not_started, public_result
from autograder.checking.local import public_suite
from autograder.checking.oracle import Reference
from autograder.checking.suite import Suite, Verdict
from autograder.core.course import Course, Lesson
from autograder.core.notebook import Notebook
from autograder.core.program import Program, extract
from autograder.core.results import ExerciseResult
from autograder.grading.remote import RemoteBackend
from autograder.grading.sandbox import Sandbox

# A verdict, and the exercises before it that fail.
_Failed = tuple[Verdict, list[str]]
_SCRATCH_INTERFERED = "Code outside the answers changed how they run, and was left out."


@dataclass
class Graded:
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    blank: bool = False
    # For each exercise that was diagnosed: what the public checks found.
    public: dict[str, Verdict] = field(default_factory=dict, compare=False, repr=False)

    @property
    def score(self) -> float:
        return round(sum(result.score for result in self.exercises.values()), 2)


class Grader:
    """Holds what a class shares: the warm parent, the collected checks and the expected values."""

    def __init__(
        self, course: Course, seed: int, device: str = "auto", secrets: Iterable[Path] = ()
    ) -> None:
        self.course = course
        self.seed = seed
        self.device = choose_device(device)
        # The tensors are tiny, and the other cores belong to other workers.
        torch.set_num_threads(1)
        self.sandbox = Sandbox([course.root, *secrets], course.config.limits.memory_mb)
        self._suites: dict[str, Suite] = {}

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.sandbox.close()

    def suite(self, lesson: Lesson) -> Suite:
        if lesson.id not in self._suites:
            self._suites[lesson.id] = Suite(lesson, Reference(lesson, self.device), self.seed)
        return self._suites[lesson.id]

    def grade(self, lesson: Lesson, notebook: Notebook) -> Graded:
        program = extract(lesson, notebook)
        graded, failed = self._attempt(lesson, program)
        lean = program.without_scratch(lesson.exercises)
        if failed and lean and self._fails_otherwise(lesson, lean, failed):
            second, _ = self._attempt(lesson, lean)
            if second.score > graded.score:
                second.notes = [*graded.notes, _SCRATCH_INTERFERED]
                return second
        return graded

    def _attempt(self, lesson: Lesson, program: Program) -> tuple[Graded, list[_Failed]]:
        suite = self.suite(lesson)
        results: dict[str, ExerciseResult] = {}
        failed: list[_Failed] = []
        public: dict[str, Verdict] = {}
        with RemoteBackend(self.sandbox, lesson, program) as backend:
            for name, exercise in lesson.exercises.items():
                failing = [n for n, result in results.items() if result.status != "passed"]
                total = len(suite.checks[name])
                if name in program.untouched or name in program.syntax_errors:
                    results[name] = not_started(exercise, total)
                else:
                    verdict = suite.judge(exercise, backend, failing)
                    results[name] = graded_result(verdict, None, backend.own_line)
                    if results[name].status == "failed" and verdict.first()[1].kind != "timeout":
                        failed.append((verdict, failing))
                _explain_undefined(name, results[name], program, backend)
            # Public failures are shown in full, so they come from a child that has seen no secret.
            backend.forget()
            for verdict, failing in failed:
                name = verdict.exercise.name
                public[name], results[name] = _diagnosed(verdict, failing, backend)
        blank = all(result.status == "not_started" for result in results.values())
        notes = program.notes + backend.notes
        if blank:
            notes.append("The notebook is blank: no exercise has been started.")
        return Graded(results, notes, blank, public), failed

    def _fails_otherwise(self, lesson: Lesson, lean: Program, failed: list[_Failed]) -> bool:
        """A cheap look for interference: does any first failure change without the scratch code?"""

        def first(verdict: Verdict) -> list[tuple[str, str]]:
            return [(check, failure.kind) for check, failure in verdict.failures.items()][:1]

        suite = self.suite(lesson)
        with RemoteBackend(self.sandbox, lesson, lean) as backend:
            return any(
                first(suite.judge(verdict.exercise, backend, failing, quick=True)) != first(verdict)
                for verdict, failing in failed
            )


def _diagnosed(
    hidden: Verdict, failing: list[str], backend: RemoteBackend
) -> tuple[Verdict, ExerciseResult]:
    suite, record = public_suite(hidden.exercise.lesson)
    public = suite.judge(hidden.exercise, backend, failing)
    return public, graded_result(hidden, public_result(public, record, failing), backend.own_line)


def _explain_undefined(
    name: str, result: ExerciseResult, program: Program, backend: RemoteBackend
) -> None:
    """An answer that was written but never came to exist has failed. Say why."""
    if result.status != "not_started":
        return
    if name in program.syntax_errors:
        result.status = "failed"
        result.message = f"Python can't read this answer.\n{program.syntax_errors[name]}"
    elif name in backend.load_errors:
        result.status = "failed"
        result.message = f"{name} could not be defined. {backend.load_errors[name]}"
    else:
        result.message = "The notebook has no answer to this exercise."
