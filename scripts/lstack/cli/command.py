"""How a module declares a command's arguments, and what the command is handed when it runs."""

from __future__ import annotations

import argparse
import json
import os
import sys
from functools import cached_property

from lstack.core.errors import LstackError
from lstack.core.project import GLOBAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from lstack.store.scope import Scope
    from lstack.store.store import Store

    Argument = tuple[tuple[str, ...], dict[str, Any]]
    Handler = Callable[["Call"], None]

HANDLERS: dict[str, tuple[Handler, tuple[Argument, ...]]] = {}


def command(name: str, *arguments: Argument) -> Callable[[Handler], Handler]:
    """Its summary, example and effect are in core/commands.py."""

    def register(handler: Handler) -> Handler:
        HANDLERS[name] = handler, arguments
        return handler

    return register


def argument(*names: str, **options: Any) -> Argument:
    return names, options


def flag(*names: str, help: str) -> Argument:
    return argument(*names, action="store_true", help=help)


def number(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 999999999")
    return int(text)


def limit(default: int) -> Argument:
    return argument("--limit", type=number, default=default, metavar="N", help=f"at most N rows (default {default})")


YES = flag("--yes", "-y", help="do not ask")
DRY_RUN = flag("--dry-run", help="show what would happen, and change nothing")
ALL_PROJECTS = flag("--all-projects", help="every project, not only this one")


class Call:
    def __init__(self, name: str, args: argparse.Namespace, store: Store) -> None:
        self.name = name
        self.args = args
        self.store = store
        self.session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
        # The user's own `!command` looks the same, and is given no more credit.
        self.by_model = bool(self.session or os.environ.get("CLAUDECODE"))

    @cached_property
    def scope(self) -> Scope:
        from lstack.core.ospath import to_native
        from lstack.store import sessions
        from lstack.store.scope import Scope

        folder = to_native(self.args.repo)
        if not os.path.isdir(folder):
            raise LstackError(f"--repo {folder}: there is no such folder.")
        follows_session = self.session and self.args.repo == os.curdir
        launch_folder = sessions.launch_folder(self.store, self.session) if follows_session else None
        return Scope(self.store, folder, launch_folder=launch_folder, session=self.session)

    @property
    def projects(self) -> list[str]:
        """This project with the global notes, or none at all, which selects every project."""
        return [] if getattr(self.args, "all_projects", False) else [self.scope.project, GLOBAL]

    def report(self, data: object, text: str | Callable[[], str]) -> None:
        print(json.dumps(data, indent=2) if self.args.json else text() if callable(text) else text)

    def confirm(self, question: str, *, default: bool = False) -> None:
        """Ask where there is someone to ask. A script has said what it wants by running the command."""
        if self.args.yes or not (sys.stdin.isatty() and sys.stderr.isatty()):
            return
        print(f"{question} [{'Y/n' if default else 'y/N'}] ", end="", file=sys.stderr, flush=True)
        reply = sys.stdin.readline().lower()
        if not (reply.strip() in ("y", "yes") or (default and reply.isspace())):
            raise LstackError("cancelled. Nothing was changed.")
