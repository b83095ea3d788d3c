"""An episode in a few lines, by rule.

A summary may be injected, so it holds what happened and none of the model's claims. Nor does it
repeat a decision, which would then outlive its reversal.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from lstack.core.text import clip, one_line
from lstack.history import fixes, segments, statements
from lstack.memory import instructions, prompts
from lstack.safety.loops import COMMAND_TOOLS
from lstack.safety.shell.reading import Reading
from lstack.store import events
from lstack.store.events import Event

MAX_FILES, MAX_COMMANDS, MAX_TASKS, MAX_STEPS = 12, 6, 5, 40
_LEFT_OPEN = r"(?im)^\W*(?:todo|next steps?|still to do|remaining|left to do|not (?:yet )?done)\W*:[ \t]*(\S.*)|^\s*[-*] \[ \] (.+)|([^.\n]{0,80}\b(?:still needs?|remains? to be|have not yet|haven't yet)\b[^.\n]{3,120})"


@dataclass
class Summary:
    goal: str
    files: list[str]
    commands: list[str]
    outcome: str
    tasks: list[str]
    steps: list[str]  # each successful command by its program and subcommand, in order

    @property
    def text(self) -> str:
        parts = {
            "Goal": self.goal,
            "Changed": ", ".join(self.files),
            "Ran": "; ".join(f"`{command}`" for command in self.commands),
            "Outcome": self.outcome,
            "Open": "; ".join(self.tasks),
        }
        return " ".join(f"{name}: {text.rstrip('.')}." for name, text in parts.items() if text)


def summarise(happened: list[Event]) -> Summary:
    calls = [event for event in happened if event.kind == events.TOOL and event.text]
    runs = [
        event
        for event in calls
        if event.data["tool"] in COMMAND_TOOLS
        and event.data["outcome"] in ("ok", "failed")
        and not fixes.only_looks(event.text)
    ]
    last_runs = {_short(event.text): event for event in runs}
    failing = [command for command, event in last_runs.items() if event.data["outcome"] == "failed"]
    files = list(
        dict.fromkeys(event.text for event in calls if "change" in event.data and event.data["outcome"] == "ok")
    )
    replies = [event.text for event in happened if event.kind == events.REPLY]
    noted = (
        "".join(groups).strip()
        for groups in re.findall(_LEFT_OPEN, segments.without_markers(replies[-1]) if replies else "")
    )
    tasks = [*(f"`{command}` still fails" for command in failing[-2:]), *(clip(one_line(task), 140) for task in noted)]
    return Summary(
        goal=_goal([event.text for event in happened if segments.is_typed(event)]),
        files=files[:MAX_FILES],
        commands=list(last_runs)[-MAX_COMMANDS:],
        outcome=_outcome(runs, files),
        tasks=[task for task in tasks if not instructions.objection(task)][:MAX_TASKS],
        steps=[step for event in runs[-MAX_STEPS:] if event.data["outcome"] == "ok" for step in _steps(event.text)],
    )


def _goal(typed: list[str]) -> str:
    """The first prompt that says more than "go on"."""
    wishes = []
    for prompt in typed:
        words = prompts.own_words(prompt)
        for statement in statements.stated(prompt):
            words = words.replace(statement.text, "")
        wishes.append(one_line(words))
    goal = next((wish for wish in wishes if len(wish.split()) > 3), next(filter(None, wishes), ""))
    return "" if instructions.objection(goal) else clip(goal, 240)


def _outcome(runs: list[Event], files: list[str]) -> str:
    if not runs:
        return "edited, and no command was run" if files else "only talk"
    last = runs[-1]
    if last.data["outcome"] == "failed":
        error = one_line(re.sub(r"^Exit code \d+", "", last.data.get("error", "")))[-120:]
        return "the last command failed" + ("" if instructions.objection(error) else f": {error}")
    had_failed = any(event.data["outcome"] == "failed" for event in runs)
    return f"the last command passed{', after failures' if had_failed else ''}"


def _steps(command: str) -> list[str]:
    steps = []
    for call in Reading(command, "/", "/").calls[:6]:
        operands = [
            word for word in call.args[:2] if re.fullmatch(r"[A-Za-z][\w:-]*", word) and call.args[0][:1] != "-"
        ]
        step = " ".join([call.name, *operands[: 2 if operands[:1] in (["run"], ["compose"]) else 1]])
        if call.name[:1].isalnum() and not fixes.only_looks(step):
            steps.append(step)
    return steps


def _short(command: str) -> str:
    return clip(one_line(command), 80)
