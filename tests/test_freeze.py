import json
import os
import subprocess

from lstack.safety import freeze

CLIENT = {"CLAUDE_PID": os.getpid()}


def may_write(user, path, session="s1", tool="Write"):
    field = "notebook_path" if tool == "NotebookEdit" else "file_path"
    return user.before(tool, session, **{field: str(user.project / path)}).decision is None


def test_a_freeze_holds_for_every_edit_tool_and_for_its_session_alone(user):
    user.cli("freeze", "src", "--allow", "README.md", session="s1")
    for tool in ("Edit", "Write", "MultiEdit", "NotebookEdit"):
        assert [may_write(user, path, tool=tool) for path in ("src/new/a.py", "README.md", "a.py")] == [
            True,
            True,
            False,
        ]
    assert may_write(user, "a.py", tool="Read") and may_write(user, "a.py", "s2")
    assert may_write(user, user.claude / "plans/plan.md") and not may_write(user, user.claude / "settings.json")
    assert "is a glob" in user.error("freeze", "src/**", session="s1")
    assert str(user.project / "src") in user.cli("freeze", "--show", session="s1").stdout
    user.cli("unfreeze", session="s1")
    assert may_write(user, "a.py")


def test_paths_are_resolved(user):
    (user.project / "docs/deep").mkdir(parents=True)
    (user.project / "src/out").symlink_to("../docs/deep")
    (user.project / "in").symlink_to("src")
    user.cli("freeze", "../in/", cwd=user.project / "docs", session="s1")
    outside = ("src-old/a", "src/../a", "src/out/a", "src/out/../a")
    assert [path for path in (*outside, "in/a", "docs/../src/a") if not may_write(user, path)] == list(outside)


def test_windows_and_git_bash_paths_are_one():
    boundary = [freeze.entry("/c/Work/app/src")]
    assert freeze.allows(boundary, "C:\\work\\app\\src\\a.ts") and freeze.allows(boundary, "a.ts", "C:/Work/app/src")
    assert not freeze.allows(boundary, "C:\\Work\\app\\src\\..\\a.ts") and not freeze.allows(
        boundary, "D:/Work/app/src/a.ts"
    )


def test_a_sub_agents_worktree_has_the_same_boundary(user):
    tree = user.project / ".claude/worktrees/agent-1"
    user.git("worktree", "add", "-q", tree)
    user.cli("freeze", "src", session="s1")
    answers = [
        user.replay("PreToolUse-Write-in-worktree", cwd=str(tree), tool_input={"file_path": str(tree / name)})
        for name in ("src/a.py", "a.py")
    ]
    assert [answer.decision for answer in answers] == [None, "deny"]
    assert not may_write(user, user.new_project("other") / "src/a.py")


def test_guard_sets_and_clears_both_layers(user):
    def state(*args):
        record = user.json("guard", *args, session="s1")
        return record["mode"], record["frozen"]

    assert state("--allow", "src") == ("careful", True)
    assert state("--strict", "src") == state("src") == ("strict", True)
    assert state("--clear") == ("standard", False)
    assert "name what may be edited" in user.error("guard", session="s1")


def test_guards_survive_compaction_resume_and_clear(user):
    user.start(env=CLIENT)
    user.cli("guard", "src", session="s1")
    user.start("neighbour", env={"CLAUDE_PID": 1})
    user.fire("SessionEnd", reason="other", env=CLIENT)
    for source in ("resume", "compact"):
        user.start(source=source, env=CLIENT)
        assert not may_write(user, "a.py")
    with user.store_locked():
        user.start("cleared", "clear", env=CLIENT)
        assert not may_write(user, "a.py", "cleared")
    assert user.bash("pkill node", "cleared").decision == "ask"
    user.start("neighbour-cleared", "clear", env={"CLAUDE_PID": 1})
    user.start("next-day", env=CLIENT)
    assert may_write(user, "a.py", "neighbour-cleared") and may_write(user, "a.py", "next-day")


def test_without_the_clients_pid_clear_follows_the_session_that_just_ended_or_says_so(user):
    user.start()
    user.cli("freeze", "src", session="s1")
    assert "starts with no freeze" in user.start("forked", "fork").notice
    user.replay("SessionEnd-clear")
    user.replay("SessionStart-clear", "s2")
    assert not may_write(user, "a.py", "s2")


def test_from_a_terminal_it_names_its_session_or_refuses(user):
    assert "no Claude Code session is running" in user.error("freeze", "src")
    with subprocess.Popen(["true"]) as gone:
        gone.wait()
    user.start("crashed", env={"CLAUDE_PID": gone.pid})
    user.start("ended")
    user.fire("SessionEnd", "ended", reason="other")
    user.start("elsewhere", cwd=user.new_project("other"))
    assert "no Claude Code session is running" in user.error("safety", "careful")
    assert user.json("safety", "status")["session"] is None

    user.start("first", env=CLIENT)
    assert "Session first" in user.cli("freeze", "src").stdout
    assert not may_write(user, "a.py", "first")
    user.start("second")
    assert "--session" in user.error("unfreeze")
    user.cli("unfreeze", "--session", "fir")
    assert may_write(user, "a.py", "first")


def test_a_guard_that_nothing_would_enforce_is_not_reported(user):
    with user.store_locked():
        assert "is locked" in user.error("freeze", "src", session="s1")
    local = user.write(user.project / ".claude/settings.local.json", {"disableAllHooks": True})
    assert "disableAllHooks" in user.error("freeze", "src", session="s1")
    local.unlink()
    settings = json.loads((user.claude / "settings.json").read_text())
    user.write("settings.json", {**settings, "statusLine": "echo hi"})
    assert "ignores the whole file" in user.error("freeze", "src", session="s1")
    del settings["hooks"]["PreToolUse"]
    user.write("settings.json", settings)
    assert "no PreToolUse hook" in user.error("safety", "strict", session="s1")
