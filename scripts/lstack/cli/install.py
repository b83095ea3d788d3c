"""`lstack install` and `lstack uninstall`."""

from __future__ import annotations

import os
import sys
from dataclasses import asdict

from lstack import __version__
from lstack.cli.command import YES, Call, command, flag
from lstack.core import paths
from lstack.core.errors import LstackError
from lstack.core.ospath import shell_quote, to_shell
from lstack.setup import install, uninstall
from lstack.setup.install import Report
from lstack.setup.libraries import FULL, MINIMAL


@command(
    "install",
    flag("--minimal", help="no downloads: hooks, CLI and keyword search"),
    flag("--full", help="also sentence-transformers and the LLM clients (several GB)"),
    YES,
)
def run_install(call: Call) -> None:
    if call.args.minimal and call.args.full:
        raise LstackError("--minimal and --full exclude each other. Choose one.")
    level = MINIMAL if call.args.minimal else FULL if call.args.full else None
    install.check(level)
    call.confirm(f"Install lstack into {paths.config_dir()}?", default=True)
    report = install.install(level, say=lambda message: print(message, file=sys.stderr))
    installed = f"lstack {__version__} is installed in {report.folder} ({report.level} level)."
    closing = "Restart Claude Code to start using it." if report.changed else "Nothing needed to change."
    call.report(asdict(report), "\n".join([installed, *_details(report), *_path_advice(), closing]))


@command("uninstall", YES)
def run_uninstall(call: Call) -> None:
    uninstall.check()
    call.confirm(f"Remove lstack from {paths.config_dir()}? The memory stays.")
    report = uninstall.uninstall()
    lines = [f"lstack is removed. Your memory stays in {paths.inside('memory')}.", *_details(report)]
    call.report(asdict(report), "\n".join(lines))


def _details(report: Report) -> list[str]:
    return [
        *([f"  Backup: {report.backup}"] if report.backup else []),
        *(f"  Left alone: {what}" for what in report.left_alone),
        *(f"  Note: {warning}" for warning in report.warnings),
    ]


def _path_advice() -> list[str]:
    folder = paths.inside("bin")
    if os.path.realpath(folder) in map(os.path.realpath, os.get_exec_path()):
        return []
    quoted, shell = shell_quote(to_shell(folder)), os.path.basename(os.environ.get("SHELL", ""))
    if shell == "fish":
        return [f"To put `lstack` on your PATH, run:\n  fish_add_path {quoted}"]
    profile = "~/.zshrc" if shell == "zsh" else "~/.bashrc"
    return [f'To put `lstack` on your PATH, add this line to {profile}:\n  export PATH="$PATH":{quoted}']
