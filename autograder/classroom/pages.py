"""The offline pages: one student's feedback, and the report on the class."""

import statistics
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from autograder.classroom.gradebook import Marks
from autograder.classroom.master import Master
from autograder.classroom.standing import Standing
from autograder.classroom.text import digest, points
from autograder.core import layout
from autograder.core.course import Course

if TYPE_CHECKING:
    import jinja2

TEMPLATES = Path(__file__).with_name("templates")
MOST_MISTAKES = 10
MOST_LISTED = 500


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["points"] = points
    environment.globals["layout"] = layout
    return environment


def design() -> str:
    """A digest of the templates, so that an upgrade redraws the pages."""
    return digest(*(path.read_bytes() for path in sorted(TEMPLATES.glob("*.html"))))


def feedback_page(course: Course, standing: Standing, marks: Marks, question: str) -> str:
    moment = standing.submitted_at and standing.submitted_at.astimezone(
        ZoneInfo(course.config.timezone)
    )
    return (
        _templates()
        .get_template("feedback.html")
        .render(course=course.config.title, s=standing, marks=marks, question=question, at=moment)
    )


@dataclass
class Mistake:
    exercise: str
    diagnosis: str
    count: int


def _lesson_summary(master: Master, standings: list[Standing]) -> dict[str, Any]:
    rows = [s.row for s in standings if s.row and s.row.status == "graded"]
    scores = [row.score or 0 for row in rows]
    shares = ((row.score or 0) / (row.max_score or 1) for row in rows)
    bins = Counter(min(int(10 * share + 1e-9), 9) for share in shares)
    outcomes: dict[str, Counter[str]] = {name: Counter() for name in master.lesson.exercises}
    mistakes: dict[tuple[str, str | None], Mistake] = {}
    for row in rows:
        for name, result in row.exercises.items():
            outcomes.setdefault(name, Counter())[result.status] += 1
            if result.mistake:
                new = Mistake(name, result.diagnosis or result.mistake, 0)
                mistakes.setdefault((name, result.mistake), new).count += 1
            elif result.status == "failed":
                outcomes[name]["unrecognised"] += 1
    return {
        "lesson": master.lesson,
        "question": master.question,
        "model_answer": master.model_answer,
        "graded": len(rows),
        "statuses": Counter(standing.status for standing in standings),
        "late": sum(bool(standing.days_late) for standing in standings),
        "mean": statistics.fmean(scores) if scores else None,
        "median": statistics.median(scores) if scores else None,
        "bins": [bins[n] for n in range(10)],
        "outcomes": outcomes,
        "mistakes": sorted(mistakes.values(), key=lambda m: -m.count)[:MOST_MISTAKES],
        "missing": [standing for standing in standings if standing.status == "missing"],
    }


def report_page(
    course: Course, masters: list[Master], standings: list[Standing], pages: list[str]
) -> str:
    """`pages` has the feedback page of each standing that was handed in, in their order."""
    flagged = [(s, page) for s, page in zip(standings, pages, strict=False) if s.flags]
    flagged.sort(key=lambda pair: pair[0].status in ("graded", "unmarked"))
    lessons = [
        _lesson_summary(master, [s for s in standings if s.lesson is master.lesson])
        for master in masters
    ]
    return (
        _templates()
        .get_template("report.html")
        .render(course=course.config.title, lessons=lessons, flagged=flagged, most=MOST_LISTED)
    )
