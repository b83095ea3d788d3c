"""The only module that imports the `mcp` SDK."""

from __future__ import annotations

from inspect import getdoc

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from lstack import __version__
from lstack.mcp import background
from lstack.mcp.tools import Tools
from lstack.store import drivers

# The model sees this and the tools' names; it sees their descriptions only when it asks.
INSTRUCTIONS = (
    "This project's memory from earlier sessions. Call memory_search before you redo an "
    "investigation or ask the user what they may have told you already."
)


def serve(folder: str) -> None:
    server: MCPServer[None] = MCPServer("lstack", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = Tools(folder, refusal=ToolError)
    for tool in (getattr(tools, name) for name in vars(Tools) if name.startswith("memory_")):
        hints = ToolAnnotations(
            read_only_hint=tool != tools.memory_store, destructive_hint=False, open_world_hint=False
        )
        server.add_tool(tool, description=getdoc(tool), annotations=hints)
    drivers.prefer_apsw()  # before a second thread can open the store
    background.start()
    server.run()
