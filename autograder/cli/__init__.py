"""The `attention-course` command. Commands import what they need late, so `--help` is quick."""

import importlib
import pkgutil
import sys
from typing import Any

import click

from autograder import __version__
from autograder.cli.options import course_option
from autograder.core.errors import CourseError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CourseError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@course_option
def cli() -> None:
    """Build attention yourself, from the dot product to a Transformer that translates."""


# The student distribution leaves modules out, so the commands are whichever are present.
for _module in pkgutil.iter_modules(__path__):
    for _command in getattr(importlib.import_module(f"{__name__}.{_module.name}"), "COMMANDS", ()):
        cli.add_command(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe can't encode a check mark, and that must not end the command.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    cli(prog_name="attention-course")
