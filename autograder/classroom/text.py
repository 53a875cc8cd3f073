"""Turning names and numbers into text for messages, pages, sheets and paths."""

import hashlib
import re
from collections.abc import Iterable


def some(names: Iterable[str], most: int = 5) -> str:
    """A list short enough for one line. Control characters never reach the terminal."""
    ordered = sorted(names)
    shown = ", ".join(name if name.isprintable() else repr(name) for name in ordered[:most])
    return shown if len(ordered) <= most else f"{shown} and {len(ordered) - most} more"


def points(value: float | None) -> str:
    """A score to two decimals at most, or nothing for no score."""
    return "" if value is None else f"{round(value + 1e-9, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f/\\<>:"|?*&%#~]|^[. ]|[. ]\Z|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z)).'
)


def folder_name(student: str) -> str:
    """A student's id as nbgrader gets it, which uses it unescaped in paths, URLs and pages.

    Most ids stay as they are. An awkward character becomes `~` and its code: `a~5Cb`.
    """
    name = _UNSAFE.sub(lambda match: f"~{ord(match[0]):02X}", student)
    return name if 0 < len(name.encode()) <= 120 else f"{name[:24]}~{digest(student)}"
