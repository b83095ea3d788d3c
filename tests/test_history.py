import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lstack.core import clock
from lstack.history import fixes
from support import mcp_client
from support.user import marker

GOAL = "Make the zebra importer handle empty files"
ERROR = "Exit code 1\n{0}: Error: Cannot find module 'left-pad' in /home/u{1}/app/index.js:{1} (request 9f{1}a)"


@pytest.fixture
def user(user):
    user.configure(dream_in_background=False)
    return user


def work(user, session="s1", ends=True):
    user.prompt(GOAL, session)
    user.after("Bash", session, command="npm test", error=ERROR.format("10:00:01", 1))
    user.after("Edit", session, file_path=str(user.project / "src/app.py"), old_string="a", new_string="b")
    for command in ("cat src/app.py", "npm install left-pad", "npm test", "git commit -m zebra"):
        user.after("Bash", session, command=command)
    user.reply("It works, thanks to the quagga patch.\nTODO: document the flag", session)
    if ends:
        user.fire("SessionEnd", session, reason="other")


def found(user, query):
    return {row["kind"]: row for row in reversed(user.json("search", query))}


def episode_counts(user):
    return {state: count for state, count in user.json("status")["episodes"].items() if count}


def everything_written(user):
    return b"".join(data for name in ("memory", "logs") for data, _ in user.files(user.claude / name).values()).lower()


def test_an_episode_gets_a_summary_and_its_words_are_searchable(user):
    work(user)
    user.cli("dream")
    assert found(user, "zebra")["episode"]["text"] == (
        f"Goal: {GOAL}. Changed: src/app.py. Ran: `npm test`; `npm install left-pad`; `git commit -m zebra`. "
        "Outcome: the last command passed, after failures. Open: document the flag."
    )
    assert found(user, "quagga")["message"]["session_id"] == "s1"
    assert user.json("dream")["events"] == 0 and episode_counts(user) == {"total": 1, "Ready": 1}
    context = user.prompt("the zebra importer and empty files again", "s2").context
    assert "Changed: src/app.py" in context and "quagga" not in context


def test_episodes_end_at_a_gap_a_change_of_repo_or_the_sessions_end(user):
    user.prompt("first")
    user.sql("UPDATE events SET at = at - ?", 5 * clock.MINUTE)
    user.prompt("second")
    user.prompt("third", cwd=user.new_project("other"))
    user.prompt("fourth")
    user.cli("dream")
    assert episode_counts(user) == {"total": 3, "Ready": 2, "Pending": 1}
    user.fire("SessionEnd", reason="other")
    user.cli("dream")
    assert episode_counts(user) == {"total": 3, "Ready": 3}


def test_a_known_error_brings_its_fix_and_another_brings_nothing(user):
    work(user)
    advice = user.after("Bash", "s2", command="npm start", error=ERROR.format("17:45:12", 7)).context
    assert "`npm test` passed after editing src/app.py; running `npm install left-pad`." in advice
    assert user.after("Bash", "s2", command="npm start", error=ERROR.format("17:45:13", 8)).context == ""
    assert (
        user.after("Bash", "s3", command="npm test", error=ERROR.format(1, 1).replace("left-pad", "react")).context
        == ""
    )


@pytest.mark.parametrize(
    "one, other",
    [
        ("FAILED tests/a.py::test_login - assert 401 == 200", "FAILED tests/b.py::test_vat - assert 19 == 21"),
        ("Cannot find module '@prisma/client'", "Cannot find module '@aws-sdk/client'"),
        ("error TS2345: bad type here", "error TS2322: bad type here"),
    ],
)
def test_errors_that_only_look_alike_have_signatures_of_their_own(one, other):
    assert "" != fixes.signature(one) != fixes.signature(other)


def test_repeated_sequences_become_a_workflow_and_raw_events_expire_while_memories_stay(user):
    for session in "abc":
        work(user, session)
    user.sql("UPDATE events SET at = at - ?", 31 * clock.DAY)
    user.cli("dream")
    assert found(user, "usual sequence")["workflow"]["text"] == "Usual sequence: npm install → npm test → git commit"
    assert user.sql("SELECT count(*) FROM events WHERE kind = 'tool'") == [(0,)]
    assert user.json("status")["artifacts"]["summaries"] == 3


def test_several_dreamers_do_each_job_once_and_a_killed_one_loses_nothing(user):
    work(user)
    copies = "SELECT at, project, 's' || n.i, agent, turn, kind, text, data FROM events, n ORDER BY n.i, id"
    user.sql(f"WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 200) "
             f"INSERT INTO events (at, project, session, agent, turn, kind, text, data) {copies}")  # fmt: skip
    with subprocess.Popen(
        [user.claude / "bin/lstack", "dream"], cwd=user.project, env=user.env, stdout=subprocess.DEVNULL
    ) as dreamer:
        while dreamer.poll() is None and not user.sql("SELECT 1 FROM episodes"):
            time.sleep(0.005)
        dreamer.kill()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: user.cli("dream"), range(3)))
    artifacts = user.json("status")["artifacts"]
    assert (episode_counts(user), artifacts["summaries"], artifacts["messages"]) == (
        {"total": 200, "Ready": 200},
        200,
        400,
    )


