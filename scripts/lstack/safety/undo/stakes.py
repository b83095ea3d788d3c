"""What a command puts at stake, by the folder that it lies in."""

from __future__ import annotations

import os

from lstack.core import git
from lstack.core.ospath import to_native, to_shell
from lstack.safety import deletions, places
from lstack.safety.rules.git import DISCARDS
from lstack.safety.rules.rule import fits
from lstack.safety.shell.options import Options
from lstack.safety.shell.values import Call, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.safety.places import Site

CHANGED, UNTRACKED, IGNORED, STAGED = "changed", "untracked", "ignored", "staged"

# The gate lets these pass in the standard mode, yet each can lose work.
_MAY_DISCARD = "git merge|rebase|cherry-pick|revert|am --abort|--skip, git stash drop|clear"
_UNSTAGES = "git reset !--soft, git restore -S|--staged"


class Stake:
    """Paths are relative to the root."""

    def __init__(self, root: str, repo: git.Repo | None) -> None:
        self.root = root
        self.repo = repo
        self.targets: list[str] = []  # deleted outright; one may end in globs or unknown stretches
        self.discards: list[tuple[str, str]] = []  # a kind of uncommitted work, and the path that it goes from
        self.is_sweeping = False  # then all uncommitted work is copied, and a gap is asked about
        self.takes_repos = False

    def relative(self, path: str) -> str:
        return path[len(to_shell(self.root)) :].lstrip("/")


class Stakes:
    """`unplaced` is true when work is at stake in a repo that we cannot name."""

    def __init__(self, calls: list[Call], site: Site) -> None:
        self.by_root: dict[str, Stake] = {}
        self.unplaced = False
        self._site = site
        moves: list[Call] = []
        for call in (call for call in calls if not call.remote):
            if call.name == "git":
                self._add_git(call)
            elif call.name == "mv":
                moves.append(call)
            elif (deletion := deletions.of(call)) and not deletion.remote:
                for target in deletion.targets:
                    self._add_target(target, call.cwd, deletion.is_sweeping)
                for move in moves if deletion.is_sweeping else ():  # the target may not exist yet
                    for source in Options(move.args).operands[:-1]:
                        self._add_target(source, move.cwd, is_sweeping=False)
                moves = []

    @property
    def are_sweeping(self) -> bool:
        return self.unplaced or any(stake.is_sweeping for stake in self.by_root.values())

    def _add_target(self, target: str, cwd: str, is_sweeping: bool) -> None:
        kind = self._site.kind_of(target, cwd)
        if kind not in (places.PROJECT, places.HISTORY, places.OUTSIDE, places.GENERATED):
            return
        path = self._site.resolve(target, cwd)
        path = self._site.root if places.is_within(self._site.root, path) else path
        folder = places.split_fixed(path)[0]
        if not os.path.lexists(to_native(folder)) and not is_sweeping:
            return
        if kind == places.GENERATED and is_sweeping:  # a folder of such a name may still hold tracked source
            if folder == path and os.path.exists(to_native(path)) and (stake := self._stake(folder, in_project=False)):
                stake.discards.append((CHANGED, stake.relative(path)))
        elif stake := self._stake(folder, in_project=kind != places.OUTSIDE):
            stake.targets.append(stake.relative(path))
            stake.is_sweeping |= is_sweeping

    def _add_git(self, call: Call) -> None:
        discards = any(rule.holds(call, self._site) for rule in DISCARDS)
        if not (discards or fits(f"{_MAY_DISCARD}, {_UNSTAGES}", call)):
            return
        verb, options = call.args[0], Options(call.args[1:], "-e -s --source")
        folder = places.absolute(options.operands[-1] if verb == "worktree" else ".", call.cwd)
        if not is_known(folder):
            self.unplaced |= discards
            folder = self._site.root  # the likeliest
        if stake := self._stake(places.real(folder), in_project=False):
            kinds = _kinds(verb, options) if discards or fits(_MAY_DISCARD, call) else [STAGED]
            stake.discards += [(kind, path) for kind in kinds for path in _paths(verb, options, stake, folder)]
            stake.is_sweeping |= discards
            stake.takes_repos |= verb == "clean" and len(options.values("-f", "--force")) > 1

    def _stake(self, folder: str, *, in_project: bool) -> Stake | None:
        folder = os.path.normpath(to_native(folder))
        repo = git.find(os.path.dirname(folder) if os.path.islink(folder) else folder)
        if not repo and not in_project:
            return None
        root = repo.root if repo else os.path.normpath(to_native(self._site.root))
        return self.by_root.setdefault(root, Stake(root, repo))


def _kinds(verb: str, options: Options) -> list[str]:
    if verb == "clean":
        return [UNTRACKED, IGNORED] if options.has("-x", "-X") else [UNTRACKED]
    if verb == "worktree":
        return [CHANGED, STAGED, UNTRACKED, IGNORED]
    return [CHANGED, STAGED, UNTRACKED] if verb == "stash" else [CHANGED, STAGED]


def _paths(verb: str, options: Options, stake: Stake, cwd: str) -> list[str]:
    """The paths that the command names, or else the whole repo."""
    named = options.operands if verb in ("clean", "restore", "rm") else options.after_dashes or []
    if verb == "checkout" and not named:
        named = options.operands[-1:]
    found = [places.real(places.absolute(one, cwd)) for one in named if is_known(one) and one[:1] != ":"]
    is_plain = len(found) == len(named) and all(os.path.lexists(to_native(path)) for path in found)
    return [stake.relative(path) for path in found] if named and is_plain and not options.has("-f") else [""]
