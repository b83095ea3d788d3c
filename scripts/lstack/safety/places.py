"""Paths in one spelling, Git Bash's, and what kind of place each one is."""

from __future__ import annotations

import os
import posixpath

from lstack.core import git, paths
from lstack.core.ospath import WINDOWS, has_drive, to_native, to_shell
from lstack.safety.shell.syntax import TooComplexError
from lstack.safety.shell.values import MANY, UNKNOWN, Computed, is_known

VITAL = "vital"  # the system, or someone's home
HISTORY = "history"  # .git, or a folder that holds the project's
OUTSIDE = "outside"
UNSURE = "unsure"
SCRATCH = "scratch"
PROJECT = "project"
GENERATED = "generated"

GENERATED_NAMES = frozenset(
    """node_modules .next dist build coverage .turbo .cache __pycache__ .pytest_cache .ruff_cache target out tmp temp
    .mypy_cache .tox .nox .venv htmlcov .nuxt .svelte-kit .parcel-cache .vite .angular .gradle .nyc_output""".split()
)
_VITAL = """/ /bin /boot /dev /etc /home /home/* /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys /usr /var /mnt
    /media /snap /nix /usr/bin /usr/sbin /usr/lib /users /users/* /applications /library /system /volumes /private
    /private/etc /private/var /? /?/users /?/users/* /?/windows /?/windows/system32 /?/program?files
    /?/program?files?(x86) /?/programdata"""
MAX_TARGETS = 5000
MAX_PATH = 1024
_LOCK_FILES = ("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")  # deleted with node_modules
_EVERYTHING = ("*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*")


def absolute(path: str, cwd: str) -> str:
    """By the letters alone. It starts with an unknown mark when we cannot tell where it is."""
    path = to_shell(path) if has_drive(path) or not WINDOWS else path.replace("\\", "/")
    if not path.startswith("/") and is_known(path[:1]):
        path = f"{cwd}/{path}"
    if not is_known(path) and ".." in path.split("/"):
        return UNKNOWN
    return "/" + posixpath.normpath(path).lstrip("/") if path.startswith("/") else UNKNOWN


def real(path: str) -> str:
    """With symlinks resolved. `path` is absolute, in any spelling."""
    if has_drive(path) and not WINDOWS:
        return absolute(path, "/")
    return to_shell(os.path.realpath(to_native(path)))


def is_within(path: str, folder: str) -> bool:
    if folder[2:3] in ("", "/"):  # on a Windows drive, where case does not matter
        path, folder = path.lower(), folder.lower()
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def repo_root(folder: str) -> str:
    repo = git.find(os.path.realpath(to_native(folder))) if is_known(folder) else None
    return to_shell(repo.root) if repo else UNKNOWN


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def is_generated(name: str) -> bool:
    return name in GENERATED_NAMES or name.endswith(".egg-info")


def split_fixed(path: str) -> tuple[str, list[str]]:
    """The folder that is written out, and the components after it."""
    names = path.split("/")
    fixed = next((i for i, name in enumerate(names) if is_pattern(name) or not is_known(name)), len(names))
    return "/".join(names[:fixed]) or "/", names[fixed:]


