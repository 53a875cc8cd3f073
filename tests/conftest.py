import gc
import os

# The test processes share two cores, and threads would only fight over them.
for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(_name, "1")

import pytest  # noqa: E402
from engine import COURSE  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# These files start first, so that the short ones fill the gaps and the workers finish together.
LONGEST = [
    "test_course",
    "test_course_training",
    "test_browser_student",
    "test_student_install",
    "test_batch",
    "test_verify",
    "test_install",
    "test_term",
    "test_cluster",
    "test_stock_nbgrader",
    "test_submissions",
    "test_labs_translation",
]


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


def pytest_collection_finish():
    # The libraries that the tests import live to the end. Spare the collector scanning them.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def course():
    return COURSE


@pytest.fixture(scope="session")
def grader():
    from autograder.grading.submission import Grader

    with Grader(COURSE, seed=1, device="cpu") as grader:
        yield grader


@pytest.fixture
def warm_sandbox(grader, monkeypatch):
    """Lends one running sandbox to every grader in this process. Starting one takes seconds."""
    monkeypatch.setattr(grader.sandbox, "close", lambda: None)
    monkeypatch.setattr("autograder.grading.submission.Sandbox", lambda *_: grader.sandbox)
