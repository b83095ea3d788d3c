"""The gate as the client meets it. No command here is ever run."""

import os
import re

import pytest

from lstack.core.commands import COMMANDS

RISKY, LASTING, BLOCKED = "pkill node", "terraform destroy", "rm -rf ~"


def decisions(user, *commands, **options):
    return [user.bash(command, **options).decision for command in commands]


@pytest.mark.parametrize(
    "mode, expected",
    [
        ("off", [None, None, None, "deny"]),
        ("standard", [None, None, "ask", "deny"]),
        ("careful", [None, "ask", "ask", "deny"]),
        ("strict", [None, "deny", "deny", "deny"]),
    ],
)
def test_a_mode_binds_its_session_alone(user, mode, expected):
    user.cli("safety", mode, session="s1")
    assert decisions(user, "ls", RISKY, LASTING, BLOCKED) == expected
    assert decisions(user, RISKY, LASTING, session="s2") == [None, "ask"]


def test_monitor_is_gated_and_passing_prints_nothing(user):
    assert user.replay("PreToolUse-Monitor", tool_input={"command": BLOCKED}).decision == "deny"
    hook = user.hook_command("PreToolUse")
    assert (
        user.run(
            "sh", "-c", hook, stdin=user.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
        ).stdout
        == ""
    )


def test_the_config_sets_the_default_mode_and_adds_rules(user):
    rules = [
        {"command": "make deploy*", "reason": "it ships"},
        {"command": "git commit -n|--no-verify", "level": "block"},
        {},
    ]
    user.configure(safety_mode="careful", safety_rules=rules)
    answer = user.bash("cd web && make -j2 deploy-eu")
    assert (
        answer.decision == "ask" and "it ships" in answer.reason and "safety_rules[2] has no command" in answer.notice
    )
    assert decisions(user, RISKY, "git commit -anm x", "make test") == ["ask", "deny", None]
    user.configure(safety_mode="lax")
    assert "safety_mode must be one of" in user.bash(LASTING).notice


def test_an_exception_works_once_for_one_command_and_the_rule_stays(user):
    user.start()
    user.start("s2")
    user.cli("safety", "strict", session="s1")
    denied = user.bash(RISKY)
    (digest,) = re.findall(r"allow-once (\w+)", denied.notice)
    assert digest not in denied.reason and "allow-once" not in denied.reason
    explained = user.json("safety", "explain", RISKY, session="s1")
    assert (explained["verdict"], explained["rule"], explained["hash"]) == ("deny", "kill-by-name", digest)
    assert "s1" in user.cli("safety", "allow-once", digest).stdout
    assert decisions(user, "pkill java", RISKY, RISKY) == ["deny", None, "deny"]
    assert user.json("safety", "status", session="s1")["blocked"] == 3
    assert f"deny rule=kill-by-name session=s1 hash={digest} {RISKY}" in user.log("safety-events")
    assert "no command's hash" in user.error("safety", "allow-once", "nonsense")


def test_no_override_lifts_a_hard_block(user):
    user.cli("safety", "strict", session="s1")
    user.cli("safety", "allow-once", user.json("safety", "explain", BLOCKED)["hash"], session="s1")
    variable = "LSTACK_CONFIRM_DESTRUCTIVE"
    assert decisions(user, BLOCKED, f"{variable}=1 {BLOCKED}") == ["deny", "deny"]
    assert decisions(user, f"{variable}=1 {RISKY}", f"env {variable}=1 {RISKY}", f"echo {variable}=1") == [
        "ask",
        "ask",
        None,
    ]
    assert decisions(user, RISKY, BLOCKED, env={variable: 1}) == [None, "deny"]


def test_explain_runs_nothing(user):
    assert user.json("safety", "explain", "touch ran $(touch ran)")["verdict"] == "pass"
    assert not (user.project / "ran").exists()


