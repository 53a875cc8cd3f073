"""The secret seed of the hidden inputs, kept with an instructor's results."""

import secrets
from pathlib import Path

from autograder.core.errors import CourseError
from autograder.core.files import write_atomic


def class_seed(out: Path, chosen: int | None = None) -> int:
    """The seed kept in `out`. It is made on first use, and replaced by `chosen` if given."""
    path = out / "seed.txt"
    if chosen is None and path.exists():
        try:
            return int(path.read_text(encoding="utf-8-sig"))
        except ValueError:
            raise CourseError(
                f"{path} should hold one whole number. Restore it, or pass --seed."
            ) from None
    seed = secrets.randbits(63) if chosen is None else chosen
    if path.exists() and (old := path.read_bytes()).strip() != str(seed).encode():
        # Other lessons' scores came from the old seed, and must stay reproducible.
        with (out / "earlier-seeds.txt").open("ab") as history:
            history.write(old.strip() + b"\n")
    write_atomic(path, f"{seed}\n", durable=True)
    path.chmod(0o600)
    return seed
