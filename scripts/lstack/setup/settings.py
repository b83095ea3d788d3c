"""Our entries in Claude Code's two JSON files. Everything else in them is the user's."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from typing import Any

from lstack.core import environment, files, paths
from lstack.core.errors import LstackError
from lstack.core.ospath import shell_quote, to_shell
from lstack.setup import shipped

Document = dict[str, Any]

MARK = " --lstack"  # ends each of our commands, so we know them even on another machine
SERVER = "lstack"
_OBJECTS = ("statusLine", "spinnerVerbs", "permissions", "env", "enabledPlugins")
_PROJECT_FILES = ("settings.json", "settings.local.json")


def settings_path() -> str:
    return paths.inside("settings.json")


def client_state_path() -> str:
    """The client reads MCP servers from .claude.json alone."""
    is_default = not paths.chosen_config_dir() and paths.config_dir() == os.path.join(paths.home(), ".claude")
    return os.path.join(paths.home() if is_default else paths.config_dir(), ".claude.json")


def read(path: str) -> Document:
    """Raises unless the parts that we merge into have the shape that the client expects."""
    document = files.read_object(path)
    for name in ("hooks", "mcpServers"):
        _expect(isinstance(document.get(name, {}), dict), path, name, "an object")
    for event, groups in document.get("hooks", {}).items():
        is_groups = isinstance(groups, list) and all(isinstance(group, dict) for group in groups)
        _expect(is_groups, path, f"hooks.{event}", "a list of objects")
        _expect(all(isinstance(g.get("hooks", []), list) for g in groups), path, f"hooks.{event}[].hooks", "a list")
    return document


def _expect(holds: bool, path: str, name: str, shape: str) -> None:
    if not holds:
        raise LstackError(f'{path}: "{name}" must be {shape}, or Claude Code ignores the file. Correct it.')


def encode(document: Document, like: bytes | None) -> bytes:
    """In the indentation and line endings of the file as it is."""
    old = files.decode(like or b"", "")
    indent = re.search(r"\n([ \t]+)\S", old)
    text = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return (text.replace("\n", "\r\n") if "\r\n" in old else text).encode("utf-8", "backslashreplace")


def hook_command(script: str) -> str:
    """A shell string: a client that knew no `args` would run a bare bash on the payload."""
    return f"bash {shell_quote(to_shell(script))}{MARK}"


def with_hooks(document: Document, program: str) -> Document:
    ours = json.loads(shipped.read("settings.template.json"))["hooks"]
    for hook in (hook for groups in ours.values() for group in groups for hook in group["hooks"]):
        hook["command"] = hook_command(os.path.join(program, hook["command"]))
    present = document.get("hooks", {})
    hooks = dict(without_hooks(document, {}).get("hooks", {}))
    for event, groups in ours.items():
        is_in_place = [group for group in present.get(event, []) if _has_ours(group)] == groups
        hooks[event] = present[event] if is_in_place else [*hooks.get(event, []), *groups]
    return {**document, "hooks": hooks}


def without_hooks(document: Document, original: Document) -> Document:
    """A container that only we filled goes too, unless it was in the `original`."""
    hooks = {}
    for event, groups in document.get("hooks", {}).items():
        kept = [theirs for group in groups if (theirs := _without_ours(group)) is not None]
        if kept or not groups or event in original.get("hooks", {}):
            hooks[event] = kept
    return _replaced(document, "hooks", hooks, original)


def _has_ours(group: Document) -> bool:
    return any(map(_is_ours, group.get("hooks", [])))


def _without_ours(group: Document) -> Document | None:
    if not _has_ours(group):
        return group
    theirs = [hook for hook in group["hooks"] if not _is_ours(hook)]
    return {**group, "hooks": theirs} if theirs else None


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and str(hook.get("command")).endswith(MARK)


def obstacle_to_hook(event: str, folder: str) -> str | None:
    """Why the client would not run our hook for this event in a folder, if it would not."""
    documents = {settings_path(): read(settings_path())}
    if not any(map(_has_ours, documents[settings_path()].get("hooks", {}).get(event, []))):
        return f"{settings_path()} has no {event} hook of ours. Run `lstack install`."
    if wrong := [name for name in _OBJECTS if not isinstance(documents[settings_path()].get(name, {}), dict)]:
        return f'"{wrong[0]}" in {settings_path()} must be an object, or Claude Code ignores the whole file.'
    for path in (os.path.join(folder, ".claude", name) for name in _PROJECT_FILES):
        with suppress(LstackError):  # the client ignores a file that does not parse
            documents[path] = files.read_object(path)
    deciding = next((path for path in reversed(documents) if "disableAllHooks" in documents[path]), "")
    return (
        f"{deciding} has disableAllHooks. Remove it." if deciding and documents[deciding]["disableAllHooks"] else None
    )


def has_foreign_server(document: Document) -> bool:
    entry = document.get("mcpServers", {}).get(SERVER)
    return entry is not None and not (isinstance(entry, dict) and MARK.strip() in entry.get("args", []))


def with_server(document: Document, program: str) -> Document:
    if has_foreign_server(document):
        return document
    servers = document.get("mcpServers", {})
    script = os.path.join(program, "scripts", "mcp_server.py")
    ours = {"type": "stdio", "command": environment.python(), "args": ["-I", "-X", "utf8", script, MARK.strip()]}
    return {**document, "mcpServers": {**servers, SERVER: {**servers.get(SERVER, {}), **ours}}}


def without_server(document: Document, original: Document) -> Document:
    if has_foreign_server(document):
        return document
    servers = {name: entry for name, entry in document.get("mcpServers", {}).items() if name != SERVER}
    return _replaced(document, "mcpServers", servers, original)


def _replaced(document: Document, name: str, value: Document, original: Document) -> Document:
    if value == document.get(name, {}):
        return document
    if value or name in original:
        return {**document, name: value}
    return {key: item for key, item in document.items() if key != name}
