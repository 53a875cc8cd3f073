"""Noticing an answer that was run in the notebook but never saved.

Only the browser knows of unsaved edits. So `check` notes the cell that it was given, and the
commands look for that cell in the file.
"""

import re
import time
from pathlib import Path

from autograder.core.course import Exercise
from autograder.student.display import shell
from autograder.student.workspace import Saved, Workspace


def remember(exercise: Exercise) -> None:
    history = getattr(getattr(shell(), "history_manager", None), "input_hist_raw", [])
    defines = re.compile(rf"^(?:(?:def|class)\s+{exercise.name}\b|{exercise.name}\s*=)", re.M)
    if source := next((cell for cell in reversed(history) if defines.search(cell)), None):
        workspace = Workspace.around(exercise.lesson.course, Path.cwd())
        # Checking the same cell again doesn't make it newer than an edit that was saved since.
        if workspace.recall(f"ran/{exercise.name}").get("source") != source.strip():
            note = {"source": source.strip(), "time": time.time()}
            workspace.remember(f"ran/{exercise.name}", note)


def exercises(saved: Saved) -> list[str]:
    """The exercises that were checked, in a form that the file lacks, after it was saved."""
    workspace = Workspace.around(saved.lesson.course, saved.path.parent)
    notes = {name: workspace.recall(f"ran/{name}") for name in saved.lesson.exercises}
    return [
        name
        for name, note in notes.items()
        if note.get("time", 0) > saved.path.stat().st_mtime and note["source"] not in saved.code
    ]
