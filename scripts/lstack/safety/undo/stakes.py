"""What a command puts at stake, by the folder that it lies in."""

from __future__ import annotations

import os

from lstack.core import git
from lstack.core.ospath import to_native
from lstack.safety import deletions, places
from lstack.safety.rules.git import DISCARDS
from lstack.safety.rules.rule import fits
from lstack.safety.shell.options import Options
from lstack.safety.shell.values import Call, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.safety.places import Site

# The gate lets these pass in every mode, yet each can lose work.
_ABORTS = "git merge|rebase|cherry-pick|revert|am --abort|--skip"
_UNSTAGES = "git reset !--soft, git restore -S|--staged"


class Stake:
    def __init__(self, root: str, repo: git.Repo | None) -> None:
        self.root = root
        self.repo = repo
        self.targets: list[str] = []  # absolute, and may end in globs or unknown stretches
        self.uncommitted = False
        self.ignored = False
        self.staged_only = False
        self.is_required = False  # whether the user is asked when it cannot be saved


class Stakes:
    """`unplaced` is true when work is at stake in a repo that we cannot name."""

    def __init__(self, calls: list[Call], site: Site) -> None:
        self.by_root: dict[str, Stake] = {}
        self.unplaced = False
        self._site = site
        for call in calls:
            if call.name == "git" and not call.remote:
                self._add_git(call)
            elif (deletion := deletions.of(call)) and not deletion.remote:
                self._add_deletion(call, deletion)

    def _add_deletion(self, call: Call, deletion: deletions.Deletion) -> None:
        for target in deletion.targets:
            kind = self._site.kind_of(target, call.cwd)
            if kind in (places.PROJECT, places.HISTORY, places.OUTSIDE):
                path = self._site.resolve(target, call.cwd)
                path = self._site.root if places.is_within(self._site.root, path) else path
                if stake := self._stake(places.split_fixed(path)[0], in_project=kind != places.OUTSIDE):
                    stake.targets.append(path)
                    stake.uncommitted |= deletion.is_sweeping
                    stake.is_required |= deletion.is_sweeping and kind == places.PROJECT

    def _add_git(self, call: Call) -> None:
        discards = any(rule.holds(call, self._site) for rule in DISCARDS)
        if not (discards or fits(f"{_ABORTS}, {_UNSTAGES}", call)):
            return
        options = Options(call.args[1:], "-e")
        removes_worktree = call.args[0] == "worktree"
        folder = places.absolute(options.operands[-1] if removes_worktree else ".", call.cwd)
        if not is_known(folder):
            self.unplaced |= discards
            folder = self._site.root  # the likeliest
        if stake := self._stake(places.real(folder), in_project=False):
            stake.staged_only = True
            stake.uncommitted |= discards or fits(_ABORTS, call)
            stake.ignored |= removes_worktree or (call.args[0] == "clean" and options.has("-x", "-X"))
            stake.is_required |= discards

    def _stake(self, folder: str, *, in_project: bool) -> Stake | None:
        folder = os.path.normpath(to_native(folder))
        repo = git.find(os.path.dirname(folder) if os.path.islink(folder) else folder)
        if not repo and not in_project:
            return None
        root = repo.root if repo else os.path.normpath(to_native(self._site.root))
        return self.by_root.setdefault(root, Stake(root, repo))
