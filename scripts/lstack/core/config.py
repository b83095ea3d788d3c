"""memory/lstack-config.json: defaults, the user's values, and a project's own."""

from __future__ import annotations

import json
import os
import re
from functools import cache

from lstack.core import files, paths
from lstack.core.errors import LstackError
from lstack.core.ospath import to_native
from lstack.core.text import clip, suggestion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SAFETY_MODES = ("off", "standard", "careful", "strict")


class Config:
    """Each attribute is a key of the file, with its default. docs/config.md describes them."""

    capture_prompts: bool = True
    capture_replies: bool = True
    capture_tools: bool = True
    cross_project_learnings: bool = False
    detect_decisions: bool = True
    dream_in_background: bool = True
    embed_in_background: bool = True
    inject_decisions: bool = True
    inject_git_context: bool = True
    inject_mid_session: bool = True
    inject_on_prompt: bool = True
    inject_on_session_start: bool = True
    learning_extract_llm: bool = False
    learning_extract_markers: bool = True
    learning_max_markers: int = 5
    learning_stop_no_embed: bool = True
    llm_daily_tokens: int = 100_000
    llm_timeout_seconds: int = 30
    loop_detection: bool = True
    mine_workflows: bool = True
    model_device: str = "auto"
    recall_deadline_ms: int = 500
    recall_fixes: bool = True
    redact_patterns: tuple[str, ...] = ()
    safety_mode: str = "standard"
    safety_rules: tuple[dict[str, str], ...] = ()
    semantic_search: bool = True
    tool_event_days: int = 30
    undo_snapshots: bool = True

    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)


KEYS = [name for name in vars(Config) if not name.startswith("_")]
CHOICES = {"safety_mode": SAFETY_MODES, "model_device": ("auto", "cpu", "cuda", "mps")}
GLOBAL_ONLY = ("redact_patterns", "embed_in_background", "dream_in_background", "tool_event_days", "llm_daily_tokens")


class ConfigFile:
    """The file's valid values. What is wrong with the rest is in `problems`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.problems: list[str] = []
        try:
            content = files.read_object(path)
        except (LstackError, OSError) as error:
            self.problems.append(f"{error} Until then the defaults apply, and no prompt or command is kept.")
            # The file may say not to keep them, or hold patterns that we now lack.
            content = dict.fromkeys(("capture_prompts", "capture_replies", "capture_tools"), False)
        projects = self._object("projects", content.pop("projects", {}))
        self.values = self._checked(content, "")
        self.projects = {
            name: self._checked(self._object(f"projects.{name}", values), f"projects.{name}.")
            for name, values in projects.items()
        }

    def everywhere(self) -> Config:
        return Config(self.values)

    def for_project(self, project_id: str, *roots: str) -> Config:
        """A project is named in the file by its id, or by the path of its main checkout."""
        values = dict(self.values)
        for name, own in self.projects.items():
            path = os.path.expanduser(to_native(name))
            if name == project_id or (os.path.isabs(path) and os.path.realpath(path) in roots):
                rules = (*values.get("safety_rules", ()), *own.get("safety_rules", ()))
                values.update(own, safety_rules=rules)  # a project adds rules, and drops none
        return Config(values)

    def _object(self, key: str, value: Any) -> dict[str, Any]:
        if isinstance(value, dict):
            return value
        self._complain(key, "must be an object, {...}. It is ignored.")
        return {}

    def _checked(self, values: dict[str, Any], prefix: str) -> dict[str, Any]:
        valid: dict[str, Any] = {}
        for key, value in values.items():
            default = vars(Config).get(key)
            if key not in KEYS:
                self._complain(prefix + key, f"is not a setting.{suggestion(key.lower(), KEYS)}")
            elif prefix and key in GLOBAL_ONLY:
                self._complain(prefix + key, "cannot be set for one project. Move it to the top.")
            elif expected := _expected(key, default, value):
                wrong = clip(json.dumps(value), 40)
                fallback = f"The default, {json.dumps(default)}, applies."
                self._complain(prefix + key, f"must be {expected}, not {wrong}. {fallback}")
            elif isinstance(value, list):
                valid[key] = tuple(self._valid_items(prefix + key, value, ITEM_CHECKS[key]))
            else:
                valid[key] = value
        return valid

    def _valid_items(self, key: str, items: list[Any], check: Callable[[Any], str]) -> list[Any]:
        """One bad item must not switch the others off."""
        problems = [check(item) for item in items]
        for index, problem in enumerate(problems):
            if problem:
                self._complain(f"{key}[{index}]", f"{problem}. It is skipped.")
        return [item for item, problem in zip(items, problems) if not problem]

    def _complain(self, key: str, problem: str) -> None:
        self.problems.append(f"{self.path}: {key} {problem}")


def _expected(key: str, default: object, value: object) -> str:
    """What the value should have been, or nothing when it is fine."""
    if key in CHOICES:
        return "" if value in CHOICES[key] else f"one of {', '.join(CHOICES[key])}"
    if isinstance(default, bool):
        return "" if isinstance(value, bool) else "true or false"
    if isinstance(default, int):
        return "" if type(value) is int and value >= 0 else "a whole number, 0 or more"
    return "" if isinstance(value, list) else "a list, [...]"


def _pattern_problem(pattern: object) -> str:
    if not isinstance(pattern, str):
        return "must be a string"
    try:
        return "matches empty text" if re.match(pattern, "") else ""
    except re.error as error:
        return f"is not a regular expression ({error})"


def _rule_problem(rule: object) -> str:
    if not isinstance(rule, dict) or not all(isinstance(value, str) for value in rule.values()):
        return 'must be an object of strings, such as {"command": "make deploy", "level": "ask"}'
    if unknown := sorted(rule.keys() - {"command", "level", "reason", "safer"}):
        return f"has the unknown field {unknown[0]}; the fields are command, level, reason and safer"
    if not rule.get("command", "").strip():
        return "has no command"
    return "" if rule.get("level", "ask") in ("risky", "ask", "block") else "has a level other than risky, ask or block"


ITEM_CHECKS: dict[str, Callable[[Any], str]] = {"redact_patterns": _pattern_problem, "safety_rules": _rule_problem}


@cache
def load() -> ConfigFile:
    """Read once per process. One that lives long calls `load.cache_clear()`."""
    return ConfigFile(paths.config_file())
