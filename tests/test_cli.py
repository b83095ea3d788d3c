import os
import pty
import re
import shlex
import subprocess

import pytest

from lstack.cli.main import parser_for
from lstack.core.commands import COMMANDS
from support.user import REPO

DOCS = (REPO / "docs/commands.md").read_text(encoding="utf-8")


def on_a_terminal(user, *args, typed=""):
    ours, theirs = pty.openpty()
    command = [user.claude / "bin/lstack", *args]
    with subprocess.Popen(command, cwd=user.project, env=user.env, stdin=theirs, stdout=theirs, stderr=theirs) as run:
        os.write(ours, typed.encode())
        run.wait(60)
    screen = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return screen


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_that_parses_and_docs_for_every_flag(name):
    parser = parser_for(name)
    assert parser.parse_args(shlex.split(COMMANDS[name][1].partition("> ")[0])).handler
    assert f"| `lstack {name}" in DOCS
    assert [flag for flag in re.findall(r"^  (--[\w-]+)", parser.format_help(), re.M) if f"`{flag}" not in DOCS] == []


def test_help_and_wrong_usage(user):
    assert "learn " in user.cli().stdout and "migrate-observations" in user.cli("learn", "--help").stdout
    assert "example:" in user.cli("help", "search").stdout
    assert "Did you mean learn list?" in user.error("learn", "lst")
    assert "no such folder" in user.error("--repo", "/none", "learn", "list")
    assert "no learning 9" in user.error("learn", "show", 9)
    assert "Run `lstack install`" in user.error("mcp")


def test_a_closed_pipe_is_no_error(user):
    user.load({"key": f"k{i}", "insight": "word " * 200} for i in range(200))
    done = user.run("bash", "-c", '"$0" learn export | head -1', user.claude / "bin/lstack")
    assert done.stderr == "" and len(done.stdout.splitlines()) == 1


def test_on_a_terminal_deleting_asks_first(user):
    user.add("k", "A fact.")
    assert "cancelled" in on_a_terminal(user, "learn", "forget", "k", typed="\n")
    assert "Forgot k" in on_a_terminal(user, "learn", "forget", "k", typed="y\n")


def test_on_a_terminal_a_table_wraps_and_shows_markup_as_text(default_user):
    default_user.add("k", "[bold]Literal[/bold] " + "word " * 40)
    screen = on_a_terminal(default_user, "search", "word")
    assert "[bold]Literal[/bold]" in screen and len(screen.splitlines()) > 3
