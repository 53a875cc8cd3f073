"""The errors that a user is meant to read."""


class CourseError(Exception):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of our stack.
        return [str(self)]


class Unreadable(CourseError):
    """A file that can't be understood as a notebook."""
