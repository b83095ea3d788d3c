# Part of lstack, which replaces this file at each install.
"""The MCP server's door. Any Python may start it: it moves into the private environment."""

import os
import sys

here = os.path.dirname(os.path.realpath(__file__))
sys.path[:] = [folder for folder in sys.path if folder != here] + [here]

from lstack.cli.main import run  # noqa: E402

sys.exit(run(["mcp"]))
