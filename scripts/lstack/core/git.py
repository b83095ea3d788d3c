"""Git. What a hook needs on every call is read from .git, which is far cheaper than a process."""

from __future__ import annotations

import os

from lstack.core import files, paths
from lstack.core.ospath import to_native


class Repo:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        shared = _text(git_dir, "commondir")
        self.common_dir = os.path.realpath(os.path.join(git_dir, shared)) if shared else git_dir

    @property
    def main_root(self) -> str:
        """The main checkout, when this is one of its worktrees."""
        parent, name = os.path.split(self.common_dir)
        return parent if name == ".git" else self.root

    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    def head(self) -> tuple[str | None, str | None]:
        """The branch (None when detached) and the commit (None before the first)."""
        head = _text(self.git_dir, "HEAD")
        if not head.startswith("ref: "):
            return None, head or None
        ref = head[5:]
        if ref == "refs/heads/.invalid":  # a reftable repo keeps its refs in binary files
            return run(self.root, "branch", "--show-current") or None, run(self.root, "rev-parse", "HEAD")
        return ref.removeprefix("refs/heads/"), _text(self.common_dir, ref) or self._packed(ref)

    def has_ref(self, name: str) -> bool:
        refs = [f"refs/{space}/{name}" for space in ("heads", "tags", "remotes", "remotes/origin")]
        is_loose = any(os.path.isfile(os.path.join(self.common_dir, ref)) for ref in refs)
        return ".." not in name and (is_loose or any(map(self._packed, refs)))

    def birth(self) -> str:
        """Tells this .git from any other: a rename keeps it, and a new repo at the path does not."""
        for name in ("description", "objects/info"):  # written once, when the repo is made
            path = os.path.join(self.common_dir, name)
            if os.path.exists(path):
                status = os.stat(path)
                return f"{status.st_ino}:{status.st_mtime_ns}"
        return ""

    def setting(self, wanted_section: str, wanted_name: str) -> str:
        """A value in the repo's own config file, as git writes it."""
        section = ""
        for line in _text(self.common_dir, "config").splitlines():
            name, _, value = (part.strip() for part in line.partition("="))
            if name.startswith("["):
                section = name
            elif (section, name) == (f"[{wanted_section}]", wanted_name):
                return value.strip('"')
        return ""

    def _packed(self, ref: str) -> str | None:
        before, found, _ = (_text(self.common_dir, "packed-refs") + "\n").partition(f" {ref}\n")
        return before.rpartition("\n")[2] if found else None


def find(start: str) -> Repo | None:
    """The repo around a folder. A dotfiles repo at HOME does not claim the folders below it."""
    home = os.path.realpath(paths.home())
    folder = start
    while folder == start or folder != home:
        marker = os.path.join(folder, ".git")
        if os.path.isfile(os.path.join(marker, "HEAD")):
            return Repo(folder, os.path.realpath(marker))
        if os.path.isfile(marker) and (link := _text(marker)).startswith("gitdir: "):
            return Repo(folder, os.path.realpath(os.path.join(folder, to_native(link[8:]))))
        if folder == os.path.dirname(folder):
            break
        folder = os.path.dirname(folder)
    return None


def run(folder: str, *arguments: str, timeout: float = 2) -> str | None:
    output = run_raw(folder, *arguments, timeout=timeout)
    return None if output is None else output.decode("utf-8", "surrogateescape").rstrip("\n")


def run_raw(folder: str, *arguments: str, timeout: float, stdin: bytes = b"") -> bytes | None:
    """Git's output, or None when git is missing, fails or is too slow. Reading writes nothing."""
    import subprocess

    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false", "-C", folder]
    # Inside one of git's own hooks, these would point git at another repo.
    env = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    try:
        return subprocess.run(
            [*command, *arguments], input=stdin, capture_output=True, env=env, timeout=timeout, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def _text(*parts: str) -> str:
    return (files.read_bytes(os.path.join(*parts)) or b"").decode("utf-8", "replace").strip()
