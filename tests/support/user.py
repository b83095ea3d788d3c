"""A user in a throw-away HOME, whose environment is built from nothing."""

from __future__ import annotations

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from support import client

REPO = Path(__file__).resolve().parents[2]
CACHE = REPO / ".tools" / "cache"
DOWNLOAD_SETTINGS = ("PIP_", "HF_HUB_", "SSL_", "CURL_CA", "REQUESTS_CA")
DEADLINE = 900  # against hangs only


@dataclass
class Answer:
    """A hook's answer, read by the client's rules."""

    context: str = ""  # reaches the model
    notice: str = ""  # reaches the user
    decision: str | None = None
    reason: str = ""
    stderr: str = ""

    @classmethod
    def of(cls, event, done):
        assert done.returncode == 0, done.stderr
        output = json.loads(done.stdout) if done.stdout else {}
        specific = output.get("hookSpecificOutput", {"hookEventName": event})
        assert specific["hookEventName"] == event
        return cls(
            specific.get("additionalContext", ""),
            output.get("systemMessage", ""),
            specific.get("permissionDecision"),
            specific.get("permissionDecisionReason", ""),
            done.stderr,
        )

    @property
    def keys(self):
        return re.findall(r"^- \[\w+ (\S+) \|", self.context, re.MULTILINE)


def marker(key, insight, type="pitfall", **fields):
    lines = (f"{name}: {value}" for name, value in {"type": type, "key": key, "insight": insight, **fields}.items())
    return "\n".join(["[LSTACK_LEARNING]", *lines, "[/LSTACK_LEARNING]"])


def recorded(name):
    """A payload that the real client sent."""
    return json.loads((REPO / "tests" / "payloads" / f"{name}.json").read_text(encoding="utf-8"))


