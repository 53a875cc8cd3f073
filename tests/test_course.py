"""The gates on the real course. Lessons 6 to 9 are in a file of their own, to run alongside."""

import pytest
from engine import COURSE, run

from autograder.authoring.outputs import stored_outputs
from autograder.core.layout import DEMO_TAG
from autograder.core.notebook import read_notebook


@pytest.mark.parametrize("lesson", COURSE.config.lessons[:5])
def test_verify(lesson):
    said = run("verify", lesson, "--course", COURSE.root)
    assert said.count("✓") == 10 and "Not run" not in said


@pytest.mark.parametrize("lesson", COURSE.lessons, ids=COURSE.config.lessons)
def test_the_solution_shows_its_pictures_without_being_run(lesson):
    outputs = stored_outputs(lesson)
    demos = [c for c in read_notebook(lesson.solution_notebook).cells if DEMO_TAG in c.tags]
    assert set(outputs) <= {cell.id for cell in read_notebook(lesson.solution_notebook).cells}, (
        f"Run `attention-course build {lesson.id} --run`."
    )
    assert any("image/png" in o.get("data", {}) for c in demos for o in outputs.get(c.id, []))
