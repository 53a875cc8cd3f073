"""Small pieces of wording that messages, pages and sheets share."""

from collections.abc import Iterable


def some(names: Iterable[str], most: int = 5) -> str:
    """A list short enough for one line. Control characters never reach the terminal."""
    ordered = sorted(names)
    shown = ", ".join(name if name.isprintable() else repr(name) for name in ordered[:most])
    return shown if len(ordered) <= most else f"{shown} and {len(ordered) - most} more"


def points(value: float | None) -> str:
    """A score to two decimals at most, or nothing for no score."""
    return "" if value is None else f"{value + 1e-9:.2f}".rstrip("0").rstrip(".")
