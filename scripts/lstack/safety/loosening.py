"""The model may tighten, and never loosen: its own `lstack` commands that need the user's say."""

from __future__ import annotations

from lstack.core.commands import COMMANDS, LOOSENS, split
from lstack.safety import freeze, modes, places
from lstack.safety.gate import Inspection, Verdict
from lstack.safety.rules.rule import ASK, Rule
from lstack.safety.shell.options import Options
from lstack.safety.shell.values import Call, is_known
from lstack.store import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.guards import Guards
    from lstack.store.scope import Scope

_SESSION_MARKS = ("CLAUDE_CODE_SESSION_ID", "CLAUDECODE")
# Besides /<the command's own first or last word>. A word after the skill's name must be typed too.
_SKILLS = {
    "unfreeze": ("freeze clear", "guard clear", "guard off"),
    "freeze": ("guard",),
    "guard --clear": ("unfreeze", "guard clear", "guard off"),
    "safety off": ("careful off", "guard off", "guard clear"),
    "safety standard": ("careful standard", "careful off", "guard off", "guard clear"),
}


def verdict(inspection: Inspection, guards: Guards, mode: str) -> Verdict | None:
    for call in filter(_is_lstack, inspection.reading.calls):
        name, rest = split(call.args)
        options = Options(rest, "--repo --allow --session")
        if name == "guard" and options.has("--clear"):
            name = "guard --clear"
        effect = _effect(name, options, call, guards, mode)
        if _hides_its_session(inspection):
            effect = "hides that it comes from the model"
        elif effect and _user_typed_the_skill(inspection.scope, name, options):
            continue
        if effect:
            return Verdict(
                modes.CONFIRM, Rule("model-may-not-loosen", ASK, "", f"it {effect}", "That is the user's call."), call
            )
    return None


def _is_lstack(call: Call) -> bool:
    return call.name == "lstack" or (call.name == "db.py" and ".claude" in call.argv[0])


def _effect(name: str, options: Options, call: Call, guards: Guards, mode: str) -> str | None:
    given = {option for option, _ in options.given}
    if given & {"--help", "-h", "--dry-run", "--list", "--show"}:
        return None
    if name == "undo" and (given or options.operands) and not given & {"--yes", "-y"} and all(map(is_known, call.args)):
        return None  # a preview
    if name == "guard --clear":
        return LOOSENS
    if not is_known(name) or name == "hook":
        return "may loosen a guard"
    if name in ("freeze", "guard", "safety standard", "safety careful"):
        if "--session" in given or name.startswith("safety"):
            return LOOSENS if "--session" in given or modes.is_looser(name.split()[1], mode) else None
        base = places.absolute(next(iter(options.values("--repo")), "."), call.cwd)
        wanted = (places.absolute(path, base) for path in [*options.operands, *options.values("--allow")])
        is_narrower = all(
            is_known(path) and not places.is_pattern(path) and freeze.allows(guards.boundary, path) for path in wanted
        )
        return None if is_narrower or not guards.boundary else "widens the freeze"
    return COMMANDS[name][2] if name in COMMANDS else None


def _hides_its_session(inspection: Inspection) -> bool:
    """Without these variables the CLI takes its caller for the user."""
    reading = inspection.reading
    clearers = [call for call in reading.calls if call.name in ("env", "unset")]
    return not reading.assigned.isdisjoint(_SESSION_MARKS) or any(
        arg in ("-i", "-", "--ignore-environment") or any(mark in arg for mark in _SESSION_MARKS)
        for call in clearers
        for arg in call.args[:4]
    )


def _user_typed_the_skill(scope: Scope, name: str, options: Options) -> bool:
    """Only a prompt that the user typed notes its `/skill`, and it counts for that turn alone."""
    prompts = events.latest(scope.store, scope.session, events.PROMPT, 1)
    if scope.agent or options.has("--session") or not prompts or prompts[0].turn != scope.turn:
        return False
    skill, *words = str(prompts[0].data.get("skill", "/")).lower().replace("--", "").split()
    named = [*options.operands, *options.values("--allow")] if name in ("freeze", "guard") else []
    if words and not {path.lower().strip("./") for path in named} <= {word.strip("./,@") for word in words}:
        return False  # they said where, and this is somewhere else
    first, _, last = name.replace("--", "").partition(" ")
    own = (first,) if not last else (last, f"{first} {last}")
    return any(skill == one.split()[0] and set(one.split()[1:]) <= set(words) for one in (*own, *_SKILLS.get(name, ())))
