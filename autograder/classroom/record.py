"""Bringing everything in a results folder in line with `results.json` and the manual marks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from autograder import __version__
from autograder.classroom import pages
from autograder.classroom.folder import write_config, write_if_changed, write_master
from autograder.classroom.gradebook import Gradebook, open_gradebook
from autograder.classroom.master import Answers, Master
from autograder.classroom.standing import Standing, Term
from autograder.classroom.table import grades_csv
from autograder.classroom.text import digest, some
from autograder.core.course import Course
from autograder.core.errors import Unreadable
from autograder.core.files import write_atomic
from autograder.core.notebook import parse_notebook, read_bytes
from autograder.core.program import extract
from autograder.core.results import Results, Row, kept_file

REPORT = "report.html"
GRADES = "grades.csv"
# Files per transaction: few enough that an open Formgrader never waits long to save a mark.
_BATCH = 100


@dataclass
class Published:
    standings: list[Standing]
    warnings: list[str]


@dataclass(frozen=True)
class _Target:
    path: str
    made_from: str
    make: Callable[[], str]


def publish(course: Course, out: Path, results: Results) -> list[str]:
    """Update the gradebook, notebooks, pages and table in `out`. Returns warnings."""
    return refresh(course, out, results).warnings


def refresh(course: Course, out: Path, results: Results) -> Published:
    term = Term(course, out, results)
    used = {row.lesson for row in term.rows}
    masters = {lesson.id: Master(lesson) for lesson in course.lessons if lesson.id in used}
    write_config(course, out)
    standings: list[Standing] = []
    paths: list[str] = []
    with open_gradebook(out) as book:
        for master in masters.values():
            write_master(book, out, master)
        _update(book, out, _notebooks(book, term, masters))
        _update(book, out, _feedback(book, term, masters, standings, paths))
        for path in set(book.made_under("feedback")) - set(paths):
            (out / path).unlink(missing_ok=True)
            book.forget(path)
    standings += term.absent()
    write_if_changed(out / GRADES, grades_csv(standings))
    report = pages.report_page(course, list(masters.values()), standings, paths)
    write_if_changed(out / REPORT, report)
    return Published(standings, term.warnings() + _summary(standings))


def _update(book: Gradebook, out: Path, targets: Iterable[_Target]) -> None:
    """Make the files that are absent or out of date."""
    due = (
        t for t in targets if book.made_from(t.path) != t.made_from or not (out / t.path).exists()
    )
    while batch := list(islice(due, _BATCH)):
        # Marked unfinished first: after a kill, no file is taken for what it was before.
        for target in batch:
            book.note_made(target.path, "")
        book.db.commit()
        for target in batch:
            write_atomic(out / target.path, target.make())
            book.note_made(target.path, target.made_from)
        book.db.commit()


def _notebooks(book: Gradebook, term: Term, masters: dict[str, Master]) -> Iterator[_Target]:
    def record(master: Master, row: Row) -> str:
        answers = _answers(term.out, master, row)
        book.save_submission(master, row, term.name(row), answers)
        return master.rebuild(row, answers)

    for row in term.rows:
        folder = book.folder(row.student)
        master = masters.get(row.lesson or "")
        if master is None:
            continue
        path = f"autograded/{folder}/{row.lesson}/{row.lesson}.ipynb"
        recorded = book.has_submission(master.lesson.id, folder)
        # nbgrader shows a submission without scores as 0, so an ungraded file gets none, unless
        # it has an earlier score to take away.
        if recorded or row.status == "graded":
            if not recorded:
                book.forget(path)  # nbgrader's own commands can remove a submission
            yield _Target(
                path,
                digest(__version__, master.digest, row.model_dump_json(), term.name(row)),
                partial(record, master, row),
            )


def _answers(out: Path, master: Master, row: Row) -> Answers:
    if row.status != "graded":
        return Answers()
    try:
        notebook = parse_notebook(read_bytes(kept_file(out, row.sha256)), row.file)
        program = extract(master.lesson, notebook)
    except Unreadable:
        return Answers()
    skipped = program.written is None and master.left_unanswered(notebook)
    return Answers(program.answers, program.written, skipped)


def _feedback(
    book: Gradebook,
    term: Term,
    masters: dict[str, Master],
    standings: list[Standing],
    paths: list[str],
) -> Iterator[_Target]:
    """Each row's page. Fills `standings` and `paths`, and lets go of the answers as it goes."""
    design = digest(pages.design(), term.course.config.title, term.course.config.timezone)
    unplaced: Counter[str] = Counter()
    for standing, marks in term.handed_in(book):
        assert standing.row is not None
        master = masters.get(standing.row.lesson or "")
        if master:
            name = f"{master.lesson.id}/{master.lesson.id}"
        else:
            unplaced[standing.student] += 1
            name = f"unreadable-{unplaced[standing.student]}"
        standings.append(standing)
        paths.append(f"feedback/{book.folder(standing.student)}/{name}.html")
        late = standing.submitted_at, standing.days_late, standing.late_percent
        row = standing.row.model_dump_json()
        yield _Target(
            paths[-1],
            digest(design, master and master.digest, row, standing.name, late, marks),
            partial(
                pages.feedback_page, term.course, standing, marks, master.question if master else ""
            ),
        )


def _summary(standings: list[Standing]) -> list[str]:
    students = {s.student for s in standings if s.flags}
    return [f"To look at, as {REPORT} explains: {some(students)}."] if students else []
