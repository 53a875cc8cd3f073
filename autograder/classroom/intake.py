"""Telling whose files are whose, in any of the forms that a class's work arrives in."""

import json
import re
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.classroom.handins import MAX_STUDENT_ENTRIES, MAX_ZIP_NESTING, WORK, Owner, Unpacker
from autograder.classroom.listing import (
    Entry,
    Scratch,
    clean_name,
    list_folder,
    open_zip,
    unpacked_size,
)
from autograder.classroom.text import some
from autograder.core.course import Course
from autograder.core.errors import CourseError, Unreadable
from autograder.core.results import HandIn

MAX_CLASS_ENTRIES = 1_000_000
MAX_CLASS_BYTES = 50 * 2**30

MANIFEST = "submission.json"
_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?(?P<anon>anon_(?!\d+_)[A-Za-z0-9]{5})"
    r"|(?P<name>[\w-]*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{0,19})_.+|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+.*")
_CLASS_FOLDER = re.compile(r"(?i)(.*[ _-])?(submissions|submitted|students|class|download)s?")


@dataclass
class Intake:
    files: list[HandIn] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


_Tree = dict[str, list[Entry]]


def collect(source: Path, scratch: Path, course: Course) -> Intake:
    """Every file to grade in `source`, with its student. Zips are unpacked under `scratch`."""
    if not source.exists():
        raise CourseError(f"{source} doesn't exist. Name the folder or zip of submissions.")
    source, scratch = source.resolve(), scratch.resolve()
    reader = _Reader(course, Scratch(scratch, MAX_CLASS_BYTES))
    with reader.open_zips:
        if source.is_dir():
            entries = list_folder(
                source, skip=scratch if scratch.parent == source else scratch.parent
            )
            reader.read_class(entries, clean_name(source.name))
        elif source.suffix.lower() in (".ipynb", ".py"):
            entry = Entry((clean_name(source.name),), "file", source.stat().st_size, source)
            reader.read_class([entry], clean_name(source.parent.name))
        else:
            try:
                entries = reader.list_download(source)
            except Unreadable as error:
                raise CourseError(
                    f"{source}: {error} Download it again, or unpack it and name the folder."
                ) from None
            reader.read_class(entries, clean_name(source.stem), zipped=True)
    intake = reader.intake
    if not intake.files:
        raise CourseError(
            f"{source} holds no submissions. Expected a folder for each student, notebooks, "
            "or a download from Canvas or Moodle."
        )
    undated = {file.student for file in intake.files if file.submitted_at is None}
    if undated and course.config.due:
        intake.warnings.append(
            f"The download has no time stamp for {some(undated)}, so no late penalty is "
            "applied. To apply one, list the times in times.csv in the results folder."
        )
    return intake


def _tree(entries: list[Entry], depth: int) -> _Tree:
    """The entries, grouped by their name at this depth."""
    tree: _Tree = defaultdict(list)
    for entry in entries:
        if len(entry.parts) > depth:
            tree[entry.parts[depth]].append(entry)
    return dict(sorted(tree.items()))


def _is_folder(entries: list[Entry], depth: int) -> bool:
    return any(
        len(e.parts) > depth + 1 or e.kind == "folder" or (e.kind == "link" and not e.suffix)
        for e in entries
    )


def _lms_owner(name: str, folder: bool) -> Owner | None:
    if match := _MOODLE.fullmatch(name):
        return Owner(match["id"], match["name"] or None, from_lms=True)
    if not folder and (match := _CANVAS.fullmatch(name)):
        late = bool(match["late"] or match["late_anon"])
        attempt = int(match["attachment"] or 0)
        return Owner(match["id"] or match["anon"], match["name"] or None, late, attempt, True)
    return None


def _is_download(entries: list[Entry], depth: int) -> bool:
    tree = _tree(entries, depth)
    named = [name for name, group in tree.items() if _lms_owner(name, _is_folder(group, depth))]
    return 2 * len(named) >= len(tree) > 0


