"""Grading a class: only what changed, and so that a kill at any moment loses nothing.

Each verdict is added to a journal as it arrives. `results.json` is replaced in one step at the
end, and only then is the journal removed.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.core.course import Course
from autograder.core.results import HandIn, Results, Row, kept_file, read_results, write_results
from autograder.grading.pool import Runner
from autograder.grading.selection import select
from autograder.grading.worker import Job, Settings, Verdict

JOURNAL = "journal.jsonl"
_FROM_GRADING = {"status", "score", "exercises", "blank", "device", "isolation"}
# A verdict belongs to a file's hash and to a version of the checks and the seed.
Key = tuple[str, str]


@dataclass
class Summary:
    results: Results
    # The rows of this download, and any others that were graded again.
    rows: list[Row]
    graded: int
    moved: list[tuple[Row, Row]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _slot(row: Row) -> tuple[str, str, str]:
    return row.student, row.lesson or "", "" if row.lesson else row.file


class Batch:
    """Construct it to learn what is `pending`, then `run` it."""

    def __init__(
        self,
        course: Course,
        out: Path,
        files: list[HandIn],
        settings: Settings,
        assigned: Collection[str] = (),
    ) -> None:
        self.course, self.out, self.settings = course, out, settings
        exists = (out / "results.json").exists()
        self.earlier = read_results(out) if exists else Results()
        self.before = {_slot(row): row for row in self.earlier.submissions}
        chosen = select(course, out, files, self.earlier.submissions, assigned)
        self.rows = {_slot(row): row for row in chosen}
        self.warnings: list[str] = []
        self._add_outdated({row.lesson for row in chosen})
        self.pending: dict[Key, list[Row]] = defaultdict(list)
        for slot, row in self.rows.items():
            if row.status == "unreadable":
                continue
            row.version, old = self._version(str(row.lesson)), self.before.get(slot)
            if old and old.status == "graded" and _key(old) == _key(row):
                notes = old.notes[old.intake_notes :]
                _apply(row, old.model_dump(include=_FROM_GRADING) | {"notes": notes})
            else:
                self.pending[_key(row)].append(row)
        for key, verdict in self._journal():
            for row in self.pending.pop(key, []):
                _apply(row, verdict)

    def _version(self, lesson: str) -> str:
        text = f"{lesson} {self.course.lesson(lesson).version} {self.settings.seed}"
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def _add_outdated(self, lessons: set[str | None]) -> None:
        """A lesson's grades must come from the same checks, so earlier files are redone too."""
        stale = set()
        for slot, old in self.before.items():
            if slot in self.rows or old.lesson not in self.course.config.lessons:
                continue
            current = old.status == "graded" and old.version == self._version(old.lesson)
            if current or old.status == "unreadable":
                continue
            if old.lesson in lessons and kept_file(self.out, old.sha256).exists():
                self.rows[slot] = Row(
                    **old.model_dump(exclude=_FROM_GRADING | {"notes", "max_score"}),
                    status="grader_error",
                    max_score=self.course.lesson(old.lesson).max_score,
                    notes=old.notes[: old.intake_notes],
                )
            elif old.status == "graded":
                stale.add(old.lesson)
        if stale:
            self.warnings.append(
                f"The checks or the seed have changed since {', '.join(sorted(stale))} was graded. "
                "Those scores are kept; grade that download again to renew them."
            )

    def _journal(self) -> Iterator[tuple[Key, Verdict]]:
        with suppress(FileNotFoundError), (self.out / JOURNAL).open("rb") as journal:
            for line in journal:
                # A kill can leave half a line.
                with suppress(ValueError, TypeError):
                    sha256, version, verdict = json.loads(line)
                    yield (sha256, version), verdict

    def run(self, runner: Runner, advance: Callable[[], None] = lambda: None) -> Summary:
        if self.pending:
            with (self.out / JOURNAL).open("a", encoding="utf-8") as journal:
                for job, verdict in runner(self.settings, self._jobs()):
                    key = hashlib.sha256(job.data).hexdigest(), self._version(job.lesson)
                    if verdict["status"] != "grader_error":
                        print(f"\n{json.dumps([*key, verdict])}", end="", file=journal, flush=True)
                    for row in self.pending[key]:
                        _apply(row, verdict)
                    advance()
        summary = self._merge()
        write_results(self.out, summary.results)
        (self.out / JOURNAL).unlink(missing_ok=True)
        return summary

    def _jobs(self) -> Iterator[Job]:
        # By lesson, so that a worker's caches serve one lesson at a time.
        for row, *_ in sorted(self.pending.values(), key=lambda rows: str(rows[0].lesson)):
            lesson = self.course.lesson(str(row.lesson))
            data = kept_file(self.out, row.sha256).read_bytes()
            yield Job(lesson.id, lesson.version, row.file, data)

    def _merge(self) -> Summary:
        moved = []
        for slot, row in self.rows.items():
            if (old := self.before.get(slot)) is None:
                continue
            same_file = old.sha256 == row.sha256
            if same_file and old.status == "graded" and row.status == "grader_error":
                self.rows[slot] = old
                self.warnings.append(f"{row.file} keeps its earlier score. {row.notes[-1]}")
            elif old.score != row.score:
                moved.append((old, row))
            if row.score is None:
                row.notes += _superseded(old, same_file)
        seen = {(row.student, row.file) for row in self.rows.values()}
        # A file that once belonged to no lesson may have been mended since.
        kept = {s: r for s, r in self.before.items() if r.lesson or (r.student, r.file) not in seen}
        rows = [row for _, row in sorted((kept | self.rows).items())]
        ours = [row for _, row in sorted(self.rows.items())]
        graded = [row for row in ours if row.status == "graded"]
        update: dict[str, object] = {"submissions": rows}
        if graded:
            update["device"] = ", ".join(sorted({str(row.device) for row in graded}))
            update["isolation"] = sorted(set.intersection(*(set(r.isolation) for r in graded)))
        results = self.earlier.model_copy(update=update)
        return Summary(results, ours, len(self.pending), moved, self.warnings)


_SUPERSEDED = "This file replaces an earlier one"


def _superseded(old: Row, same_file: bool) -> list[str]:
    if old.score is not None and not same_file:
        return [f"{_SUPERSEDED} that scored {old.score:g}. That score no longer stands."]
    return [note for note in old.notes if note.startswith(_SUPERSEDED)]


def _key(row: Row) -> Key:
    return row.sha256, row.version


def _apply(row: Row, verdict: Verdict) -> None:
    filled = Row.model_validate(row.model_dump() | verdict)
    for name in _FROM_GRADING:
        setattr(row, name, getattr(filled, name))
    row.intake_notes = len(row.notes)
    row.notes = row.notes + verdict["notes"]
