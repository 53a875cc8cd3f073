"""Whose work it is, by the names that Canvas and Moodle give to files and folders."""

import re
from collections import defaultdict
from collections.abc import Collection

from autograder.classroom.handins import Owner

# Not \w alone, which leaves out the vowel signs of scripts such as Thai and Devanagari.
_NAME = r"(?P<name>(?:[A-Za-z0-9_-]|[^\x00-\x7f])*?)"
_UPLOAD = r"(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)"
_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?(?P<anon>anon_(?!\d+_)[A-Za-z0-9]{5})"
    rf"|{_NAME}_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*))"
    rf"_(?:{_UPLOAD}|(?:text|link)\.html)"
)
_CANVAS_QUIZ = re.compile(rf"{_NAME}(?P<id>[1-9]\d*)_question_\d+_{_UPLOAD}")
# The group of those who are in no group has no number.
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+.*")

_Fields = dict[str, str]


def lms_owners(names: Collection[str], folders: Collection[str]) -> dict[str, Owner]:
    """The owner of each name that an LMS gave, among the names in one folder."""
    owners = {}
    canvas: dict[str, dict[str, _Fields]] = defaultdict(dict)
    for name in names:
        if match := _MOODLE.fullmatch(name):
            student = match["id"] or match["name"] or name
            owners[name] = Owner(student, match["name"] or None, from_lms=True)
        elif match := _CANVAS_QUIZ.fullmatch(name) or _CANVAS.fullmatch(name):
            fields = match.groupdict("")
            canvas[fields["id"] or fields["anon"]][name] = fields
    canvas = {student: found for student, found in canvas.items() if _is_one_user(found.values())}
    # Canvas makes no folders. Beside its files, one with such a name is an upload, unzipped.
    if any(name not in folders for found in canvas.values() for name in found):
        for student, found in canvas.items():
            for name, fields in found.items():
                late = bool(fields.get("late") or fields.get("late_anon"))
                attempt = int(fields["attachment"] or 0)
                owners[name] = Owner(student, fields["name"] or None, late, attempt, True)
    return owners


def _is_one_user(found: Collection[_Fields]) -> bool:
    """Whether the numbers can be Canvas's, and not a date or course code that students share.

    A user has one name, and an attachment is one file, of which there may be copies.
    """
    stems: dict[str, list[str]] = defaultdict(list)
    for fields in found:
        stems[fields["attachment"]].append(fields["file"].partition(".")[0])
    copies = all(stem.startswith(min(group)) for group in stems.values() for stem in group)
    return copies and len({fields["name"] for fields in found}) == 1
