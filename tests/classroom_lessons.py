"""The real first lesson in a course of its own, and the command as an instructor runs it."""

import json
import os
import shutil
import subprocess
import sys

import yaml

from autograder.authoring import samples
from autograder.authoring.catalogue import load_catalogue
from autograder.core.course import Course, bundled_root

LESSON = "01_dot_product"
POINTS = {"dot": 2, "attention_scores": 3, "scaled_scores": 2, "context_vectors": 3}
# As if the environment had not been activated.
BARE = os.environ | {"PATH": os.defpath, "OMP_NUM_THREADS": "1"}
COMMAND = [sys.executable, "-m", "autograder"]


def make_course(root, lessons=(LESSON,), **settings):
    for folder in ("source", "lessons", "solutions"):
        for lesson in lessons:
            if not (root / folder / lesson).exists():
                shutil.copytree(bundled_root() / folder / lesson, root / folder / lesson)
    config = {"title": "Sample course", "lessons": list(lessons)} | settings
    (root / "course.yml").write_text(yaml.safe_dump(config))
    return Course(root)


def attention_course(course, *arguments):
    words = [*COMMAND, "--course", course.root, *arguments]
    done = subprocess.run(list(map(str, words)), env=BARE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def solved(course, *, broken=(), mistaken=False, **options):
    """A notebook's text. `broken` answers return nothing; `mistaken` adds `known_mistake`."""
    lesson = course.lesson(LESSON)
    answers = {name: f"def {name}(*args, **kwargs):\n    return None" for name in broken}
    if mistaken:
        answers["scaled_scores"] = known_mistake(course).source(lesson)
    return json.dumps(samples.notebook(lesson, answers, **options), indent=1)


def known_mistake(course):
    """One that passes some of the checks, and so earns partial credit."""
    mistakes = load_catalogue(course.lesson(LESSON)).mistakes
    return next(entry for entry in mistakes if str(entry) == "scaled_scores/d_k_from_axis_1")
