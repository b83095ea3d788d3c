"""Rules for git."""

from __future__ import annotations

import os

from lstack.core import git
from lstack.core.ospath import to_native
from lstack.safety import places
from lstack.safety.rules.rule import ASK, BLOCK, RISKY, Rule
from lstack.safety.shell.options import Options
from lstack.safety.shell.values import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.safety.places import Site
    from lstack.safety.shell.values import Call

_PUSH = "git push !-n"
_MAIN = ("main", "master")


def _forced_refs(call: Call) -> list[str]:
    """The destinations that a push forces. "HEAD" stands for whatever is checked out."""
    options = Options(call.args[1:], "-o --push-option --repo --receive-pack")
    refs = options.operands[1:] or ["HEAD"]
    forced = refs if options.has("-f", "--force", "--mirror") else [ref for ref in refs if ref.startswith("+")]
    return [ref.lstrip("+").rpartition(":")[2].removeprefix("refs/").removeprefix("heads/") for ref in forced]


def _forces_main_unnamed(call: Call, _site: Site) -> bool:
    refs = _forced_refs(call)
    if refs and Options(call.args).has("--all", "--mirror"):
        return True
    repo = _repo(call) if any(ref in ("HEAD", "@") or not is_known(ref) for ref in refs) else None
    return bool(repo and repo.head()[0] in _MAIN)


def _deleted_refs(call: Call) -> list[str]:
    options = Options(call.args[1:], "-o --push-option")
    refs = options.operands[1:]
    deleted = refs if options.has("-d", "--delete") else [ref[1:] for ref in refs if ref.startswith(":")]
    return [ref.removeprefix("refs/heads/") for ref in deleted]


def _checks_out_files(call: Call, _site: Site) -> bool:
    """`git checkout NAME` switches branch if there is one of that name, and otherwise overwrites a file."""
    options = Options(call.args[1:], "-b -B --orphan --conflict")
    if options.after_dashes or options.has("-p", "--patch", "--ours", "--theirs", "--pathspec-from-file"):
        return True
    if len(options.operands) != 1 or options.has("-b", "-B", "--orphan", "-t", "--track", "--detach"):
        return len(options.operands) > 1 and not options.has("-b", "-B", "--orphan")
    name = options.operands[0]
    extension = name.rpartition("/")[2].rpartition(".")[2] if "." in name else ""
    looks_like_a_path = (
        name.startswith((".", ":/")) or name.endswith("/") or "*" in name or (extension.isalpha() and extension != "x")
    )
    path = places.absolute(name, call.cwd)
    if not (looks_like_a_path or (is_known(path) and os.path.lexists(to_native(path)))):
        return False
    repo = _repo(call)
    return not (repo and is_known(name) and repo.has_ref(name))


def _restores_files(call: Call, _site: Site) -> bool:
    options = Options(call.args[1:], "-s --source")
    return options.has("-W", "--worktree") or not options.has("-S", "--staged")


def _repo(call: Call) -> git.Repo | None:
    return git.find(os.path.realpath(to_native(call.cwd))) if is_known(call.cwd) and not call.remote else None


