"""The official SDKs against a mock on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

GOOD = json.dumps({"summary": "The narwhal importer was mended.", "entities": [{"name": "tusk", "type": "concept"}]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        step = self.server.script.pop(0)
        if step == "hang":
            self.rfile.read(1)  # until the client gives up
            return
        reply = {
            "content": [{"type": "text", "text": step}],
            "choices": [{"index": 0, "message": {"role": "assistant", "content": step}}],
            "usage": {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120},
        }
        body = b"<html>" if step == "html" else json.dumps(reply).encode()
        self.send_response(429 if step == 429 else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def api(newcomer, full_environment):
    newcomer.install_with(full_environment, "--full")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script = [], []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        newcomer.env.update(
            dict.fromkeys(("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"), f"http://127.0.0.1:{server.server_port}")
        )
        yield server
        server.shutdown()


def episode(user, session):
    user.prompt("Mend the importer, password=hunter22", session)
    user.fire("SessionEnd", session, reason="other")


def state_after_dream(user):
    user.cli("dream")
    return {state: count for state, count in user.json("status")["episodes"].items() if count and state != "total"}


@pytest.mark.parametrize("key, model", [("ANTHROPIC_API_KEY", "claude-sonnet-4-6"), ("OPENAI_API_KEY", "gpt-5.4-mini")])
def test_retries_final_failure_and_the_cap(newcomer, api, key, model):
    user, settings = newcomer, {"learning_extract_llm": True, "llm_timeout_seconds": 2, "semantic_search": False}
    user.env[key] = "dummy"
    user.configure(**settings)
    api.script += [429, GOOD, "hang", "not json", "html"]
    episode(user, "a")
    assert [state_after_dream(user) for _ in range(2)] == [{"RetryQueued": 1}, {"Ready": 1}]
    assert {row["kind"] for row in user.json("search", "narwhal tusk")} == {"episode", "entity"}
    assert api.requests[0]["model"] == model and "hunter22" not in json.dumps(api.requests)
    assert "120 of 100,000 tokens today" in user.cli("status").stdout

    episode(user, "b")
    assert [state_after_dream(user) for _ in range(3)][1:] == [
        {"Ready": 1, "RetryQueued": 1},
        {"Ready": 1, "FailedFinal": 1},
    ]
    assert user.json("status")["artifacts"]["summaries"] == 2

    user.configure(**settings, llm_daily_tokens=500)
    episode(user, "c")
    assert state_after_dream(user)["Ready"] == 2 and len(api.requests) == 5


def test_with_keys_set_and_the_switch_off_no_request_leaves(newcomer, api):
    user = newcomer
    user.env.update(ANTHROPIC_API_KEY="dummy", OPENAI_API_KEY="dummy")
    user.configure(semantic_search=False)
    episode(user, "a")
    copies = "SELECT at, project, 's' || i, agent, turn, kind, text, data FROM events, n ORDER BY i, id"
    user.sql(f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 499) "
             f"INSERT INTO events (at, project, session, agent, turn, kind, text, data) {copies}")  # fmt: skip
    assert state_after_dream(user) == {"Ready": 500} and api.requests == []