class User:
    def __init__(self, root, name="dev"):
        self.root = Path(root).resolve()
        self.home = self.root / name
        self.home.mkdir(parents=True)
        self.claude = self.home / ".claude"
        self.turns = {}
        tools = self.root / "tools"  # so that lstack runs on the Python that runs the tests
        tools.mkdir()
        (tools / "python3").symlink_to(os.path.realpath(sys.executable))
        self.env = {key: value for key, value in os.environ.items() if key.startswith(DOWNLOAD_SETTINGS)}
        self.env.update(
            HOME=str(self.home),
            LANG="C.UTF-8",
            PATH=os.pathsep.join([str(tools), os.path.dirname(shutil.which("git")), os.defpath]),
            GIT_CONFIG_NOSYSTEM="1",
            PIP_CACHE_DIR=str(CACHE / "pip"),
            HF_HOME=str(CACHE / "huggingface"),
        )
        self.project = self.new_project("project")

    @property
    def database(self):
        return self.claude / "memory" / "lstack.db"

    def run(self, *argv, cwd=None, stdin="", check=True, **env):
        done = subprocess.run(
            [str(part) for part in argv],
            cwd=cwd or self.project,
            env={**self.env, **{name: str(value) for name, value in env.items()}},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=DEADLINE,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def git(self, *args, cwd=None):
        return self.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *args, cwd=cwd).stdout

    def new_project(self, name, commit=True):
        project = self.home / name
        (project / "src").mkdir(parents=True)
        (project / "src" / "app.py").write_text("x = 1\n")
        self.git("init", "-q", "-b", "main", cwd=project)
        if commit:
            self.commit(project)
        return project

    def commit(self, project=None):
        self.git("add", ".", cwd=project)
        self.git("commit", "-q", "--allow-empty", "-m", f"Change {uuid.uuid4().hex[:8]}", cwd=project)

    def write(self, path, content):
        """Text, or anything else as JSON. A relative path is under ~/.claude."""
        path = self.claude / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def install(self, *flags, checkout=REPO, **options):
        return self.run("bash", checkout / "install.sh", "--yes", *flags, **options)

    def install_with(self, environment, *flags):
        """Above the minimal level, reusing a private environment that is built already."""
        (self.claude / "lstack").mkdir(parents=True, exist_ok=True)
        (self.claude / "lstack" / "env").symlink_to(environment)
        return self.install(*flags)

    def cli(self, *args, session=None, **options):
        """With a `session`, as the model's Bash tool runs it."""
        inside = {"CLAUDE_CODE_SESSION_ID": session} if session else {}
        return self.run(self.claude / "bin" / "lstack", *args, **inside, **options)

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def error(self, *args, **options):
        done = self.cli(*args, check=False, **options)
        assert done.returncode and not done.stdout
        return done.stderr

    def add(self, key, insight, *flags, type="pitfall", **options):
        return self.json("learn", "add", "--type", type, "--key", key, "--insight", insight, *flags, **options)

    def load(self, rows, **options):
        text = "".join(json.dumps({"type": "pitfall", **row}) + "\n" for row in rows)
        return self.json("learn", "import", "-", stdin=text, **options)

    def export(self):
        return [json.loads(line) for line in self.cli("learn", "export").stdout.splitlines()]

    def keys(self, *args, **options):
        return [row["key"] for row in self.json(*(args or ("learn", "list")), **options)]

    def configure(self, **values):
        self.write("memory/lstack-config.json", values)

    def log(self, name):
        return (self.claude / "logs" / f"{name}.log").read_text(encoding="utf-8")

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.database, isolation_level=None)) as db:
            return db.execute(statement, values).fetchall()

    @contextmanager
    def store_locked(self, readers_too=False):
        with closing(sqlite3.connect(self.database, isolation_level=None)) as db:
            if readers_too:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("BEGIN EXCLUSIVE")
            yield

    def files(self, folder=None):
        """Every file's content and time of change."""
        found = (path for path in (folder or self.home).rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}

    def hook_command(self, event, tool=None):
        """Our one hook for the event, as settings.json registers it."""
        groups = json.loads((self.claude / "settings.json").read_text(encoding="utf-8"))["hooks"][event]
        matching = (one for one in groups if not (tool and one.get("matcher")) or tool in one["matcher"].split("|"))
        (command,) = (hook["command"] for one in matching for hook in one["hooks"] if "--lstack" in hook["command"])
        return command

    def payload(self, event, session="s1", cwd=None, **fields):
        if event == "UserPromptSubmit":
            self.turns[session] = str(uuid.uuid4())
        common = {"session_id": session, "cwd": str(cwd or self.project), "prompt_id": self.turns.get(session, "")}
        return json.dumps({"hook_event_name": event, **common, **fields})

    def fire(self, event, session="s1", cwd=None, env=None, **fields):
        stdin = self.payload(event, session, cwd, **fields)
        return self.send(event, stdin, fields.get("tool_name"), cwd=cwd, **(env or {}))

    def send(self, event, stdin, tool=None, **options):
        return Answer.of(event, self.run("/bin/sh", "-c", self.hook_command(event, tool), stdin=stdin, **options))

    def replay(self, name, session="s1", **changes):
        payload = {**recorded(name), "session_id": session, "cwd": str(self.project), **changes}
        return self.send(payload["hook_event_name"], json.dumps(payload), payload.get("tool_name"))

    def start(self, session="s1", source="startup", **options):
        return self.fire("SessionStart", session, source=source, **options)

    def prompt(self, text, session="s1", **options):
        return self.fire("UserPromptSubmit", session, prompt=text, **options)

    def reply(self, text, session="s1", **options):
        return self.fire("Stop", session, last_assistant_message=text, **options)

    def before(self, tool, session="s1", cwd=None, env=None, agent=None, **tool_input):
        inside = {"agent_id": agent} if agent else {}
        return self.fire("PreToolUse", session, cwd, env, tool_name=tool, tool_input=tool_input, **inside)

    def after(self, tool, session="s1", error=None, agent=None, **tool_input):
        event, outcome = ("PostToolUseFailure", {"error": error}) if error else ("PostToolUse", {})
        inside = {"agent_id": agent} if agent else {}
        return self.fire(event, session, tool_name=tool, tool_input=tool_input, **outcome, **inside)

    def bash(self, command, session="s1", **options):
        """The gate's answer. The command is only data."""
        return self.before("Bash", session, command=command, **options)

    def talk(self, prompt, *turns, cwd=None, allow="", args=(), **options):
        """One conversation in the real client."""
        args = [*args, *(["--allowedTools", allow] if allow else [])]
        env = {"PATH": self.env["PATH"], "HF_HOME": self.env["HF_HOME"]}
        run = client.drive(self.home, cwd or self.project, prompt, turns, args=args, env=env, **options)
        assert run.returncode == 0, run.stderr
        return run
