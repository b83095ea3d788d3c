"""Loops, judged by what each call came to and not by how often it was made."""

from __future__ import annotations

import json
import re
from zlib import adler32, crc32

from lstack.core.text import clip_middle
from lstack.store import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.events import Event
    from lstack.store.scope import Scope

COMMAND_TOOLS = ("Bash", "Monitor")
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
FAILURES = 3
LOOK_BACK = 60
MAX_ERROR = 1500

_INCIDENTAL_INPUT = ("description", "timeout", "timeout_ms")
_INCIDENTAL_OUTPUT = (
    r"\d+(?:\.\d+)? ?(?:ms|[mµn]?s|sec(?:ond)?s?)\b|\d\d[:_]\d\d[:_]\d\d[\d._]*|0x[0-9a-f]+|[0-9a-f-]{12,}"
    r"|(?i:pid|seed|node:|duration_ms)\W{0,3}[\d.]+|/tmp/\S+"
)
_POLLS = (
    r"(?:^|[;&|(\n]|\bdo) *(?:sleep|wait|watch|pg_isready|nc -z|gh (?:pr checks|run view))\b|rollout status"
    r"|\b(?:curl|wget)\b.{0,200}/(?:health|ready|status)"
)
_MAY_EDIT = r"\b(?:sed|perl) +-\w*i|\b(?:tee|patch|git apply|mv|cp)\b|(?<![\d&])>(?!&| ?/dev/)"
_OPPOSITES = (
    "install:uninstall install:remove install:rm i:uninstall add:remove add:rm add:reset mkdir:rmdir touch:rm "
    "apply:delete push:pop :pop :-R :--reverse upgrade:downgrade migrate:rollback link:unlink enable:disable +x:-x"
)


class ToolCall:
    """A call in short: enough to know it again, with none of a file's content."""

    def __init__(self, tool: str, tool_input: dict[str, Any]) -> None:
        self.tool = tool
        essence = {name: value for name, value in tool_input.items() if name not in _INCIDENTAL_INPUT}
        self.digest = _digest([tool, essence])
        subjects = (
            tool_input.get(name) for name in ("command", "file_path", "notebook_path", "pattern", "url", "skill")
        )
        self.subject = next((subject for subject in subjects if isinstance(subject, str)), "")
        # An edit as (file, before, after). A whole new content has no "before".
        after = next(
            (tool_input[name] for name in ("new_string", "content", "new_source", "edits") if name in tool_input), None
        )
        is_edit = after is not None and tool in EDIT_TOOLS
        before = _digest(tool_input["old_string"]) if "old_string" in tool_input else ""
        self.change = [_digest(self.subject), before, _digest(after)] if is_edit else None


def record(scope: Scope, call: ToolCall, outcome: str, error: str = "", **more: str) -> None:
    """`outcome` is ok, failed, interrupted, or what the detector did: denied or warned."""
    data: dict[str, object] = {"tool": call.tool, "call": call.digest, "outcome": outcome, **more}
    keeps_text = scope.config.capture_tools
    if call.change:
        data["change"] = call.change
    if error:
        error = events.stored_form(error)
        data["failure"] = _digest(re.sub(_INCIDENTAL_OUTPUT, "", error))
        data["error"] = clip_middle(error, MAX_ERROR) if keeps_text else ""
    events.record(scope, events.TOOL, call.subject if keeps_text else "", limit=2000, **data)


class History:
    """This agent's calls, and anyone's edits, since the user last spoke. Newest first."""

    def __init__(self, scope: Scope) -> None:
        everyones = events.latest(scope.store, scope.session, events.TOOL, LOOK_BACK)
        self._events = [event for event in everyones if event.agent == scope.agent or _is_edit(event)]
        if len(self._events) >= FAILURES:
            prompts = events.latest(scope.store, scope.session, events.PROMPT, 5)
            spoke = next((prompt.id for prompt in prompts if prompt.data.get("origin") == "user"), 0)
            self._events = [event for event in self._events if event.id > spoke]

    def repeated_failure(self, call: ToolCall) -> str | None:
        """The error, when this call has just failed alike three times with nothing changed between."""
        if sum(event.data["call"] == call.digest for event in self._events) < FAILURES:
            return None
        failures: list[Event] = []
        for event in self._events:
            outcome, is_same = event.data["outcome"], event.data["call"] == call.digest
            if is_same and outcome == "failed":
                failures.append(event)
            elif is_same or _may_have_changed_things(event):
                break
        last = failures[:FAILURES]
        if len(last) < FAILURES or len({event.data.get("failure") for event in last}) > 1:
            return None
        return (
            None
            if call.tool in COMMAND_TOOLS and re.search(_POLLS, call.subject)
            else str(last[0].data.get("error", ""))
        )

    def goes_back_and_forth(self, call: ToolCall) -> bool:
        """Whether this is the fourth step of A, B, A, B, where B undoes A."""
        if any(event.data["outcome"] == "warned" for event in self._events):
            return False
        done = [event for event in self._events if event.data["outcome"] == "ok"]
        if call.change:
            file, before, after = call.change
            steps = [one.data["change"] for one in done if one.data.get("change", [""])[0] == file][:3]
            if len(steps) < 3 or steps[0] != steps[2] or steps[1] != call.change or steps[0] == call.change:
                return False
            return bool(steps[0][1:] == [after, before] or not (before or steps[0][1]))
        last = [one for one in done if one.data["tool"] in COMMAND_TOOLS or _is_edit(one)][:3]
        calls = [one.data["call"] for one in last]
        is_alternating = call.tool in COMMAND_TOOLS and calls[1:] == [call.digest, *calls[:1]]
        return is_alternating and _are_opposites(last[0].text, call.subject)


def _is_edit(event: Event) -> bool:
    return "change" in event.data and event.data["outcome"] == "ok"


def _may_have_changed_things(event: Event) -> bool:
    """A command that failed may still have edited a file first, as in `sed -i ... && pytest`."""
    if event.data["tool"] not in COMMAND_TOOLS:
        return _is_edit(event)
    return event.data["outcome"] == "ok" or (
        event.data["outcome"] == "failed" and bool(re.search(_MAY_EDIT, event.text))
    )


def _are_opposites(one: str, other: str) -> bool:
    """`npm install x` and `npm uninstall x`, or the same words in another order: `mv a b` and `mv b a`."""
    first, second = (re.findall(r"[\w.+@-]+", text) for text in (one, other))
    if sorted(first) == sorted(second):
        return first != second and first[0] == second[0] and first[0] in ("mv", "sed", "perl")
    only_first, only_second = (
        " ".join(word for word in a if word not in b) for a, b in ((first, second), (second, first))
    )
    return not {f"{only_first}:{only_second}", f"{only_second}:{only_first}"}.isdisjoint(_OPPOSITES.split())


def _digest(value: object) -> str:
    """Two checksums from zlib, since importing hashlib would cost a third of a Python start."""
    data = json.dumps(value, sort_keys=True).encode()
    return f"{crc32(data):08x}{adler32(data):08x}"
