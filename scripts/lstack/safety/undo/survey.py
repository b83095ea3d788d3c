"""Listing the files that a stake covers, within the limits of a snapshot."""

from __future__ import annotations

import os
import stat
import time
from fnmatch import fnmatchcase

from lstack.core import git
from lstack.core.errors import LstackError
from lstack.safety import places
from lstack.safety.shell.values import MANY, is_known
from lstack.safety.undo.stakes import CHANGED, IGNORED, STAGED, UNTRACKED, Stake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_FILES = 20_000
MAX_BYTES = 256 << 20
MAX_SECONDS = 8


class NotSavedError(LstackError):
    pass


class Deadline:
    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        if (seconds := self._end - time.monotonic()) <= 0:
            raise NotSavedError(f"copying would take more than {self._seconds} s")
        return seconds


class Survey:
    """Paths are relative to the root.

    `paths` says of each whether the command is aimed at it, or it is only copied in case.
    `gaps` say what the command is aimed at and cannot be saved.
    """

    def __init__(self, stake: Stake, deadline: Deadline) -> None:
        self._stake = stake
        self._root = stake.root
        self._deadline = deadline
        self._has_staged_only = False
        self.paths: dict[str, bool] = {}
        self.staged: dict[str, bool] = {}
        self.gaps: list[str] = []
        if stake.repo and (stake.discards or stake.is_sweeping):
            self._add_status("")
        if not (self.paths or self._has_staged_only):  # unstaging then loses nothing
            self.staged = {}
        uncommitted = set(self.paths)
        for target in stake.targets:
            self._add_target(target)
        self._fit(uncommitted)

    def _fit(self, uncommitted: set[str]) -> None:
        """Past the limits, keep what matters most: what is aimed at and that git lacks, smallest first."""
        sizes = {path: _size(os.path.join(self._root, path)) for path in self.paths}
        if len(sizes) <= MAX_FILES and sum(sizes.values()) <= MAX_BYTES:
            return
        clean = (
            set(self._git("", "ls-files", "-z")) - uncommitted
            if self._stake.repo and self._stake.is_sweeping
            else set()
        )
        ranked = sorted(sizes, key=lambda path: (path in clean or not self.paths[path], sizes[path]))
        lost, room, files = [], MAX_BYTES, 0
        for path in ranked:
            if sizes[path] <= room and files < MAX_FILES:
                room, files = room - sizes[path], files + 1
            elif self.paths.pop(path) and path not in clean:
                lost.append(path)
        if lost:
            others = f" and {len(lost) - 1:,} more" if lost[1:] else ""
            self.gaps.append(f"{lost[-1]}{others} would take it past {MAX_BYTES >> 20} MB or {MAX_FILES:,} files")

    def _git(self, folder: str, *arguments: str) -> list[str]:
        output = git.run(os.path.join(self._root, folder), *arguments, timeout=self._deadline.left())
        if output is None:
            raise NotSavedError(f"`git {arguments[0]}` failed or took too long")
        return output.split("\0")[:-1]

    def _add_status(self, folder: str) -> None:
        """`folder` is "" or a repo within this one, such as a submodule."""
        stake = self._stake
        kinds = {kind for kind, _ in stake.discards}
        untracked = "normal" if stake.is_sweeping or UNTRACKED in kinds else "no"
        options = [f"--untracked-files={untracked}", *(["--ignored=matching"] if IGNORED in kinds else [])]
        for line in self._git(folder, "status", "--porcelain", "-z", "--no-renames", *options):
            in_index, in_tree, path = line[0], line[1], folder + line[3:].rstrip("/")
            kind = {"?": UNTRACKED, "!": IGNORED}.get(in_index, CHANGED)
            if in_index not in " ?!" and "U" not in line[:2] and not folder and (stake.is_sweeping or STAGED in kinds):
                self.staged[path] = self._is_discarded(STAGED, path)
                self._has_staged_only |= in_tree != " "
            is_aimed_at = self._is_discarded(kind, path)
            if not (is_aimed_at or stake.is_sweeping):
                continue
            if not _is_folder(os.path.join(self._root, path)):
                self.paths[path] = is_aimed_at
            elif kind == CHANGED and os.path.lexists(os.path.join(self._root, path, ".git")):
                self._add_status(f"{path}/")
            elif not places.is_generated(os.path.basename(path)):
                below = self._below(path, into_repos=is_aimed_at and stake.takes_repos)
                self.paths.update(dict.fromkeys([path, *below], is_aimed_at))

    def _is_discarded(self, kind: str, path: str) -> bool:
        return any(
            kind == lost and (not top or places.is_within(path, top) or places.is_within(top, path))
            for lost, top in self._stake.discards
        )

    def _add_target(self, target: str) -> None:
        fixed, rest = places.split_fixed(target)
        is_literal = not rest or os.path.lexists(os.path.join(self._root, target.replace("\0", "?")))  # app/[id]
        for path in [target] if is_literal else self._matches(fixed.strip("/"), rest):
            if ".git" in path.split("/") or not os.path.lexists(os.path.join(self._root, path)):
                continue
            is_generated = not is_literal and places.is_generated(os.path.basename(path))
            if not _is_folder(os.path.join(self._root, path)):
                self.paths[path] = True
            elif not is_generated:
                self.paths.update(dict.fromkeys(filter(None, [path, *self._below(path, into_repos=True)]), True))

    def _matches(self, folder: str, patterns: list[str]) -> Iterator[str]:
        if not patterns:
            yield folder
        elif patterns[0] == MANY:  # as find lists them, at any depth
            name = _as_glob(patterns[-1]).lower()
            below = self._below(folder, into_repos=False)
            yield from (path for path in below if fnmatchcase(os.path.basename(path).lower(), name))
        elif _is_folder(os.path.join(self._root, folder)):
            for name in os.listdir(os.path.join(self._root, folder)):
                if name == patterns[0] or fnmatchcase(name, _as_glob(patterns[0])):
                    yield from self._matches(f"{folder}/{name}".lstrip("/"), patterns[1:])

    def _below(self, top: str, *, into_repos: bool) -> Iterator[str]:
        """Everything under a folder but generated folders and .git."""
        waiting = [top]
        while waiting:
            self._deadline.left()
            folder = waiting.pop()
            with os.scandir(os.path.join(self._root, folder)) as scan:
                entries = list(scan)
            if folder and (marker := next((entry for entry in entries if entry.name == ".git"), None)):
                if not into_repos:
                    continue
                self.gaps += [f"{folder} is a git repository, and history is not saved"] if marker.is_dir() else []
            for entry in entries:
                path, is_folder = f"{folder}/{entry.name}".lstrip("/"), entry.is_dir(follow_symlinks=False)
                if not (is_folder and (entry.name == ".git" or places.is_generated(entry.name))):
                    yield path
                    waiting += [path] if is_folder else []


def _as_glob(pattern: str) -> str:
    return "".join(character if is_known(character) else "*" for character in pattern)


def _size(path: str) -> int:
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path.rstrip("/"))
