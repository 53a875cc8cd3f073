"""What an instructor does around `grade`: mark, give feedback, export, or grade elsewhere."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import course_option, current_course
from autograder.core.errors import CourseError

if TYPE_CHECKING:
    from autograder.classroom.record import Published
    from autograder.core.course import Course, Lesson

_folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, file_okay=False))
_seed = click.option("--seed", type=int, help="The seed of the hidden inputs. Random by default.")


def _refresh(course: "Course", folder: Path) -> "Published":
    from autograder.classroom.lock import locked
    from autograder.classroom.record import refresh
    from autograder.core.results import read_results

    if not (folder / "results.json").exists():
        read_results(folder)  # says what is wrong, before the lock makes a folder of a typo
    with locked(folder):
        return refresh(course, folder, read_results(folder))


def _lessons(course: "Course", names: Iterable[str]) -> list["Lesson"]:
    return list(dict.fromkeys(course.lesson(name) for name in names))


def _refuse_bad_paths(folder: Path, sheet: Path | None, target: Path) -> None:
    from autograder.classroom.late import TIMES
    from autograder.classroom.record import GRADES
    from autograder.classroom.roster import ROSTER

    if target.suffix.lower() != ".csv":
        raise CourseError(f"Grades are written as CSV, so end the name {target} with .csv.")
    if target.resolve() in [p.resolve() for p in (folder / ROSTER, folder / TIMES, sheet) if p]:
        raise CourseError(f"Writing {target} would replace an input. Give --out another name.")
    if sheet and sheet.resolve() == (folder / GRADES).resolve():
        raise CourseError(f"{sheet} is rewritten by every command. Give your sheet another name.")


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(f"  {line}")


@click.command()
@_folder
@click.option(
    "--to",
    "form",
    type=click.Choice(["csv", "canvas", "moodle"], case_sensitive=False),
    default="csv",
    show_default=True,
    help="A plain table, or the sheet of an LMS.",
)
@click.option(
    "--sheet",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="CSV",
    help="The Canvas gradebook or Moodle worksheet that you downloaded. It isn't changed.",
)
@click.option(
    "--lesson",
    "names",
    multiple=True,
    metavar="LESSON",
    help="Only this lesson. Repeat it for more; in one column they are added up.",
)
@click.option("--column", metavar="TITLE", help="The sheet's column, if its title doesn't tell.")
@click.option(
    "--zero",
    type=click.Choice(["missing", "unreadable", "unmarked"]),
    multiple=True,
    help="Count such work as 0 instead of leaving the grade empty. Can be repeated.",
)
@click.option(
    "--out",
    "target",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="CSV",
    help="Where to write. By default DIR/export/grades.csv, canvas.csv or moodle.csv.",
)
@course_option
def export(
    folder: Path,
    form: str,
    sheet: Path | None,
    names: tuple[str, ...],
    column: str | None,
    zero: tuple[str, ...],
    target: Path | None,
) -> None:
    """Write final grades, with manual marks and late penalties."""
    from autograder.classroom.export import export_csv, export_lms
    from autograder.classroom.roster import ROSTER
    from autograder.core.files import write_atomic

    if form == "csv" and (sheet or column):
        raise CourseError("--sheet and --column are for an LMS. Add --to canvas or --to moodle.")
    if form != "csv" and sheet is None:
        what = "gradebook" if form == "canvas" else "grading worksheet"
        raise CourseError(f"Download the {what} from {form.title()}, and name it with --sheet.")
    target = target or folder / "export" / f"{'grades' if form == 'csv' else form}.csv"
    _refuse_bad_paths(folder, sheet, target)
    course = current_course()
    lessons = _lessons(course, names)
    published = _refresh(course, folder)
    if sheet is None:
        done = export_csv(published.standings, lessons, zero)
        if "missing" in zero and not (folder / ROSTER).exists():
            done.notes.append(f"Nobody counts as missing without a roster in {folder / ROSTER}.")
    else:
        done = export_lms(published.standings, lessons, zero, lms=form, path=sheet, title=column)
    write_atomic(target, done.text)
    click.echo(f"Wrote {done.grades} grade{'s' * (done.grades != 1)} to {target}")
    _say([*done.notes, *published.warnings])


@click.command()
@_folder
@course_option
def feedback(folder: Path) -> None:
    """Update the feedback pages and class report with your marks."""
    published = _refresh(current_course(), folder)
    count = sum(standing.row is not None for standing in published.standings)
    click.echo(f"{count} feedback page{'s' * (count != 1)} in {folder / 'feedback'}")
    click.echo(f"Class report: {folder / 'report.html'}")
    if unmarked := sum(standing.status == "unmarked" for standing in published.standings):
        _say([f"Written answers still to mark: {unmarked}."])
    _say(published.warnings)


@click.command()
@_folder
@click.option("--port", type=click.IntRange(0, 65535), help="By default the first free from 8888.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@course_option
def formgrader(folder: Path, port: int | None, no_browser: bool) -> None:
    """Mark the written answers in nbgrader's Formgrader."""
    from autograder.classroom.formgrader import serve

    # A folder from `nbgrader-setup` has a gradebook and no results.
    if (folder / "results.json").exists() or not (folder / "gradebook.db").exists():
        _refresh(current_course(), folder)
    serve(folder, port, browser=not no_browser)


@click.command()
@click.argument("target", metavar="ZIP", type=click.Path(path_type=Path, dir_okay=False))
@click.option(
    "--lesson",
    "names",
    multiple=True,
    metavar="LESSON",
    help="The assignment's lesson; can be repeated. By default whatever is handed in counts.",
)
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    default="after_due_date",
    show_default=True,
    help="When students see the results of the hidden checks.",
)
@_seed
@course_option
def gradescope(target: Path, names: tuple[str, ...], visibility: str, seed: int | None) -> None:
    """Write an autograder zip to upload to Gradescope."""
    from autograder.authoring.gradescope import write_autograder

    course = current_course()
    lessons = _lessons(course, names)
    write_autograder(course, target, lessons, visibility, seed)
    click.echo(f"Wrote {target}. It holds the solutions, so keep it from students.")
    _say(f"{x.id}: {x.max_score:g} autograder points" for x in lessons or course.lessons)


@click.command("nbgrader-setup")
@_folder
@_seed
@course_option
def nbgrader_setup(folder: Path, seed: int | None) -> None:
    """Make a folder in which stock `nbgrader autograde` grades the course."""
    from autograder.classroom.folder import set_up_nbgrader

    lessons = set_up_nbgrader(current_course(), folder, seed)
    click.echo(f"Put notebooks in {folder / 'submitted'}/STUDENT/LESSON/LESSON.ipynb.")
    click.echo(f"Then, in {folder}, run: nbgrader autograde {lessons[0]}")
    click.echo("Stock nbgrader runs students' code as you, with no isolation.")


COMMANDS = [export, feedback, formgrader, gradescope, nbgrader_setup]
