import json

import pytest

TEST = {"command": "npm test"}


def fail(user, times=3, call=TEST, **options):
    for number in range(times):
        user.after(
            "Bash", error=f"Exit code 1\nTypeError: boom\nTime: 1.{number}s at 10:00:0{number}", **call, **options
        )


def edit(old, new):
    return {"file_path": "/p/a.py", "old_string": old, "new_string": new}


def test_the_fourth_try_is_denied_once_with_the_error(user):
    fail(user, 2)
    assert user.before("Bash", **TEST).decision is None
    user.replay("PostToolUseFailure-Read")
    user.after("Read", file_path="/p/a.py")
    fail(user, 1)
    answer = user.before("Bash", **TEST, description="Once more")
    assert answer.decision == "deny" and "TypeError: boom" in answer.reason and "change your approach" in answer.reason
    assert user.before("Bash", **TEST).decision is None


def test_recorded_failures_count_and_are_logged(user):
    for _ in range(3):
        user.replay("PostToolUseFailure-Bash")
    assert user.bash("echo out; echo boom >&2; exit 3").decision == "deny"
    user.replay("PostToolUse-Edit")
    rows = [(text, json.loads(data)) for text, data in user.sql("SELECT text, data FROM events WHERE kind = 'tool'")]
    assert rows[0][1]["error"] == "Exit code 3\nout\nboom"
    assert (rows[-1][0], rows[-1][1]["outcome"]) == ("/home/dev/project/src/app.py", "ok")


@pytest.mark.parametrize(
    "between",
    [
        lambda user: user.replay("PostToolUse-Edit"),
        lambda user: user.replay("PostToolUse-Bash"),
        lambda user: user.replay("PostToolUse-Edit", agent_id="helper"),
        lambda user: user.after("Bash", error="Exit code 1", command="sed -i s/a/b/ a.py && pytest -x"),
        lambda user: user.prompt("try again"),
        lambda user: user.after("Bash", error="Exit code 1\nanother error", **TEST),
        lambda user: user.fire("PostToolUseFailure", tool_name="Bash", tool_input=TEST, error="x", is_interrupt=True),
    ],
    ids=["edit", "command", "helpers-edit", "shell-edit", "prompt", "other-error", "interrupt"],
)
def test_what_may_have_changed_things_starts_the_count_again(user, between):
    fail(user, 2)
    between(user)
    fail(user, 1)
    assert user.before("Bash", **TEST).decision is None


def test_successes_polling_and_similar_commands_pass(user):
    poll = {"command": "sleep 5 && curl -f localhost:3000"}
    for _ in range(4):
        user.after("Bash", command="git diff")
    assert user.bash("git diff").decision is None
    fail(user, call=poll)
    fail(user)
    assert user.before("Bash", **poll).decision is user.bash("npm test -- a").decision is None


def test_each_sub_agent_is_counted_by_itself(user):
    fail(user, 2, agent="a")
    fail(user, 2, agent="b")
    user.after("Bash", command="ls")
    assert user.before("Bash", **TEST, agent="b").decision is None
    fail(user, 1, agent="a")
    assert [user.before("Bash", **TEST, agent=agent).decision for agent in (None, "a")] == [None, "deny"]


def test_it_works_without_keeping_text_and_can_be_switched_off(user):
    user.configure(capture_tools=False, loop_detection=False)
    user.before("Bash", **TEST)
    user.configure(capture_tools=False)
    fail(user)
    user.configure(loop_detection=False)
    assert user.before("Bash", **TEST).decision is None
    user.configure(capture_tools=False)
    assert user.before("Bash", **TEST).decision == "deny"
    assert not [
        row
        for row in user.sql("SELECT text, data FROM events WHERE kind = 'tool'")
        if "npm" in row[0] or "boom" in row[1]
    ]


@pytest.mark.parametrize(
    "tool, there, back, is_noticed",
    [
        ("Edit", edit("a", "b"), edit("b", "a"), True),
        ("Write", {"file_path": "/p/a", "content": "1"}, {"file_path": "/p/a", "content": "2"}, True),
        ("Bash", {"command": "npm install x"}, {"command": "npm uninstall x"}, True),
        ("Bash", {"command": "mv a b"}, {"command": "mv b a"}, True),
        ("Bash", {"command": "git diff a b"}, {"command": "git diff b a"}, False),
        ("Edit", edit("a", "b"), edit("c", "d"), False),
    ],
)
def test_going_back_and_forth_is_noticed_once_at_the_fourth_step(user, tool, there, back, is_noticed):
    noticed = []
    for call in (there, back) * 3:
        answer = user.before(tool, **call)
        assert answer.decision is None
        noticed.append("undoes" in answer.context)
        user.after(tool, **call)
        user.after("Bash", error="Exit code 1", **TEST)
    assert noticed == [False, False, False, is_noticed, False, False]