class Site:
    """The user's home and project, against which a path is judged."""

    def __init__(self, root: str) -> None:
        self.home = to_shell(paths.home())
        self.root = to_shell(root)
        self._real_home = real(self.home)
        self._kinds: dict[tuple[object, ...], str] = {}

    def resolve(self, word: str, cwd: str) -> str:
        """As rm sees it: a symlink at the very end is itself the target, unless a slash follows."""
        path = absolute(word, cwd)
        if path == UNKNOWN:
            return path
        folder, rest = split_fixed(path)
        if not rest and not word.endswith(("/", "/.")) and word != ".":
            folder, *rest = posixpath.split(folder)
        return "/".join([real(folder).rstrip("/"), *rest]) or "/"

    def kind_of(self, word: str, cwd: str, *, remote: bool = False) -> str:
        question = (word, type(word), cwd, remote)
        if question not in self._kinds:
            if len(self._kinds) >= MAX_TARGETS or len(word) > MAX_PATH:
                raise TooComplexError("it names too many paths, or too long a one, to check")
            self._kinds[question] = self._kind_of(word, cwd, remote)
        return self._kinds[question]

    def _kind_of(self, word: str, cwd: str, remote: bool) -> str:
        written = absolute(word, cwd)
        if written == UNKNOWN:
            in_a_containers_folder = remote and is_known(word) and _is_only_generated(word, word)
            return GENERATED if in_a_containers_folder else OUTSIDE if remote else UNSURE
        path = written if remote else self.resolve(word, cwd)
        is_mount_point = remote and written.split("/")[1] in ("mnt", written[1:2])
        if not is_mount_point and (self._is_vital(written) or self._is_vital(path)):
            return VITAL
        if remote:
            return SCRATCH if written.startswith("/tmp/") and not is_within(written, self.home) else OUTSIDE
        if not is_within(self._real_home, self.root):  # a session in HOME has no project
            if _covers(path, self.root) or (is_within(path, self.root) and _reaches_git(path[len(self.root) :])):
                return HISTORY
            if is_within(path, self.root):
                return GENERATED if _is_only_generated(word, path[len(self.root) :]) else PROJECT
        return SCRATCH if self._is_scratch(path) else OUTSIDE

    def _is_vital(self, path: str) -> bool:
        path = path.removesuffix(f"/{MANY}/*") or "/"
        folder, _, last = path.rpartition("/")
        while last in _EVERYTHING:
            path = folder or "/"
            folder, _, last = path.rpartition("/")
        if _covers(path, self.home) or _covers(path, self._real_home):
            return True
        path = path.lower()
        for mount in ("/mnt/", "/cygdrive/"):
            if path.startswith(mount) and path[len(mount) + 1 :][:1] in ("", "/"):
                path = path[len(mount) - 1 :]
        if not is_known(path) or is_within(path, self.root.lower()):
            return False
        from fnmatch import fnmatchcase

        alike = (vital for vital in _VITAL.split() if vital.count("/") == path.count("/"))
        return any(
            vital == path
            or (is_pattern(vital) and fnmatchcase(path, vital))
            or (is_pattern(path) and fnmatchcase(vital, path))
            for vital in alike
        )

    def _is_scratch(self, path: str) -> bool:
        home = self._real_home
        named = filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP")))
        for temp in map(real, ("/tmp", "/var/tmp", *named)):
            is_below = is_within(path, temp) and path.removeprefix(temp).strip("/") not in ("", *_EVERYTHING)
            if is_below and (not is_within(path, home) or (is_within(temp, home) and temp != home)):
                return True
        return False


def _covers(path: str, folder: str) -> bool:
    """Whether the path, which may be a glob, names the folder or one above it."""
    if not is_pattern(path):
        return is_within(folder, path)
    from fnmatch import fnmatchcase

    names, folders = path.split("/"), folder.split("/")
    return len(names) <= len(folders) and all(a == b or fnmatchcase(b, a) for a, b in zip(names, folders))


def _reaches_git(relative: str) -> bool:
    names = relative.split("/")
    if ".git" in names or names[1:] in ([MANY, "*"], [MANY, "?*"]):
        return not relative.endswith(".lock")
    from fnmatch import fnmatchcase

    return any(name.startswith(".") and is_pattern(name) and fnmatchcase(".git", name) for name in names[1:2])


def _is_only_generated(word: str, relative: str) -> bool:
    """The folder must be named in so many letters: by no variable and behind no glob."""
    for name in relative.split("/"):
        if is_generated(name) or name in _LOCK_FILES:
            return not isinstance(word, Computed)
        if is_pattern(name) or not (is_known(name) or name == MANY):
            break
    return False
