import json
import shutil

import pytest

from lstack.hooks.dispatch import MODULES
from support.user import marker

HEAVY = {"dataclasses", "typing", "pathlib", "logging", "subprocess", "argparse", "hashlib", "inspect"}


def test_junk_on_stdin_exits_0_and_is_logged(user):
    junk = ("", "not json", "[1]", "\udcff\udcfe", "[" * 100_000)
    for event in MODULES:
        for text in junk:
            answer = user.send(event, text)
            assert (answer.context, answer.notice, answer.stderr) == ("", "", "")
    assert user.log("lstack-errors").count("JunkInputError") == len(MODULES) * len(junk)


def test_odd_fields_and_unknown_events_are_tolerated(user):
    odd = {"session_id": 7, "cwd": "/gone/\0", "prompt": "lone \ud800", "last_assistant_message": [], "tool_input": 3}
    for event in MODULES:
        assert user.send(event, "{}").notice == user.send(event, json.dumps(odd)).notice == ""
    assert user.cli("hook", "FromTheFuture", stdin="{}").stdout == ""
    assert not (user.claude / "logs/lstack-errors.log").exists()


def test_a_bug_is_logged_and_told_once_in_a_session_and_other_steps_still_run(user):
    with (user.claude / "scripts/lstack/memory/briefing.py").open("a") as file:
        file.write("def brief(*_):\n    return 1 / 0\n")
    assert [("hit a bug" in user.start(session).notice) for session in ("a", "a", "b")] == [True, False, True]
    assert "ZeroDivisionError" in user.log("lstack-errors") and "briefing.py:" in user.log("lstack-errors")
    assert user.sql("SELECT count(*) FROM sessions") == [(2,)]


def test_a_log_that_cannot_be_written_loses_no_learning(user):
    shutil.rmtree(user.claude / "logs")
    user.write("logs", "a file in the way")
    assert "cannot write" in user.reply(marker("k", "A fact.")).stderr
    assert user.keys() == ["k"]


def test_hooks_leave_the_repo_as_it_was(user):
    (user.project / "src/app.py").touch()  # a plain `git status` would now rewrite the index
    before = user.files(user.project)
    user.start()
    user.prompt("hello")
    user.reply(marker("k", "A fact."))
    assert user.files(user.project) == before


@pytest.mark.parametrize("event", sorted(set(MODULES) - {"SessionStart", "SessionEnd"}))  # those two start a process
def test_hooks_import_nothing_heavy(user, event):
    user.add("jwt-skew", "JWT refresh fails.")
    fields = {"prompt": "jwt refresh", "last_assistant_message": marker("k", "A fact.", source="user-stated")}
    payload = user.payload(
        event, tool_name="Bash", tool_input={"command": "git status && rm -rf dist && npm test"}, **fields
    )
    db = user.claude / "scripts/db.py"
    imports = user.run("python3", "-I", "-S", "-X", "importtime", db, "hook", event, stdin=payload).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "lstack.hooks.dispatch" in modules and not modules & HEAVY
