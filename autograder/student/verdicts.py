"""The public checks on saved notebooks, run in a process that is allowed to hang or crash."""

import hashlib
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import IO, Any

from pydantic import BaseModel, ValidationError

from autograder.core.course import COURSE_VARIABLE, PACKAGE, Course
from autograder.core.errors import CourseError
from autograder.core.results import ExerciseResult
from autograder.student.workspace import Saved, Workspace

# The worker stops itself when a step uses too much CPU time, so a busy computer fails nobody.
# Code that sleeps, or never lets go of the interpreter, is stopped after this many times as long.
PATIENCE = 6
START_SECONDS = 300
OUT_OF_TIME = 75


class Verdict(BaseModel):
    """What the checks say of one saved notebook."""

    digest: str = ""
    results: dict[str, ExerciseResult] = {}
    # Positions in the program of statements that hung or crashed, and must not be run again.
    fatal: list[int] = []
    problem: str = ""


def step_seconds(course: Course) -> float:
    """The CPU time for one statement, or for all the public checks of one exercise."""
    return 2 * course.config.limits.call_seconds


def judge(notebooks: list[Saved], *, fresh: bool = False) -> list[Verdict]:
    """A verdict on each notebook. Unless `fresh`, unchanged code keeps its last verdict."""
    verdicts = [_known(saved, fresh) for saved in notebooks]
    todo = [pair for pair in zip(notebooks, verdicts, strict=True) if _is_open(*pair)]
    while unfinished := [pair for pair in todo if _is_open(*pair)]:
        _work(unfinished)
    for saved, verdict in todo:
        _workspace(saved).remember(f"verdicts/{saved.lesson.id}", verdict.model_dump())
    return verdicts


def _workspace(saved: Saved) -> Workspace:
    return Workspace.around(saved.lesson.course, saved.path.parent)


def _is_open(saved: Saved, verdict: Verdict) -> bool:
    return not verdict.problem and len(verdict.results) < len(saved.lesson.exercises)


def _known(saved: Saved, fresh: bool) -> Verdict:
    if saved.notebook is None:
        return Verdict(problem=saved.problem)
    if not saved.has_new_code:
        return Verdict(
            results={
                name: ExerciseResult(status="not_started", score=0, max_score=exercise.points)
                for name, exercise in saved.lesson.exercises.items()
            }
        )
    digest = hashlib.sha256(json.dumps([saved.lesson.version, saved.code]).encode()).hexdigest()
    try:
        last = Verdict.model_validate(_workspace(saved).recall(f"verdicts/{saved.lesson.id}"))
    except ValidationError:
        last = Verdict()
    return last if last.digest == digest and not fresh else Verdict(digest=digest)


def _work(todo: list[tuple[Saved, Verdict]]) -> None:
    """Fill in the verdicts until they are complete or the worker dies, and blame its last step."""
    course = todo[0][0].lesson.course
    jobs = [
        {"lesson": saved.lesson.id, "path": str(saved.path.resolve()), **verdict.model_dump()}
        for saved, verdict in todo
    ]
    settings = {
        COURSE_VARIABLE: str(course.root),
        # A notebook is judged as it will be graded: alone, with stand-ins for earlier lessons.
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "Agg",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    # -P, since a student's own random.py or torch.py must not be imported in place of the real one.
    launch = f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import {__package__}.worker"
    command = [sys.executable, "-P", "-c", f"{launch} as worker; worker.main()"]
    pipe, step = subprocess.PIPE, None
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=os.environ | settings
    ) as worker:
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(json.dumps(jobs).encode() + b"\n")
            worker.stdin.flush()
            for event in _events(worker.stdout, PATIENCE * step_seconds(course)):
                if "error" in event:
                    raise CourseError(f"The checks can't run: {event['error']}")
                step = _record(event, todo[event["job"]][1])
            hung = worker.wait() == OUT_OF_TIME
        except queue.Empty:
            hung = True
        finally:
            worker.kill()
    if step is not None:
        _blame(step, *todo[step["job"]], hung=hung)
    elif any(_is_open(*pair) for pair in todo):
        raise CourseError("The checks stopped before they reached your code. Try again.")


def _events(stream: IO[bytes], seconds: float) -> Iterator[dict[str, Any]]:
    # A thread, because Windows can't wait on a pipe with a time limit.
    lines: queue.Queue[bytes] = queue.Queue()

    def read() -> None:
        try:
            for line in stream:
                lines.put(line)
        except ValueError:  # The pipe was closed once the worker had been stopped.
            pass
        lines.put(b"")

    threading.Thread(target=read, daemon=True).start()
    limit: float = START_SECONDS
    while (line := lines.get(timeout=limit)).endswith(b"\n"):
        limit = seconds
        yield json.loads(line)


def _record(event: dict[str, Any], verdict: Verdict) -> dict[str, Any] | None:
    """Take in one event. Returns it if it announces a step that is now under way."""
    if "result" in event:
        verdict.results[event["exercise"]] = ExerciseResult.model_validate(event["result"])
    elif "problem" in event:
        verdict.problem = event["problem"]
    else:
        return event
    return None


def _blame(step: dict[str, Any], saved: Saved, verdict: Verdict, *, hung: bool) -> None:
    if "statement" in step:
        verdict.fatal.append(step["statement"])
        return
    message = (
        "Your code was still running when its time was up. Is there a loop that never ends?"
        if hung
        else "Python itself stopped while running your code. Does it exit, or use up the memory?"
    )
    points = saved.lesson.exercises[step["exercise"]].points
    verdict.results[step["exercise"]] = ExerciseResult(
        status="failed", score=0, max_score=points, message=message
    )
