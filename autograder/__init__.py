"""An auto-graded course on attention. Notebooks import from `autograder.student`."""

__version__ = "0.1.0"
