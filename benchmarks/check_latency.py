"""How long `check()` takes on a warm kernel, for a right and a wrong answer to each exercise."""

import json
import os
import tempfile

import nbformat
from meter import hardware
from nbclient import NotebookClient

from autograder.authoring import samples
from autograder.authoring.catalogue import load_catalogue
from autograder.core.course import COURSE_VARIABLE, Lesson, find_course
from autograder.core.layout import SETUP
from autograder.core.notebook import read_notebook

TIMED = "_start = time.perf_counter()\ncheck({0!r})\n_times[{1!r}] = time.perf_counter() - _start"


def timings(lesson: Lesson) -> dict[str, float]:
    """The answer's cell is run again before each check, so no remembered verdict is timed."""
    setup = read_notebook(lesson.student_notebook).cell(SETUP)
    assert setup is not None
    first = next(iter(lesson.exercises))
    cells = [setup.source, "import json, time\n_times = {}", TIMED.format(first, "cold")]
    mistakes = load_catalogue(lesson).mistakes
    for name, solution in samples.solutions(lesson).items():
        wrong = next(m for m in mistakes if m.exercise == name).source(lesson)
        cells += [wrong, TIMED.format(name, f"{name}, wrong")]
        cells += [solution, TIMED.format(name, f"{name}, right")]
    cells.append("print(json.dumps(_times))")
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {COURSE_VARIABLE: str(lesson.course.root)}
        NotebookClient(notebook, kernel_name="python3").execute(cwd=folder, env=environment)
    return json.loads(notebook.cells[-1].outputs[0].text)


def main() -> None:
    print(hardware())
    warm: dict[str, float] = {}
    for lesson in find_course().lessons[:5]:
        times = timings(lesson)
        print(f"{lesson.id}: the kernel's first check takes {times.pop('cold'):.2f} s")
        for label, seconds in times.items():
            print(f"  {label:28}{seconds:.3f} s")
        warm |= times
    slowest = max(warm, key=warm.__getitem__)
    print(f"slowest of {len(warm)} on a warm kernel: {warm[slowest]:.3f} s ({slowest})")


if __name__ == "__main__":
    main()
