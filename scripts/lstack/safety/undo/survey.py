"""Listing the files that a stake covers, within the limits of a snapshot."""

from __future__ import annotations

import os
import stat
import time
from fnmatch import fnmatchcase

from lstack.core import git
from lstack.core.errors import LstackError
from lstack.core.ospath import to_shell
from lstack.safety import places
from lstack.safety.shell.values import MANY, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from lstack.safety.undo.stakes import Stake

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
    """`paths` and `staged` are relative to the root. `repos` are those whose history a target holds."""

    def __init__(self, stake: Stake, deadline: Deadline) -> None:
        self._root = stake.root
        self._deadline = deadline
        self.paths: dict[str, None] = {}
        self.staged: list[str] = []
        self.repos: list[str] = []
        self._has_staged_only = False
        if stake.repo and (stake.uncommitted or stake.staged_only):
            self._add_status("", stake)
        if not (stake.uncommitted or self._has_staged_only):  # unstaging then loses nothing
            self.staged = []
        uncommitted = set(self.paths)
        for target in stake.targets:
            self._add_target(target[len(to_shell(self._root)) :].lstrip("/"))
        if self._excess() and stake.repo and stake.uncommitted:  # git has the clean files, so they can be left out
            clean = set(self._git("", "ls-files", "-z")) - uncommitted
            self.paths = {path: None for path in self.paths if path not in clean}
        if excess := self._excess():
            raise NotSavedError(excess)

    def _excess(self) -> str:
        if len(self.paths) > MAX_FILES:
            return f"more than {MAX_FILES:,} files are at stake"
        statuses = (_status(os.path.join(self._root, path)) for path in self.paths)
        size = sum(status.st_size for status in statuses if status and stat.S_ISREG(status.st_mode))
        return f"{size >> 20:,} MB are at stake, and the limit is {MAX_BYTES >> 20} MB" if size > MAX_BYTES else ""

    def _git(self, folder: str, *arguments: str) -> list[str]:
        output = git.run(os.path.join(self._root, folder), *arguments, timeout=self._deadline.left())
        if output is None:
            raise NotSavedError(f"`git {arguments[0]}` failed or took too long")
        return output.split("\0")[:-1]

    def _add_status(self, folder: str, stake: Stake) -> None:
        """`folder` is "" or a repo within this one, such as a submodule."""
        ignored = ["--ignored=matching"] if stake.ignored else []
        for line in self._git(
            folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", *ignored
        ):
            in_index, in_tree, path = line[0], line[1], folder + line[3:].rstrip("/")
            is_staged = in_index not in " ?!" and "U" not in line[:2] and not folder
            if is_staged:
                self.staged.append(path)
                self._has_staged_only |= in_tree != " "
            if not stake.uncommitted:
                continue
            if not _is_folder(os.path.join(self._root, path)):
                self.paths[path] = None
            elif in_index not in "?!" and os.path.lexists(os.path.join(self._root, path, ".git")):
                self._add_status(f"{path}/", stake)
            elif not places.is_generated(os.path.basename(path)):
                self.paths.update(dict.fromkeys([path, *self._below(path, into_repos=False)]))

    def _add_target(self, target: str) -> None:
        fixed, rest = places.split_fixed(target)
        is_literal = not rest or os.path.lexists(os.path.join(self._root, target.replace("\0", "?")))  # app/[id]
        for path in [target] if is_literal else self._matches(fixed.strip("/"), rest):
            if ".git" in path.split("/") or not os.path.lexists(os.path.join(self._root, path)):
                continue
            is_generated = not is_literal and places.is_generated(os.path.basename(path))
            if not _is_folder(os.path.join(self._root, path)):
                self.paths[path] = None
            elif not is_generated:
                self.paths.update(dict.fromkeys(filter(None, [path, *self._below(path, into_repos=True)])))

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
                self.repos += [folder] if marker.is_dir() else []
            for entry in entries:
                path, is_folder = f"{folder}/{entry.name}".lstrip("/"), entry.is_dir(follow_symlinks=False)
                if not (is_folder and (entry.name == ".git" or places.is_generated(entry.name))):
                    yield path
                    waiting += [path] if is_folder else []


def _as_glob(pattern: str) -> str:
    return "".join(character if is_known(character) else "*" for character in pattern)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path.rstrip("/"))
