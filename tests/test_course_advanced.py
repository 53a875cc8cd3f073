"""The gates on the lessons that train and translate."""

import pytest
from engine import COURSE, run


@pytest.mark.parametrize("lesson", COURSE.config.lessons[5:])
def test_verify(lesson):
    said = run("verify", lesson, "--course", COURSE.root)
    assert said.count("✓") == 10 and "Not run" not in said
