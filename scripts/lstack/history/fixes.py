"""When a command fails as one has before, say what made it pass that time."""

from __future__ import annotations

import re
from zlib import crc32

from lstack.core import clock
from lstack.core.text import clip, clip_middle, one_line
from lstack.safety import loops
from lstack.store import events, fixes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.events import Event
    from lstack.store.scope import Scope

MIN_WORDS = 3  # "1 failed" tells one error from no other
LOOKS_ONLY = "ls cat grep rg find head tail echo pwd which wc cd sleep less file stat tree diff".split()
_TELLING = (
    "error",
    "exception",
    "fail",
    "cannot",
    "can't",
    "not found",
    "no such",
    "denied",
    "refused",
    "fatal",
    "panic",
    "err!",
)
_READS_GIT = ("git status", "git diff", "git log", "git show", "sed -n")


def signature(error: str) -> str:
    """The same for two errors that differ only in ids, paths, numbers and times."""
    lines = [line for line in clip_middle(error, 8000).lower().splitlines() if not line.startswith("exit code")]
    telling = [line for line in lines if any(sign in line for sign in _TELLING)] or lines
    words = (word.rpartition("::")[2] for line in telling[:8] for word in line.split())  # a test keeps its name
    kept = [word.strip(".,:;()[]'\"`") for word in words if not (_is_path(word) or _is_incidental(word))]
    kept = list(dict.fromkeys(filter(None, kept)))
    return f"{crc32(' '.join(kept).encode(errors='replace')):08x}" if len(kept) >= MIN_WORDS else ""


def _is_path(word: str) -> bool:
    """A package such as @scope/name is none."""
    return ("/" in word or "\\" in word) and not word.lstrip("'\"`").startswith("@")


def _is_incidental(word: str) -> bool:
    """A number or an id, but no code such as TS2345 or E0382, and no name such as psycopg2."""
    return any(map(str.isdigit, word)) and not re.fullmatch(
        r"\W*[a-z]{1,2}\d{3,4}\W*|\W*[a-z_]*[g-z][a-z_]+\d\W*", word
    )


def note_success(scope: Scope, call: loops.ToolCall) -> None:
    """If this command, or the one just before it with the same program, had failed: keep what came between."""
    recent = [
        event
        for event in events.latest(scope.store, scope.session, events.TOOL, loops.LOOK_BACK)
        if event.agent == scope.agent
    ]
    commands = [
        event
        for event in recent
        if event.data["tool"] in loops.COMMAND_TOOLS and event.data["outcome"] in ("ok", "failed")
    ]
    failure = next((event for event in commands if event.data["call"] == call.digest), None)
    steps = _steps([event for event in recent if failure and event.id > failure.id][::-1])
    if not failure and commands and _is_variant(commands[0].text, call.subject):
        failure = commands[0]
        steps = [
            *_steps([event for event in recent if event.id > failure.id][::-1]),
            f"running `{_short(call.subject)}` instead",
        ]
    if failure and "signature" in failure.data and steps:
        remedy = f"`{_short(failure.text)}` passed after {'; '.join(steps[-6:])}"
        where = {"project": scope.project, "session": scope.session, "at": scope.now()}
        scope.store.write(fixes.save, {**where, "signature": failure.data["signature"], "remedy": remedy})


def advice(scope: Scope, error_signature: str) -> str:
    """Once in a context."""
    if not (found := fixes.find(scope.store.db, scope.project, error_signature)):
        return ""
    from lstack.memory import presentation, recall

    if any(event.data.get("signature") == error_signature for event in recall.in_context(scope, scope.session)):
        return ""
    text = presentation.block(
        [presentation.inert(f"- [fix | observed, {clock.age(found[1])}] This error came up before. {found[0]}.")]
    )
    events.record(
        scope, events.RECALL, found[0], trigger="failure", ids=[], bytes=len(text.encode()), signature=error_signature
    )
    return text


def only_looks(command: str) -> bool:
    command = command.rpartition("&&")[2].strip()
    return (command.partition(" ")[0] in LOOKS_ONLY or command.startswith(_READS_GIT)) and ">" not in command


def _steps(between: list[Event]) -> list[str]:
    done = (event for event in between if event.data["outcome"] == "ok" and event.text)
    steps = (
        f"editing {event.text}" if "change" in event.data else f"running `{_short(event.text)}`"
        for event in done
        if "change" in event.data or (event.data["tool"] in loops.COMMAND_TOOLS and not only_looks(event.text))
    )
    return list(dict.fromkeys(steps))


def _is_variant(failed: str, passed: str) -> bool:
    """The same command with a flag or a variable added."""
    return bool(failed) and set(failed.split()) < set(passed.split())


def _short(command: str) -> str:
    return clip(one_line(events.stored_form(command, 400)), 160)
