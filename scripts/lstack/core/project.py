"""The one project identity. A project is a repository, wherever it is checked out.

    named:<name>     `git config lstack.project NAME`, to part repos that began as one
    git:<hash>       the first commit, which every clone and worktree shares
    remote:<url>     a shallow clone, which lacks that commit
    path:<folder>    no commit yet, or no repo at all

The last two are provisional: store/projects.py moves their memory when a better id appears.
"""

from __future__ import annotations

import os

from lstack.core import git, paths
from lstack.core.ospath import to_native
from lstack.core.text import encodable

GLOBAL = "global"
PROVISIONAL = ("remote:", "path:")


class Checkout:
    """The place where someone works: a repo's working tree, or a plain folder."""

    def __init__(self, folder: str) -> None:
        folder = os.path.realpath(to_native(folder))
        self.repo = git.find(folder)
        self.root = self.repo.root if self.repo else folder
        self.main_root = self.repo.main_root if self.repo else self.root
        self.name = encodable(os.path.basename(self.main_root))
        self.path = encodable(self.main_root)
        self.path_id = f"path:{self.path}"

    def birth(self) -> str:
        return (self.repo and self.repo.birth()) or self.path_id

    def remote(self) -> str:
        return canonical_remote(self.repo.setting('remote "origin"', "url")) if self.repo else ""

    def declared_id(self) -> str | None:
        name = self.repo and self.repo.setting("lstack", "project")
        return f"named:{name}" if name else None

    def first_commit_id(self) -> str | None:
        """Costs a git process. The main branch is preferred, since HEAD may be an orphan."""
        if not self.repo or self.repo.is_shallow():
            return None
        mains = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master")
        present = (git.run(self.root, "for-each-ref", "--format=%(refname)", *mains) or "").split()
        tip = next((ref for ref in mains if ref in present), "HEAD")
        commit = git.run(self.root, "rev-list", "--first-parent", "--max-parents=0", tip, "--", timeout=5)
        return f"git:{commit[:16]}" if commit else None


def at_work(folder: str, launch_folder: str | None) -> Checkout:
    """The model's `cd` changes the project only when it leads into a repo outside the launch folder's."""
    here = Checkout(folder)
    if not launch_folder or launch_folder == folder:
        return here
    launched = Checkout(launch_folder)
    is_nested = here.main_root.startswith(launched.root + os.sep) and launched.root != os.path.realpath(paths.home())
    return launched if is_nested or not here.repo else here


def canonical_remote(url: str) -> str:
    """`host/owner/repo` for every spelling of a remote, without its credentials."""
    scheme, separator, rest = url.partition("://")
    if scheme == "file" or (not separator and ":" not in url[2:]):
        path = rest or url
        return path.rstrip("/").removesuffix(".git").rstrip("/") if os.path.isabs(path) else ""
    host, _, path = rest.partition("/") if separator else url.partition(":")
    host = host.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()
