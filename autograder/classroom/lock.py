"""One command at a time in a results folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.core.errors import CourseError


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Hold the folder. The system lets go of it if the process is killed."""
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CourseError(
            f"Another attention-course command is already running on {out}. "
            "Wait for it to finish, then try again."
        ) from None
    try:
        yield
    finally:
        lock.release()