class _Reader:
    def __init__(self, course: Course, scratch: Scratch) -> None:
        self.lessons = course.config.lessons
        self.scratch = scratch
        self.unpacker = Unpacker(self.lessons, scratch)
        self.intake = Intake()
        self.open_zips = ExitStack()
        self._lesson_name = re.compile(
            rf"[ _.-]*(?:{'|'.join(map(re.escape, self.lessons))})(?:-\d+| ?\(\d+\))?[ _.-]*", re.I
        )

    def list_download(self, path: Path, under: tuple[str, ...] = ()) -> list[Entry]:
        entries = self.open_zips.enter_context(open_zip(path, MAX_CLASS_ENTRIES, under))
        if unpacked_size(e for e in entries if e.suffix in WORK) > MAX_CLASS_BYTES:
            raise Unreadable(f"The zip unpacks to more than {MAX_CLASS_BYTES >> 30} GB.")
        if outside := [entry.label for entry in entries if ".." in entry.parts]:
            self.intake.warnings.append(f"Left out, as they point out of the zip: {some(outside)}.")
        return [entry for entry in entries if ".." not in entry.parts]

    def read_class(
        self, entries: list[Entry], title: str, depth: int = 0, zipped: bool = False
    ) -> None:
        """Read the level at which names are students. `title` is the name of that level."""
        tree = _tree(entries, depth)
        folders = {name: group for name, group in tree.items() if _is_folder(group, depth)}
        if self._is_one_student(tree, folders, depth):
            self._add(Owner(self._claim(entries, depth) or title), entries, title)
        elif inner := self._wrapper(tree, folders, title, depth, zipped):
            self.read_class(tree[inner], inner, depth + 1, zipped)
        else:
            self._read_students(tree, folders, title, depth)

    def _is_lesson(self, name: str) -> bool:
        return self._lesson_name.fullmatch(Path(name).stem) is not None

    def _is_one_student(self, tree: _Tree, folders: _Tree, depth: int) -> bool:
        """Whether this is what `submit` packs, or the work folder that `start` made."""
        own = [
            name in self.lessons and any(e.parts[depth + 1 :] == (f"{name}.ipynb",) for e in group)
            for name, group in folders.items()
        ]
        if MANIFEST in tree and all(name in self.lessons for name in folders):
            return True
        return bool(own) and all(own)

    def _wrapper(
        self, tree: _Tree, folders: _Tree, title: str, depth: int, zipped: bool
    ) -> str | None:
        """The one folder that holds the class, if this level is only wrapped round it."""
        if "submitted" in folders and {"nbgrader_config.py", "gradebook.db", "release"} & set(tree):
            return "submitted"
        loose = [name for name in tree if name not in folders and tree[name][0].suffix in WORK]
        if len(folders) != 1 or loose:
            return None
        ((name, entries),) = folders.items()
        if _lms_owner(name, folder=True):
            return None
        if _is_download(entries, depth + 1) or _CLASS_FOLDER.fullmatch(name):
            return name
        inside = _tree(entries, depth + 1)
        if MANIFEST in inside:
            return None
        work = [entry for entry in entries if entry.suffix in WORK]
        several = len({entry.parts[depth + 1] for entry in work}) > 1
        only_folders = all(len(entry.parts) > depth + 2 for entry in work)
        if name == title and (several or only_folders):
            return name
        if not only_folders or any(self._is_lesson(child) for child in inside):
            return None
        # Students hand in files of the same name; one student's folders seldom hold two such.
        holders = Counter(file for file, _ in {(e.name, e.parts[depth + 1]) for e in work})
        repeated = max(holders.values(), default=0) > 1
        if repeated or (zipped and several and not all(map(self._is_lesson, holders))):
            self.intake.warnings.append(
                f"{name}/ was read as the class, with a folder for each student. If it is one "
                "student's work, put it in a folder beside another student's."
            )
            return name
        return None

    def _read_students(self, tree: _Tree, folders: _Tree, title: str, depth: int) -> None:
        owners: dict[str, list[tuple[Owner, list[Entry]]]] = defaultdict(list)
        zips, ignored = [], []
        for name, entries in tree.items():
            owner = _lms_owner(name, name in folders)
            if owner is None and name in folders:
                if name in self.lessons:
                    self.read_class(entries, title, depth + 1)
                    continue
                owner = Owner(name)
            elif owner is None and entries[0].suffix in (".ipynb", ".py"):
                stem = re.sub(r"(?i)\.(py|ipynb(\.txt|\.json)?)$", "", name)
                owner = Owner(self._lesson_name.sub(" ", stem).strip() or title)
            if owner is not None:
                owners[owner.student].append((owner, entries))
            elif entries[0].suffix == ".zip":
                zips.append(entries[0])
            else:
                ignored.append(name)
        for parts in owners.values():
            # A PDF or a text entry beside a notebook is no cause for a row of its own.
            with_work = [part for part in parts if any(e.suffix in WORK for e in part[1])]
            for owner, entries in with_work or parts[:1]:
                self._add(owner, entries, "/".join(entries[0].parts[: depth + 1]))
        self._read_loose_zips(zips, taken=set(owners))
        if ignored:
            self.intake.warnings.append(
                f"Not a notebook, and in no student's folder: {some(ignored)}."
            )

    def _read_loose_zips(self, zips: list[Entry], taken: set[str]) -> None:
        claims: list[tuple[Entry, str | None]] = []
        for entry in zips:
            claim = None
            with suppress(Unreadable):
                entry = replace(entry, path=self.scratch.fetch(entry), member=None)
                assert entry.path is not None
                with open_zip(entry.path, MAX_STUDENT_ENTRIES) as inside:
                    claim = self._claim(inside, 0)
                if not taken and len(entry.parts) < 2 * MAX_ZIP_NESTING:
                    alone = len(zips) == 1 and _CLASS_FOLDER.fullmatch(entry.name[:-4])
                    if alone or _is_download(inside, 0):
                        inside = self.list_download(entry.path, entry.parts)
                        self.read_class(inside, entry.name[:-4], len(entry.parts), zipped=True)
                        continue
            claims.append((entry, claim))
        counts = Counter(claim or entry.name[:-4] for entry, claim in claims)
        for entry, claim in claims:
            stem = entry.name[:-4]
            if claim and claim not in stem and (claim in taken or counts[claim] > 1):
                self.intake.warnings.append(
                    f"{entry.label} says that it is from {claim}, who has other work here, so it "
                    f"was graded as {stem}. Move it to a folder named for its student."
                )
                claim = None
            self._add(Owner(claim or stem), [entry], entry.label)

    def _claim(self, entries: list[Entry], depth: int) -> str | None:
        """The id that the student gave to `submit`."""
        for entry in entries:
            if entry.parts[depth:] == (MANIFEST,):
                with suppress(ValueError, KeyError, TypeError, RecursionError):
                    student = json.loads(self.unpacker.small_text(entry))["student"]
                    if isinstance(student, str):
                        return clean_name(student).strip()[:200] or None
        return None

    def _add(self, owner: Owner, entries: list[Entry], label: str) -> None:
        self.intake.files += self.unpacker.hand_ins(owner, entries, label)
