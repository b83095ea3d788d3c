import json
import re

import pytest

from support.client import tool
from support.user import REPO

RECORDED = (REPO / "tests/payloads/transcript.jsonl").read_text(encoding="utf-8")


def transcript(user, session, text, launched=None):
    folder = re.sub(r"[^A-Za-z0-9]", "-", str(launched or user.project))
    return user.write(f"projects/{folder}/{session}.jsonl", text)


def said(text, cwd, minute=0, **fields):
    record = {"type": "user", "message": {"content": text}, "cwd": str(cwd), "uuid": text, "turnOrigin": "human"}
    return json.dumps({**record, "timestamp": f"2026-01-05T10:{minute:02}:00.000Z", **fields}) + "\n"


def messages(user):
    return [text for (text,) in user.sql("SELECT text FROM memories WHERE kind = 'message' ORDER BY created_at, id")]


def test_a_recorded_session_goes_through_the_same_pipeline_once(user):
    transcript(
        user, "old", RECORDED.replace("/home/dev/project", str(user.project)).replace("2026-12-25", "2024-01-05")
    )
    report = user.json("import", "transcripts")
    assert (report["prompts"], report["replies"], report["tool_calls"]) == (2, 2, 4)
    assert messages(user) == [
        "Set line1 to 100 and run the tests",
        "Done. We decided to keep the value in src/app.py.",
        "Thanks",
        "You are welcome.",
    ]
    assert any("Changed: src/app.py" in row["text"] for row in user.json("search", "line1"))
    assert user.json("brain", "decisions", "list") == []
    assert user.json("import", "transcripts")["transcripts"] == 0


def test_torn_and_unknown_lines_are_passed_over_and_a_growing_file_is_resumed(user):
    odd = '{"type": "user", "mess\n[1]\n{"type": "future"}\n{"type": "user", "message": {"content": 7}}\n'
    whole = said("one", user.project) + odd + said("two", user.project, 1) + said("three", user.project, 2)
    transcript(user, "s", whole[:-20])
    assert user.json("import", "transcripts")["unreadable_lines"] == 2
    transcript(user, "s", whole)
    transcript(user, "fork", whole + said("four", user.project, 3))
    user.cli("import", "transcripts")
    assert messages(user) == ["one", "two", "three", "four"]


def test_each_records_cwd_decides_its_project(user):
    namesake, clone = user.new_project("project-b"), user.home / "clone"
    user.git("clone", "-q", user.project, clone)
    transcript(user, "mixed", said("ours", user.project / "src") + said("theirs", namesake, 1))
    transcript(user, "cloned", said("from the clone", clone, 2), launched=clone)
    assert user.json("import", "transcripts")["other_projects"] == 1
    assert messages(user) == ["ours", "from the clone"]


def test_an_old_decision_does_not_replace_a_newer_one_and_a_scheduled_prompt_decides_nothing(user):
    user.prompt("Actually, let's use Postgres for sessions instead.")
    scheduled = said("We decided to use Kafka for events.", user.project, turnOrigin="scheduled")
    transcript(user, "old", said("We decided to use Redis for sessions.", user.project) + scheduled)
    user.cli("import", "transcripts")
    assert [one["status"] for one in user.json("brain", "decisions", "list", "--history")] == ["active", "superseded"]


def test_what_was_forgotten_or_private_is_not_imported(user):
    transcript(user, "gone", said("first secret", user.project))
    user.cli("import", "transcripts")
    user.cli("forget", "--session", "gone")
    transcript(user, "gone", said("first secret", user.project) + said("second secret", user.project, 1))
    user.prompt("third secret", "private", env={"LSTACK_OFF": 1})
    transcript(user, "private", said("third secret", user.project))
    user.cli("reset", "--force")
    user.prompt("fourth secret", "erased")
    user.cli("forget", "--session", "erased")
    for text, session in (("third secret", "private"), ("fourth secret", "erased")):
        transcript(user, f"fork-of-{session}", said(text, user.project, promptId=user.turns[session]))
    user.cli("import", "transcripts")
    assert messages(user) == []


@pytest.mark.client
def test_what_hooks_captured_in_the_real_client_is_not_doubled(user):
    user.talk("list the walrus files", tool("Bash", command="ls"), "There is one.", allow="Bash")
    assert user.json("import", "transcripts")["known_turns"] == 1
    assert messages(user) == ["list the walrus files", "There is one."]
