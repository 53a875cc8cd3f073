"""When work came in, and what the late policy takes from it."""

import math
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.classroom.sheets import plain_id, read_sheet
from autograder.core.config import LatePolicy
from autograder.core.course import Course
from autograder.core.errors import CourseError

TIMES = "times.csv"
_STAMP = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)[ T]+(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" *(?:([-+Z][\d:]*)|(\S+))?"
)


def parse_time(text: str, zone: tzinfo) -> datetime | None:
    """A year-first time, in `zone` unless it ends with an offset or a zone's name."""
    match = _STAMP.fullmatch(text.strip())
    if match is None:
        return None
    year, month, day, hour, rest, offset, name = match.groups("")
    try:
        moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2} {hour:0>2}{rest}{offset}")
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=ZoneInfo(name) if name else zone)
        return moment.astimezone(UTC)
    except (ValueError, KeyError, OSError, OverflowError):
        return None


def _parse_local(text: str, zone: tzinfo) -> datetime | None:
    """A time as a spreadsheet rewrites it, provided that it can be read in one way only."""
    from dateutil import parser

    def find_zone(name: str | None, offset: int | None) -> tzinfo:
        if offset is None and name is not None:
            raise ValueError(f"several zones are called {name}")
        return zone if offset is None else timezone(timedelta(seconds=offset))

    if ":" not in text:
        return None
    # dateutil reads GMT+1 as POSIX does, an hour behind. Online forms mean an hour ahead.
    text = re.sub(r"(?:GMT|UTC) ?(?=[-+]\d)", "", text)
    # No country puts the day second after the year.
    day_may_lead = not re.match(r"\d{4}", text)
    readings = (datetime(2000, 1, 1), day_may_lead), (datetime(2004, 3, 3), False)
    try:
        first, second = (
            parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=find_zone)
            for default, dayfirst in readings
        )
    except (ValueError, OverflowError):
        return None
    return first.astimezone(UTC) if first == second else None


def days_late(policy: LatePolicy, due: datetime, submitted: datetime) -> int:
    """Each 24 hours, or part of them, after the due date; none within the grace period."""
    # In UTC, since Python subtracts two times of one zone as if its clocks never changed.
    # The due date's own second is on time, to its end.
    delay = submitted.astimezone(UTC).replace(microsecond=0) - due.astimezone(UTC)
    if delay.total_seconds() <= 60 * policy.grace_minutes:
        return 0
    return math.ceil(delay / timedelta(days=1))


def penalty_percent(policy: LatePolicy, days: int) -> float:
    return min(days * policy.percent_per_day, policy.max_percent)


def read_times(out: Path, course: Course) -> dict[tuple[str, str], datetime]:
    """The times that the instructor supplied, by student and lesson."""
    path = out / TIMES
    if not path.exists():
        return {}
    names = ("student", "lesson", "submitted at")
    sheet = read_sheet(
        path, lambda keys: set(names) <= set(keys), "the columns student, lesson and submitted_at"
    )
    columns = [sheet.keys.index(name) for name in names]
    times: dict[tuple[str, str], datetime] = {}
    for line, cells in sheet.rows:
        student, lesson, text = (cells[column].strip() for column in columns)
        if not text:
            continue
        try:
            key = plain_id(student), course.lesson(lesson).id
        except CourseError as error:
            raise CourseError(f"{path}, line {line}: {error}") from None
        zone = ZoneInfo(course.config.timezone)
        moment = parse_time(text, zone) or _parse_local(text, zone)
        if moment is None:
            raise CourseError(
                f"{path}, line {line}: {text!r} is not a clear time. Write it as 2027-01-22 23:59, "
                "with the year first and a 24-hour clock."
            )
        if times.setdefault(key, moment) != moment:
            raise CourseError(
                f"{path}, line {line}: {student} has two times for {key[1]}. Keep one."
            )
    return times
