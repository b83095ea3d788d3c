"""The verdict on a shell command. It reads, and changes nothing; hard blocks need no database."""

from __future__ import annotations

import os
from functools import cache

from lstack.core.ospath import to_shell
from lstack.core.redact import redact
from lstack.core.text import clip, one_line
from lstack.safety import modes
from lstack.safety.modes import CONFIRM, DENY, PASS
from lstack.safety.places import Site
from lstack.safety.rules import databases, files, git, infrastructure
from lstack.safety.rules.rule import ASK, BLOCK, LEVELS, RISKY, Rule
from lstack.safety.shell.reading import Reading
from lstack.safety.shell.syntax import TooComplexError
from lstack.safety.shell.values import Call, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.guards import Guards
    from lstack.store.scope import Scope

OVERRIDE = "LSTACK_CONFIRM_DESTRUCTIVE"
RULES = (*files.RULES, *git.RULES, *databases.RULES, *infrastructure.RULES)


class Verdict:
    """`rule` is the most severe one that fits, even when the mode lets the command pass."""

    def __init__(self, decision: str, rule: Rule | None = None, call: Call | None = None) -> None:
        self.decision = decision
        self.rule = rule
        self.call = call

    @property
    def is_hard(self) -> bool:
        return bool(self.rule and self.rule.level == BLOCK)

    def reason(self) -> str:
        """For the model too, so it never says how to get round the rule."""
        if not self.rule:
            return ""
        words = self.call.argv if self.call and not self.call.name.startswith("<") else []
        what = f"`{clip(one_line(redact(shown(' '.join(words))[:2000])), 120)}`" if words else "this command"
        opening = "stopped" if self.decision == DENY else "asks about"
        return f"lstack {opening} {what}: {self.rule.reason} (rule {self.rule.name}). {self.rule.safer}".rstrip()


class Inspection:
    def __init__(self, scope: Scope, command: str) -> None:
        self.scope = scope
        self.command = command
        self.site = Site(scope.checkout.root)
        self.reading = Reading(command, to_shell(os.path.abspath(scope.folder)), self.site.home)

    def mode(self, guards: Guards) -> str:
        return guards.mode or self.scope.config.safety_mode

    def verdict(self, guards: Guards) -> Verdict:
        mode = self.mode(guards)
        found = self._most_severe()
        verdict = Verdict(modes.DECISIONS[mode][found[0].level], *found) if found else Verdict(PASS)
        if verdict.is_hard:
            return verdict
        if self.reading.unfinished:
            rule = Rule("unchecked", ASK, "", self.reading.unfinished, "Split it into smaller commands.")
            return Verdict(DENY if mode == modes.STRICT else CONFIRM, rule)
        if is_overridden():
            verdict.decision = PASS
        elif OVERRIDE in self.command and self._sets_override():
            what = f"it sets {OVERRIDE} to get past the gate" + (f", and {found[0].reason}" if found else "")
            return Verdict(CONFIRM, Rule("override", ASK, "", what, "Only the user can agree to that."), verdict.call)
        if verdict.decision != DENY and any(call.name in ("lstack", "db.py") for call in self.reading.calls):
            from lstack.safety import loosening

            if (loosens := loosening.verdict(self, guards, mode)) and loosens.rule:
                loosens.rule.safer += f" Also: {verdict.reason()}" if verdict.decision == CONFIRM else ""
                return loosens
        return verdict

    def _most_severe(self) -> tuple[Rule, Call | None] | None:
        rules = (*RULES, *_users_rules(self.scope))
        by_program: dict[str, list[Rule]] = {}
        found: list[tuple[Rule, Call | None]] = []
        for call in {
            (*one.argv, *one.writes, one.cwd, one.stdin, one.remote, one.bulk): one for one in self.reading.calls
        }.values():
            if call.name not in by_program:
                by_program[call.name] = [rule for rule in rules if rule.may_concern(call.name)]
            try:
                found += [(rule, call) for rule in by_program[call.name] if rule.holds(call, self.site)]
            except TooComplexError as error:
                self.reading.unfinished = str(error)
        if self.reading.errors:
            problem = f"it is not valid shell ({self.reading.errors[0]}), so what it does is not certain"
            found.append((Rule("unparsable", RISKY, "", problem, "Correct it, or simplify it."), None))
        return max(found, key=lambda pair: LEVELS.index(pair[0].level), default=None)

    def _sets_override(self) -> bool:
        launchers = (call for call in self.reading.calls if call.name in ("env", "sudo"))
        return OVERRIDE in self.reading.assigned or any(f"{OVERRIDE}=1" in call.args for call in launchers)


@cache
def inspect(scope: Scope, command: str) -> Inspection:
    """The steps of one hook share one reading."""
    return Inspection(scope, command)


def is_overridden() -> bool:
    """Only the user can put the variable into the client's own environment."""
    return os.environ.get(OVERRIDE) == "1"


def digest(command: str) -> str:
    """Names a command for `lstack safety allow-once`."""
    import hashlib

    return hashlib.sha256(command.strip().encode(errors="replace")).hexdigest()[:12]


def _users_rules(scope: Scope) -> list[Rule]:
    return [
        Rule(
            f"yours: {row['command']}",
            row.get("level", ASK),
            row["command"],
            row.get("reason", "your config says so"),
            row.get("safer", ""),
        )
        for row in scope.config.safety_rules
    ]