def test_hard_blocks_hold_with_the_store_locked_missing_or_corrupt(user):
    user.cli("safety", "strict", session="s1")
    with user.store_locked():
        assert decisions(user, BLOCKED, RISKY) == ["deny", "deny"]
    with user.store_locked(readers_too=True):
        answer = user.bash(BLOCKED)
        assert answer.decision == "deny" and "mode cannot be read" in answer.notice
    user.database.write_bytes(os.urandom(8192))
    assert ["cannot be read" in user.bash("ls", "s2").notice for _ in range(2)] == [True, False]
    assert decisions(user, BLOCKED, LASTING) == ["deny", "ask"]
    user.database.unlink()
    assert decisions(user, BLOCKED) == ["deny"]


def test_a_gate_that_crashes_asks(user):
    user.write("scripts/lstack/safety/gate.py", "1 / 0")
    answer = user.bash("ls")
    assert answer.decision == "ask" and "hit a bug" in answer.notice


@pytest.mark.parametrize("delimiter", ["EOF", "'EOF'"])
def test_a_huge_heredoc_hides_nothing_and_is_logged_short(user, delimiter):
    body = "a line of $text, with 'quotes\n" * 170_000
    assert user.bash(f"cat > big <<{delimiter}\n{body}EOF\n{BLOCKED}").decision == "deny"
    assert len(user.log("safety-events")) < 500


def test_the_model_may_tighten_and_never_loosen(user):
    user.cli("guard", "src", session="s1")
    loosening = (
        "lstack unfreeze",
        "cd src && ~/.claude/bin/lstack --repo . safety off",
        "bash ~/.claude/bin/lstack safety standard",
        "python3 ~/.claude/scripts/db.py guard --clear",
        "lstack freeze .",
        "lstack freeze src --allow $X",
        "lstack safety allow-once 0123456789ab",
        "lstack learn promote --id 1",
        "lstack undo --yes",
        "lstack uninstall",
        "lstack $what",
        "env -u CLAUDE_CODE_SESSION_ID lstack learn add --source user-stated",
    )
    assert decisions(user, *loosening) == ["ask"] * len(loosening)
    others = (
        "freeze src/auth",
        "guard --strict src",
        "safety strict",
        "safety careful",
        "freeze --show",
        "undo --list",
        "search x",
    )
    assert decisions(user, *(f"lstack {one}" for one in others), "echo lstack unfreeze") == [None] * 8


def test_each_command_that_deletes_or_overwrites_declares_it():
    telling = ("forget", "prune", "promote", "import", "install", "undo", "unfreeze", "off")
    assert [name for name, (_, _, effect) in COMMANDS.items() if name.endswith(telling) and not effect] == []


def test_only_the_matching_skill_typed_in_this_turn_is_consent(user):
    def may_unfreeze(**options):
        return user.bash("lstack unfreeze", **options).decision is None

    user.prompt("/unfreeze")
    assert may_unfreeze() and not may_unfreeze(agent="a1")
    assert decisions(user, "lstack safety off") == ["ask"]
    user.prompt("thanks")
    user.before("Skill", skill="unfreeze")
    assert not may_unfreeze()
    user.cli("freeze", "src", session="s1")
    user.prompt("/freeze docs/")
    assert decisions(user, "lstack freeze docs", "lstack freeze /", "lstack freeze docs --session s2") == [
        None,
        "ask",
        "ask",
    ]
    both = user.bash(f"{LASTING}; lstack unfreeze").reason
    assert "loosens a guard" in both and "destroys infrastructure" in both
    user.prompt("/careful")
    assert decisions(user, "lstack safety off") == ["ask"]
    user.prompt("/lstack:careful off")
    assert decisions(user, "lstack safety off") == [None]

    client = {"CLAUDE_PID": os.getpid()}
    user.start(env=client)
    user.before("CronCreate", cron="* * * * *", prompt="/unfreeze")
    user.prompt("/unfreeze")
    assert not may_unfreeze()
    user.start("cleared", "clear", env=client)
    user.prompt("/unfreeze", "cleared")
    assert not may_unfreeze(session="cleared")
