"""Speaks to the MCP server as a client does."""

import json
import subprocess
from contextlib import contextmanager


def registered_command(user):
    entry = json.loads((user.home / ".claude.json").read_text(encoding="utf-8"))["mcpServers"]["lstack"]
    return [entry["command"], *entry["args"]]


class Session:
    def __init__(self, requests, replies):
        self._requests, self._replies = requests, replies
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        self.ask("initialize", hello)
        self._send({"method": "notifications/initialized"})

    def ask(self, method, params):
        self._send({"id": 1, "method": method, "params": params})
        return json.loads(self._replies.readline())["result"]

    def call(self, tool, **arguments):
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return result["structuredContent"]

    def refusal(self, tool, **arguments):
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        assert result["isError"]
        return result["content"][0]["text"]

    def _send(self, message):
        self._requests.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self._requests.flush()


@contextmanager
def connect(user, command=None, cwd=None, **env):
    """On leaving, the server must end because its input closed."""
    with subprocess.Popen(
        command or registered_command(user),
        cwd=cwd or user.project,
        env={**user.env, **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            yield Session(server.stdin, server.stdout)
            server.stdin.close()
            assert server.wait(60) == 0
        finally:
            server.kill()
