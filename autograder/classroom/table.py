"""The plain table of grades: a row for each student and lesson."""

from collections.abc import Iterable

from autograder.classroom.sheets import as_text, csv_text
from autograder.classroom.standing import Standing
from autograder.classroom.text import points

COLUMNS = (
    *("student", "name", "lesson", "status", "score", "max_score", "adjustment", "written"),
    *("submitted_at", "days_late", "late_penalty", "total", "max_total", "notes"),
)


def grades_csv(standings: Iterable[Standing], zero: tuple[str, ...] = ()) -> str:
    ordered = sorted(standings, key=lambda s: (s.student, s.lesson.id if s.lesson else ""))
    return csv_text([COLUMNS, *(_cells(standing, zero) for standing in ordered)])


def _cells(s: Standing, zero: tuple[str, ...]) -> list[str]:
    score = s.row.score if s.row else None
    adjustment = None if s.code is None or score is None else s.code - score
    penalty, total = s.final(zero) or (None, None)
    return [
        as_text(s.student),
        as_text(s.name),
        s.lesson.id if s.lesson else "",
        s.status,
        *map(points, (score, s.lesson.max_score if s.lesson else None, adjustment, s.written)),
        s.submitted_at.isoformat(" ", "seconds") if s.submitted_at else "",
        *map(points, (s.days_late, penalty, total, s.max_total)),
        as_text(" ".join(s.flags)),
    ]
