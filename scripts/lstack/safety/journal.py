"""Each time a guard steps in, or is changed, it goes into the event log and logs/safety-events.log."""

from __future__ import annotations

from lstack.core import log
from lstack.core.text import clip
from lstack.store import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.scope import Scope

PREVIEW = 300


def note(scope: Scope, action: str, rule: str, subject: str, **data: object) -> None:
    preview = "" if scope.is_off else clip(events.stored_form(subject), PREVIEW)
    details = "".join(f" {name}={value}" for name, value in data.items())
    log.write("safety-events", f"{action} rule={rule} session={scope.session}{details} {preview}")
    events.record(scope, events.GUARD, preview, limit=PREVIEW, action=action, rule=rule, **data)