def test_at_the_minimal_level_the_sessions_end_starts_the_catching_up(user):
    user.configure()
    work(user)
    deadline = time.monotonic() + 60
    while episode_counts(user).get("Ready") != 1 and time.monotonic() < deadline:
        time.sleep(0.1)
    assert episode_counts(user) == {"total": 1, "Ready": 1}


def test_the_server_dreams_and_its_tools_share_their_ids(default_user):
    user = default_user
    user.prompt("We decided to use Redis for sessions.")
    user.prompt("Actually, let's use Postgres for sessions instead.")
    work(user)
    with mcp_client.connect(user) as server:
        deadline = time.monotonic() + 120
        while not server.call("memory_status")["artifacts"]["edges"] and time.monotonic() < deadline:
            time.sleep(0.2)
        user.cli("dream")

        def around(node, **options):
            neighbours = server.call("memory_neighbors", node_id=node, **options)["neighbors"]
            return {(one["relation"], one["text"].split()[0].strip(":,")) for one in neighbours}

        bundle = server.call("memory_context", query="zebra importer sessions")
        assert [one["text"] for one in bundle["tasks"]] == ["document the flag"] and len(bundle["decisions"]) == 1
        expected = {("changed", "src/app.py"), ("ran", "npm"), ("ran", "git"), ("decided", "Actually")}
        assert around(str(bundle["summaries"][0]["id"])) == expected
        assert around("redis") == set() and around("redis", include_expired=True) == {("chose", "We")}
        assert [one["status"] for one in server.call("memory_decisions")["results"]] == ["active", "superseded"]
        assert {one["kind"] for one in server.call("memory_recent")["results"]} == {"episode", "task", "decision"}
        for row in server.call("memory_search", query="zebra quagga sessions", limit=20)["results"]:
            assert server.call("memory_neighbors", node_id=row["id"])["node"]["id"] == row["id"]
        edges = user.sql("SELECT * FROM edges")
        user.sql("DELETE FROM edges")
        user.cli("dream", "--rebuild")
        assert user.sql("SELECT * FROM edges") == edges
        assert "no node" in server.refusal("memory_neighbors", node_id="nothing")


@pytest.mark.parametrize("switch", ["session", "project", "environment"])
def test_switched_off_no_text_is_kept_or_recalled_and_the_guards_stay(user, switch):
    user.add("known", "The importer must handle empty files.")
    if switch == "environment":
        user.env["LSTACK_OFF"] = "1"
    else:
        user.cli("off", session="s1" if switch == "session" else None)
    assert user.start().context == user.prompt(f"{GOAL}. We decided to use zebras for sessions.").context == ""
    work(user, ends=False)
    user.reply(marker("k", "A zebra."))
    assert "lstack is off" in user.error("memory", "add", "zebra", session="s1")
    for _ in range(3):
        user.after("Bash", command="make zebra", error="Exit code 2\nno zebra")
    assert user.bash("make zebra").decision == user.bash("rm -rf ~ zebra").decision == "deny"
    user.cli("dream")
    assert b"zebra" not in everything_written(user)
    user.env.pop("LSTACK_OFF", None)
    user.cli("on", session="s1" if switch == "session" else None)
    assert user.start().keys == ["known"]


def test_forgetting_a_session_leaves_no_trace_and_spares_the_others(user):
    user.prompt("We decided to use zebras for sessions.")
    work(user)
    user.reply(marker("k", "A zebra."))
    user.bash("rm -rf ~ zebra")
    user.prompt("about giraffes", "s2")
    user.cli("dream")
    user.cli("forget", "--session", "s1")
    user.cli("dream")
    assert not any(word in everything_written(user) for word in (b"zebra", b"quagga", b"left-pad", b"src/app.py"))
    assert "message" in found(user, "giraffes")


def test_forgetting_a_decision_takes_its_message_and_dreaming_does_not_bring_it_back(user):
    user.prompt("Mend the okapi page properly. We decided to use okapis for sessions.")
    user.reply("Noted: okapis it is.")
    work(user)
    user.cli("dream")
    user.cli("forget", found(user, "okapis")["decision"]["id"])
    user.cli("dream")
    assert b"okapi" not in everything_written(user)
    assert GOAL in found(user, "zebra")["episode"]["text"]


def test_reset_takes_this_project_only_and_wants_force(user):
    other = user.new_project("other")
    user.add("elsewhere", "A fact.", cwd=other)
    user.add("everywhere", "A fact.", "--global")
    user.add("here", "A zebra.")
    work(user)
    user.cli("dream")
    assert "--force" in user.error("reset")
    user.cli("reset", "--force")
    assert [row["key"] for row in user.export()] == ["elsewhere", "everywhere"]
    assert episode_counts(user) == {} and user.json("search", "zebra") == []


def test_a_hook_by_hand_with_debug_output(user):
    user.add("k", "A fact.")
    done = user.cli("hook", "SessionStart", stdin=user.payload("SessionStart", source="startup"), LSTACK_LOG="debug")
    assert "A fact." in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert "the SessionStart hook" in done.stderr