DISCARDS = (
    Rule("git-reset-hard", RISKY, "git reset --hard|--merge, git read-tree --reset -u",
         reason="it discards uncommitted changes", safer="Run `git stash -u` first.",
         stops=("git reset --hard", "git -C ../api -c a=b reset -q --har HEAD~1", "/usr/bin/git.exe reset --hard"),
         passes=("git reset --soft HEAD~1", "git reset --help")),
    Rule("git-checkout-files", RISKY, "git checkout", when=_checks_out_files,
         reason="it discards uncommitted changes to those files", safer="Run `git stash` first.",
         stops=("git checkout -- .", "git checkout src/app.py", "git checkout HEAD src", "git checkout src"),
         passes=("git checkout main", "git checkout -b fix/a.js origin/main", "git checkout v1.2.3", "git checkout -")),
    Rule("git-restore-files", RISKY, "git restore", when=_restores_files,
         reason="it discards uncommitted changes to those files", safer="Run `git stash` first.",
         stops=("git restore src/app.py", "git restore -SW ."), passes=("git restore --staged .",)),
    Rule("git-forced-switch", RISKY, "git checkout|checkout-index -f|--force, git switch -f|--force|--discard-changes, git submodule update|deinit -f|--force",
         reason="it discards uncommitted changes", safer="Run `git stash -u` first.",
         stops=("git checkout -f main", "git switch --discard-changes main"), passes=("git switch -c new",)),
    Rule("git-clean", RISKY, "git clean !-n|-i|--interactive",
         reason="it deletes untracked files", safer="See what would go with `git clean -n`.",
         stops=("git clean -fdx", "git clean -f -enode_modules"), passes=("git clean -fdn", "git clean -f --dry-run")),
    Rule("git-rm", RISKY, "git rm -r|-f|--force !--cached|-n",
         reason="it deletes a tree, or files with changes", safer="Use `git rm --cached`.",
         stops=("git rm -rf src",), passes=("git rm -r --cached .idea", "git rm old.py")),
    Rule("git-remove-worktree", RISKY, "git worktree remove -f|--force",
         reason="it deletes a worktree with its uncommitted changes", safer="Commit there, and remove it without --force.",
         stops=("git worktree remove --force ../tree",), passes=("git worktree remove ../tree",)),
)  # fmt: skip

RULES = (
    Rule("force-push-main", BLOCK, _PUSH, when=lambda call, _: any(ref in _MAIN for ref in _forced_refs(call)),
         reason="it overwrites the history of main or master for everyone", safer="Push a revert, or a new branch.",
         stops=("git push -f origin main", "git push origin +HEAD:refs/heads/master", "git push origin main --forc"),
         passes=("git push origin main", "git push -fn origin main")),
    Rule("overwrite-main", ASK, _PUSH, when=lambda call, site: _forces_main_unnamed(call, site) or any(ref in _MAIN for ref in _deleted_refs(call)),
         reason="it overwrites or deletes main or master on the remote", safer="Name the branch that you mean.",
         stops=("git push -f", "git push --mirror backup", "git push origin :main")),
    Rule("force-push", RISKY, _PUSH, when=lambda call, _: bool(_forced_refs(call)),
         reason="it can overwrite other people's commits", safer="Use --force-with-lease.",
         stops=("git push --force origin main:feature", "git push origin +release"), passes=("git push --force-with-lease origin feature", "git push --follow-tags")),
    Rule("force-push-main-with-lease", ASK, "git push --force-with-lease !-n", when=lambda call, _: any(arg.rpartition(":")[2] in _MAIN for arg in call.args),
         reason="it rewrites the history of main or master", safer="Push a revert, or a new branch.",
         stops=("git push --force-with-lease origin main",)),
    Rule("delete-remote-branch", RISKY, _PUSH, when=lambda call, _: bool(_deleted_refs(call)) or "--prune" in call.args,
         reason="it deletes a branch on the remote", safer="Check that it is merged.",
         stops=("git push origin --delete old", "git push origin :old")),
    *DISCARDS,
    Rule("git-drop-commits", RISKY, "git stash drop|clear, git branch -D, git branch -d|--delete -f|--force, git update-ref -d",
         reason="it drops commits that nothing else refers to", safer="Use `git branch -d`, or keep the stash.",
         stops=("git stash clear", "git branch -df wip"), passes=("git branch -d merged", "git stash pop", "git stash push -m drop")),
    Rule("git-purge-history", RISKY, "git filter-branch|filter-repo !--analyze, git reflog expire|delete !-n, git gc --prune, git prune !-n, git-filter-repo !--analyze, bfg *",
         reason="it rewrites history or removes the means to recover it", safer="Work on a fresh clone.",
         stops=("git reflog expire --expire=now --all", "git gc --prune=now", "git filter-repo --path a"), passes=("git gc", "git remote prune origin")),
)  # fmt: skip
