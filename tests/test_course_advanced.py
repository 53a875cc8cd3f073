"""The gates on the lessons that train and translate."""

import pytest
from student_work import COURSE, command


@pytest.mark.parametrize("lesson", COURSE.config.lessons[5:])
def test_verify(lesson, warm_sandbox):
    done = command("verify", lesson, "--course", COURSE.root)
    assert (done.exit_code, done.output.count("✓")) == (0, 10), done.output
