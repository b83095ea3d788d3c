"""Taking the snapshots that a command calls for."""

from __future__ import annotations

from lstack.core.text import clip, one_line
from lstack.safety import journal
from lstack.safety.undo import snapshots
from lstack.safety.undo.survey import Deadline, NotSavedError, Survey
from lstack.store import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.safety.undo.stakes import Stake, Stakes
    from lstack.store.scope import Scope


def protect(scope: Scope, command: str, stakes: Stakes) -> str:
    """Returns why undo could not put back all that the command can destroy, or nothing."""
    gaps = ["its folder is not known until it runs"] if stakes.unplaced else []
    deadline = Deadline()
    for stake in stakes.by_root.values():
        try:
            gaps += _save(scope, command, stake, deadline)
        except (NotSavedError, OSError) as error:
            gaps.append(f"no snapshot was taken: {error}")
    return "; ".join(gaps[:3])


def _save(scope: Scope, command: str, stake: Stake, deadline: Deadline) -> list[str]:
    survey = Survey(stake, deadline)
    if any(survey.paths.values()) or any(survey.staged.values()) or (survey.paths and stake.targets):
        about = {
            "command": "" if scope.is_off else clip(one_line(events.stored_form(command)), 200),
            "session": scope.session,
            "birth": stake.repo.birth() if stake.repo else "",
            "worktree": bool(stake.repo and stake.repo.main_root != stake.root),
        }
        snapshot = snapshots.take(stake.root, survey.paths, survey.staged, deadline, **about)
        snapshots.expire()
        journal.note(scope, "snapshot", "undo", command, id=snapshot.id, files=snapshot.about["files"])
    return survey.gaps
