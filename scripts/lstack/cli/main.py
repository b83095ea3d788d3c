"""Finds the command, loads only its module, and runs it."""

from __future__ import annotations

import argparse
import os
import sys
from importlib import import_module

from lstack import __version__
from lstack.core.commands import COMMANDS, GROUPS, split
from lstack.core.text import suggestion

USAGE_ERROR = 2
INTERRUPTED = 130
CLOSED_PIPE = 141
# A command lives in the module that has its first word as its name, but for these.
MODULES = {"uninstall": "install", "freeze": "safety", "unfreeze": "safety", "guard": "safety"}
MODULES.update(dict.fromkeys(("status", "dream", "import", "forget", "reset", "off", "on", "hook"), "history"))


def run(arguments: list[str]) -> int:
    name, rest = split(arguments)
    if name in COMMANDS:
        return _execute(name, parser_for(name).parse_args(rest))
    if not name and "--version" in rest:
        print(f"lstack {__version__}")
        return 0
    if name and name not in GROUPS:
        hint = suggestion(name, [*COMMANDS, *GROUPS])
        print(f"lstack: there is no command `{name}`.{hint} `lstack --help` lists them.", file=sys.stderr)
        return USAGE_ERROR
    print(_overview(name))
    return 0


def parser_for(name: str) -> argparse.ArgumentParser:
    from lstack.cli.command import HANDLERS

    first = name.partition(" ")[0]
    import_module(f"lstack.cli.{MODULES.get(first, first)}")
    summary, example, _effect = COMMANDS[name]
    handler, arguments = HANDLERS[name]
    parser = argparse.ArgumentParser(
        prog=f"lstack {name}",
        description=f"{summary}.",
        epilog=f"example:\n  lstack {name} {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    for names, options in arguments:
        parser.add_argument(*names, **options)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--repo", metavar="PATH", default=os.curdir, help="the project (default: this folder)")
    parser.set_defaults(handler=handler)
    return parser


def _execute(name: str, args: argparse.Namespace) -> int:
    from lstack.cli.command import Call
    from lstack.core import config
    from lstack.core.boundary import Boundary
    from lstack.store.store import Store

    with Boundary(f"lstack {name}") as boundary, Store(with_vectors="install" not in name.split()[0]) as store:
        try:
            _warn(config.load().problems)
            args.handler(Call(name, args, store))
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails too
            return CLOSED_PIPE
        except KeyboardInterrupt:
            return INTERRUPTED
        finally:
            _warn(store.notices)
    _warn([boundary.message] if boundary.message else [])
    return 1 if boundary.error else 0


def _warn(messages: list[str]) -> None:
    for message in messages:
        print(f"lstack: {message}", file=sys.stderr)


def _overview(group: str) -> str:
    rows = {}
    for name, (summary, _example, _effect) in COMMANDS.items():
        if name.startswith(f"{group} ".lstrip()):
            word = name.removeprefix(group).split()[0]
            rows[word] = GROUPS.get(f"{group} {word}".lstrip(), summary)
    width = max(map(len, rows))
    usage = f"lstack {group}".strip()
    return "\n".join(
        [
            f"usage: {usage} COMMAND [--repo PATH] [--json] ...\n",
            f"{GROUPS.get(group, 'A memory and guard rails for Claude Code')}.\n",
            *(f"  {name:{width}}  {summary}" for name, summary in rows.items()),
            f"\n`{usage} COMMAND --help` gives the options and an example.",
        ]
    )
