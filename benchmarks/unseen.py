"""Grades answers that were written without sight of the checks, and counts what becomes of them.

python benchmarks/unseen.py            the counts, and each answer with the wrong verdict
python benchmarks/unseen.py --verbose  each wrong answer beside its diagnosis, too
"""

from collections import Counter, defaultdict
from pathlib import Path

import click
import yaml

from autograder.authoring import samples
from autograder.core.course import find_course
from autograder.grading.submission import Grader

ANSWERS = Path(__file__).with_suffix("")


@click.command()
@click.option("--verbose", is_flag=True)
def main(verbose: bool) -> None:
    course = find_course()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with Grader(course, seed=1, device="cpu") as grader:
        for path in sorted(ANSWERS.glob("*.yml")):
            lesson = course.lesson(path.stem)
            for answer in yaml.safe_load(path.read_bytes()):
                name, kind = answer["exercise"], answer["kind"]
                notebook = samples.parsed(lesson, {name: answer["code"]})
                result = grader.grade(lesson, notebook).exercises[name]
                passed = result.status == "passed"
                counts[kind].update(answers=1, passed=passed, diagnosed=bool(result.mistake))
                if passed != (kind == "right"):
                    print(f"{'Passes' if passed else 'Fails'}: {name}, {kind}. {answer['note']}")
                elif verbose and not passed:
                    print(f"{name}: {answer['note']}\n    {result.diagnosis or '(no diagnosis)'}")
    for kind, count in counts.items():
        print(f"{kind:9} {', '.join(f'{number} {label}' for label, number in count.items())}")


if __name__ == "__main__":
    main()
