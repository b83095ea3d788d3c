"""The real Claude Code client ($CLAUDE_BIN), talking to a scripted Messages API on loopback.

A turn is a text reply, a `tool(...)` call, a list of those, or a function from the request to one
of those. When the script runs out, the model says "Done.". Scripted commands really run.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DUMMY_KEY = "dummy-key-for-the-mock-api"
COMPACTION_MARK = "create a detailed summary of the conversation"


def tool(tool_name, /, **tool_input):
    """A scripted tool call."""
    return {"type": "tool_use", "name": tool_name, "input": tool_input}


def text_of(value):
    """All the text in a request, a message, a block or a list of them."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    if isinstance(value, dict):
        return text_of([value.get(k) for k in ("system", "messages", "content", "text")])
    return ""


class MockAPI:
    """A scripted Messages API on 127.0.0.1. Use it as a context manager.

    turns         the script of the main conversation
    subagents     {text in a sub-agent's prompt: that sub-agent's script}
    input_tokens  the context size that every reply reports
    """

    def __init__(self, turns=(), subagents=None, input_tokens=1000):
        self.turns = list(turns)
        self.subagents = {mark: list(s) for mark, s in (subagents or {}).items()}
        self.input_tokens = input_tokens
        self.requests = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc):
        self._server.shutdown()
        self._server.server_close()

    def _next_turn(self, request):
        """The client's own side requests (titles, compaction) use up no turn."""
        if not request.get("tools"):
            return "ok"
        user = [m for m in request["messages"] if m["role"] == "user"]
        if COMPACTION_MARK in text_of(user[-1]):
            return "<summary>Mock summary of the conversation.</summary>"
        opening = text_of(user[0])
        script = next((s for mark, s in self.subagents.items() if mark in opening), self.turns)
        return script.pop(0) if script else "Done."

    def reply(self, request):
        """Record a request and build the assistant message that answers it."""
        with self._lock:
            self.requests.append(request)
            turn = self._next_turn(request)
        if callable(turn):
            turn = turn(request)
        blocks = []
        for block in turn if isinstance(turn, list) else [turn]:
            if isinstance(block, str):
                block = {"type": "text", "text": block}
            elif block["type"] == "tool_use":
                block = {"id": f"toolu_{uuid.uuid4().hex[:24]}", **block}
            blocks.append(block)
        calls_tool = any(b["type"] == "tool_use" for b in blocks)
        return {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": request.get("model"),
            "content": blocks,
            "stop_reason": "tool_use" if calls_tool else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": self.input_tokens,
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": 0,
                "output_tokens": 20,
            },
        }


def _stream(message):
    """One message as server-sent events."""
    events = [{"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}]
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            start = {**block, "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    events += [
        {"type": "message_delta", "delta": stop, "usage": message["usage"]},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            self._send(json.dumps({"input_tokens": len(json.dumps(request)) // 4}))
        elif path != "/v1/messages":
            self.send_error(404)
        elif request.get("stream"):
            self._send(_stream(self.server.api.reply(request)), "text/event-stream")
        else:
            self._send(json.dumps(self.server.api.reply(request)))

    def _send(self, body, content_type="application/json"):
        data = body.encode()
        try:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the client abandons side requests when it exits

    def log_message(self, *args):
        pass


@dataclass
class Run:
    returncode: int
    requests: list  # request bodies, in order of arrival
    events: list  # the client's stream-json output, hook events included
    stderr: str
    seconds: float

    @property
    def init(self):
        """The start-up event: tools, skills, agents, mcp_servers, session_id..."""
        return next((e for e in self.events if e.get("subtype") == "init"), {})

    @property
    def result(self):
        """The final event: result, is_error, permission_denials, session_id..."""
        return next((e for e in reversed(self.events) if e.get("type") == "result"), {})

    @property
    def tool_results(self):
        """Each tool call, with the result as the model received it."""
        calls, results = {}, {}
        for request in self.requests:
            for message in request["messages"]:
                for block in message["content"] if isinstance(message["content"], list) else []:
                    if block["type"] == "tool_use":
                        calls[block["id"]] = {"name": block["name"], "input": block["input"]}
                    elif block["type"] == "tool_result":
                        results[block["tool_use_id"]] = {
                            **calls.get(block["tool_use_id"], {}),
                            "text": text_of(block),
                            "is_error": bool(block.get("is_error")),
                        }
        return list(results.values())

    def saw(self, text):
        """Whether the text was in a system prompt or message sent to the model."""
        return any(text in text_of(request) for request in self.requests)


def client_env(home, base_url, extra=None):
    """The client's whole environment. Only PATH is inherited."""
    scratch = Path(home) / ".tmp"  # or the client leaves files in the shared temp folder
    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "TMPDIR": str(scratch),
        "CLAUDE_CODE_TMPDIR": str(scratch),
        "XDG_RUNTIME_DIR": str(scratch),
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": base_url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        **(extra or {}),
    }


def drive(home, project, prompt, turns=(), *, subagents=None, args=(), env=None, input_tokens=1000, timeout=90):
    """Run one `claude -p` session in `project` and return a Run."""
    binary = os.environ.get("CLAUDE_BIN")
    if not binary:
        raise RuntimeError("set CLAUDE_BIN to the path of the Claude Code binary")
    home = Path(home).resolve()
    command = [binary, "-p", "--output-format", "stream-json", "--verbose", "--include-hook-events", *map(str, args)]
    with MockAPI(turns, subagents, input_tokens) as api:
        started = time.monotonic()
        with subprocess.Popen(
            command,
            cwd=project,
            env=client_env(home, api.url, env),
            encoding="utf-8",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as client:
            try:
                stdout, stderr = client.communicate(prompt, timeout=timeout)
            except BaseException:
                os.killpg(client.pid, signal.SIGKILL)
                raise
        seconds = time.monotonic() - started
    events = [json.loads(line) for line in stdout.split("\n") if line.startswith("{")]
    return Run(client.returncode, api.requests, events, stderr, seconds)
