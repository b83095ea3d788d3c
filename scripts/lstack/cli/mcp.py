"""`lstack mcp`."""

from __future__ import annotations

import os
import subprocess
import sys

from lstack.cli.command import Call, command
from lstack.core import environment, paths
from lstack.core.errors import LstackError
from lstack.core.ospath import WINDOWS
from lstack.mcp import lifetime


@command("mcp")
def serve(call: Call) -> None:
    if not environment.is_running_inside():
        _move_into_environment(call.args.repo)
    lifetime.end_with_parent()
    from lstack.mcp import server

    is_chosen = call.args.repo != os.curdir
    server.serve(call.scope.folder if is_chosen else os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())


def _move_into_environment(repo: str) -> None:
    python = environment.python()
    if not os.path.exists(python):
        raise LstackError("the MCP server needs the libraries of the default level. Run `lstack install` to add them.")
    scripts = os.path.dirname(paths.PACKAGE)
    start = f"import sys; sys.path.append({scripts!a}); from lstack.__main__ import main; sys.exit(main())"
    arguments = [python, "-I", "-X", "utf8", "-c", start, "mcp", "--repo", repo]
    if WINDOWS:  # its exec returns to the client at once, as if the server had ended
        lifetime.end_with_parent()
        sys.exit(subprocess.call(arguments))
    os.execv(python, arguments)
