"""nbgrader's `gradebook.db`, through SQL. Nothing here writes a manual mark or comment."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

from autograder.classroom.master import Answers, Master
from autograder.classroom.text import digest, folder_name
from autograder.core import layout
from autograder.core.errors import CourseError
from autograder.core.results import Row

GRADEBOOK = "gradebook.db"
_SUBMISSION = """
    SELECT submitted_notebook.id, flagged FROM assignment
    JOIN notebook ON notebook.assignment_id = assignment.id AND notebook.name = assignment.name
    JOIN submitted_assignment AS handed ON handed.assignment_id = assignment.id
    JOIN submitted_notebook ON submitted_notebook.assignment_id = handed.id
        AND submitted_notebook.notebook_id = notebook.id
    WHERE assignment.name = ? AND handed.student_id = ?"""


@dataclass(frozen=True)
class Mark:
    """One scored cell of one submission."""

    auto: float | None
    manual: float | None
    extra: float
    answer: str
    # The answer changed after a person marked it, and nobody has looked since.
    outdated: bool

    @property
    def score(self) -> float | None:
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + self.extra


@dataclass(frozen=True)
class Marks:
    """What the gradebook holds for one submission, by cell."""

    cells: dict[str, Mark]
    comments: dict[str, str]
    flagged: bool = False


@contextmanager
def open_gradebook(out: Path) -> Iterator["Gradebook"]:
    """The gradebook in `out`, made if absent. Work that isn't committed on an error is undone."""
    path = out / GRADEBOOK
    out.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level="IMMEDIATE")) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'ac_file'").fetchone():
                schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
                db.executescript(f"BEGIN IMMEDIATE; {schema} COMMIT;")
            yield Gradebook(db)
            db.commit()
    except sqlite3.DatabaseError as error:
        raise CourseError(
            f"{path} can't be used ({error}). Close programs that have it open. If it is damaged, "
            "restore it from a backup, or move it away to start again without the manual marks."
        ) from None


