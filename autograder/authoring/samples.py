"""Notebooks with chosen answers in them, for gates, demos, tests and benchmarks."""

import ast
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from autograder.checking.local import solution_namespace
from autograder.core.course import Lesson
from autograder.core.layout import WRITTEN, answer_id
from autograder.core.notebook import Notebook, read_notebook

__all__ = ["notebook", "parsed", "solution_code", "solution_namespace", "solutions"]


def _solution(lesson: Lesson) -> Notebook:
    return _read(lesson, lesson.solution_notebook.stat().st_mtime_ns)


@lru_cache(maxsize=32)
def _read(lesson: Lesson, _modified: int) -> Notebook:
    return read_notebook(lesson.solution_notebook)


def solutions(lesson: Lesson) -> dict[str, str]:
    """The worked answer cell of each exercise."""
    cells = {cell.id: cell.source for cell in _solution(lesson).cells}
    return {name: cells[answer_id(name)] for name in lesson.exercises}


def solution_code(lesson: Lesson, name: str) -> str:
    """One worked answer without its docstrings, which is what the catalogue edits."""
    source = solutions(lesson)[name]
    prose: set[int] = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            prose.update(range(node.body[0].lineno - 1, node.body[0].end_lineno or 0))
    return "\n".join(line for i, line in enumerate(source.split("\n")) if i not in prose)


def notebook(
    lesson: Lesson,
    answers: Mapping[str, str] | None = None,
    *,
    solved: bool = True,
    written: str | None = None,
) -> dict[str, Any]:
    """The student notebook as JSON data, with `answers` typed in.

    The other exercises hold their solutions, or with `solved=False` stay untouched.
    """
    data: dict[str, Any] = json.loads(lesson.student_notebook.read_bytes())
    typed = {**(solutions(lesson) if solved else {}), **(answers or {})}
    sources = {answer_id(name): source for name, source in typed.items()}
    sources |= {} if written is None else {WRITTEN: written}
    for cell in data["cells"]:
        cell["source"] = sources.get(cell["id"], "".join(cell["source"]))
    return data


def parsed(lesson: Lesson, answers: Mapping[str, str]) -> Notebook:
    """The solution with these answers in place of its own, as the grader would read it."""
    sources = {answer_id(name): source for name, source in answers.items()}
    cells = _solution(lesson).cells
    return Notebook([replace(c, source=sources[c.id]) if c.id in sources else c for c in cells])