class Gradebook:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def _put(self, table: str, key: dict[str, Any], new: dict[str, Any], **values: Any) -> str:
        """Set `values` in the row with this key, which starts from `new` if absent. Its id."""
        where = " AND ".join(f"{column} = :{column}" for column in key)
        found = self.db.execute(f"SELECT id FROM {table} WHERE {where}", key).fetchone()
        if found is None:
            row = {"id": uuid.uuid4().hex} | key | new | values
            slots = ", ".join(f":{column}" for column in row)
            self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({slots})", row)
            return row["id"]
        if values:
            changes = ", ".join(f"{column} = :{column}" for column in values)
            self.db.execute(f"UPDATE {table} SET {changes} WHERE {where}", key | values)
        return found[0]

    def made_from(self, path: str) -> str | None:
        found = self.db.execute("SELECT digest FROM ac_file WHERE path = ?", (path,)).fetchone()
        return found and found[0]

    def note_made(self, path: str, source: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO ac_file VALUES (?, ?)", (path, source))

    def forget(self, path: str) -> None:
        self.db.execute("DELETE FROM ac_file WHERE path = ?", (path,))

    def made_under(self, folder: str) -> list[str]:
        query = "SELECT path FROM ac_file WHERE path GLOB ?"
        return [path for (path,) in self.db.execute(query, (f"{folder}/*",))]

    def folder(self, student: str) -> str:
        """The id that nbgrader knows this student by, which is also their folder's name."""
        query = "SELECT folder FROM ac_student WHERE student = ?"
        if found := self.db.execute(query, (student,)).fetchone():
            return found[0]
        name = folder_name(student)
        # On macOS and Windows, Ada and ada would share a folder.
        query = "SELECT 1 FROM ac_student WHERE folded = ?"
        if self.db.execute(query, (name.casefold(),)).fetchone():
            name += f"~{digest(student)[:6]}"
        self.db.execute("INSERT INTO ac_student VALUES (?, ?, ?)", (student, name, name.casefold()))
        return name

    def _lesson(self, master: Master) -> tuple[str, str]:
        name = master.lesson.id
        assignment = self._put("assignment", {"name": name}, {"course_id": "default_course"})
        key = {"name": name, "assignment_id": assignment}
        return assignment, self._put("notebook", key, {"kernelspec": master.kernelspec})

    def _cell(self, notebook: str, name: str, kind: str) -> str:
        return self._put("base_cell", {"name": name, "notebook_id": notebook, "type": kind}, {})

    def save_lesson(self, master: Master) -> None:
        _, notebook = self._lesson(master)
        # A cell that left the lesson stays here, worth nothing, so that its marks aren't lost.
        in_lesson = "IN (SELECT id FROM base_cell WHERE notebook_id = ?)"
        self.db.execute(f"UPDATE grade_cells SET max_score = 0 WHERE id {in_lesson}", (notebook,))
        self.db.execute("DELETE FROM source_cell WHERE notebook_id = ?", (notebook,))
        for cell in master.cells:
            if cell.points is not None:
                key = {"id": self._cell(notebook, cell.name, "GradeCell")}
                self._put("grade_cells", key, {}, max_score=cell.points, cell_type=cell.kind)
            if cell.solution:
                key = {"id": self._cell(notebook, cell.name, "SolutionCell")}
                self._put("solution_cells", key, {})
            self._put(
                "source_cell",
                {"name": cell.name, "notebook_id": notebook},
                {"cell_type": cell.kind, "locked": cell.locked},
                source=cell.source,
                checksum=cell.checksum,
            )
        self.db.execute(
            "UPDATE grade SET auto_score = 0, needs_manual_grade = 0 WHERE cell_id IN "
            f"(SELECT id FROM grade_cells WHERE max_score = 0 AND id {in_lesson})",
            (notebook,),
        )

    def submissions(self) -> list[tuple[str, str, str | None]]:
        """The folder, lesson and UTC time of each."""
        return self.db.execute(
            "SELECT student_id, name, timestamp FROM submitted_assignment "
            "JOIN assignment ON assignment.id = assignment_id"
        ).fetchall()

    def has_submission(self, lesson: str, folder: str) -> bool:
        return self.db.execute(_SUBMISSION, (lesson, folder)).fetchone() is not None

    def save_submission(self, master: Master, row: Row, name: str, answers: Answers) -> None:
        assignment, notebook = self._lesson(master)
        folder = self.folder(row.student)
        self._put("student", {"id": folder}, {}, **_name_parts(name, folder))
        moment = row.submitted_at and f"{row.submitted_at.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
        key = {"assignment_id": assignment, "student_id": folder}
        handed = self._put("submitted_assignment", key, {}, timestamp=moment)
        key = {"notebook_id": notebook, "assignment_id": handed}
        submission = self._put("submitted_notebook", key, {"flagged": False})

        scored: dict[str, tuple[float | None, str]] = {}
        if row.status == "graded":
            for exercise, result in row.exercises.items():
                scored[layout.check_id(exercise)] = result.score, answers.code.get(exercise, "")
            scored[layout.WRITTEN] = 0 if answers.skipped_written else None, answers.written or ""
        for cell in master.cells:
            if cell.points is not None:
                cell_id = self._cell(notebook, cell.name, "GradeCell")
                self._save_grade(submission, cell_id, *scored.get(cell.name, (None, None)))
            if cell.solution:
                cell_id = self._cell(notebook, cell.name, "SolutionCell")
                silent = cell.name == layout.WRITTEN and answers.skipped_written
                key = {"cell_id": cell_id, "notebook_id": submission}
                self._put("comment", key, {}, auto_comment="No response." if silent else None)

    def _save_grade(
        self, submission: str, cell: str, score: float | None, answer: str | None
    ) -> None:
        """`answer` is None where the file couldn't be graded: the last one read then stays."""
        key = {"cell_id": cell, "notebook_id": submission}
        grade = self._put("grade", key, {"needs_manual_grade": True}, auto_score=score)
        manual, extra, before, outdated = self.db.execute(
            "SELECT manual_score, extra_credit, answer, changed AND needs_manual_grade FROM grade "
            "LEFT JOIN ac_answer ON grade_id = id WHERE id = ?",
            (grade,),
        ).fetchone()
        marked = manual is not None or bool(extra)
        if marked and None not in (before, answer) and before.split() != str(answer).split():
            outdated = True
        outdated = marked and bool(outdated)
        # With a mark in place, this makes Formgrader offer its Resolve button.
        waiting = outdated or (manual is None and score is None)
        self.db.execute("UPDATE grade SET needs_manual_grade = ? WHERE id = ?", (waiting, grade))
        if answer is not None:
            values = grade, answer, outdated
            self.db.execute("INSERT OR REPLACE INTO ac_answer VALUES (?, ?, ?)", values)

    def marks(self, lesson: str, folder: str) -> Marks:
        found = self.db.execute(_SUBMISSION, (lesson, folder)).fetchone()
        if found is None:
            return Marks({}, {})
        grades = self.db.execute(
            "SELECT name, auto_score, manual_score, extra_credit, answer, "
            "changed AND needs_manual_grade FROM grade JOIN base_cell ON base_cell.id = cell_id "
            "LEFT JOIN ac_answer ON grade_id = grade.id WHERE grade.notebook_id = ?",
            found[:1],
        )
        cells = {
            name: Mark(auto, manual, extra or 0, answer or "", bool(outdated))
            for name, auto, manual, extra, answer, outdated in grades
        }
        comments = self.db.execute(
            "SELECT name, manual_comment FROM comment JOIN base_cell ON base_cell.id = cell_id "
            "WHERE comment.notebook_id = ? AND manual_comment != ''",
            found[:1],
        )
        return Marks(cells, dict(comments), bool(found[1]))


def _name_parts(name: str, folder: str) -> dict[str, str]:
    """Formgrader shows "last, first" if it has both, and doesn't escape them."""
    name = name.translate(str.maketrans("<>", "‹›")).strip()
    return {"last_name": name[:128], "first_name": folder} if name else {}
