"""Notes about a file or a command, stale notes, and `lstack why`."""

import pytest


def reading(user, path, session="s1", tool="Read", **options):
    return user.before(tool, session, file_path=str(user.project / path), **options)


@pytest.fixture
def noted(user):
    user.load(
        [
            {"key": "app-note", "insight": "Keep x at one.", "files": ["src/app.py"]},
            {"key": "folder-note", "insight": "These are append-only.", "files": ["db/migrations/"]},
            {"key": "named-in-text", "insight": "Edit `docs/api.yaml`, never the client."},
            {"key": "build-memory", "insight": "`npm run build` needs 8 GB."},
            {
                "key": "terraform-lock",
                "insight": "Terraform holds its lock for ten minutes; terraform destroy is slow.",
            },
            {"key": "guess", "insight": "Perhaps slow.", "files": ["src/app.py"], "source": "inferred"},
        ]
    )
    return user


def test_a_file_brings_its_note_once_in_each_context_and_with_no_decision(noted):
    answer = reading(noted, "src/app.py")
    assert (answer.keys, answer.decision) == (["app-note"], None)
    assert reading(noted, "src/app.py", tool="Edit").keys == []
    assert reading(noted, "src/app.py", agent="helper").keys == ["app-note"]
    assert reading(noted, "db/migrations/0001.sql", tool="Write").keys == ["folder-note"]
    assert reading(noted, "docs/api.yaml").keys == ["named-in-text"]
    assert reading(noted, "lib/app.py", "s2").keys == []
    other = noted.new_project("other")
    assert noted.before("Read", "s3", cwd=other, file_path=str(other / "src/app.py")).keys == []


@pytest.mark.parametrize(
    "command, keys",
    [
        ("cd web && npm run build -- --prod", ["build-memory"]),
        ("terraform plan", ["terraform-lock"]),
        ("cd src && sed -n 1,20p app.py", ["app-note"]),
        ("npm run lint", []),
        ("echo npm run build", []),
    ],
)
def test_a_command_brings_its_note(noted, command, keys):
    assert noted.bash(command).keys == keys


def test_a_note_never_rides_on_a_decision_and_is_kept_for_later(noted):
    asked = noted.bash("terraform destroy")
    assert (asked.decision, asked.context) == ("ask", "")
    assert noted.bash("terraform plan").keys == ["terraform-lock"]


def test_it_is_rate_limited_and_has_a_switch(user):
    user.load({"key": f"k{i}", "insight": "A fact.", "files": [f"f{i}.py"]} for i in range(5))
    assert [len(reading(user, f"f{i}.py").keys) for i in range(4)] == [1, 1, 1, 0]
    user.sql("UPDATE events SET at = at - 61000")
    assert reading(user, "f3.py").keys == ["k3"]
    user.configure(inject_mid_session=False)
    assert reading(user, "f4.py").keys == []


def test_a_note_is_marked_when_its_file_is_gone_or_has_changed_much(user):
    file, lines = user.project / "src/app.py", [f"line {number}\n" for number in range(100)]
    file.write_text("".join(lines))
    user.add("k", "Mind the walrus.", "--file", "app.py", cwd=user.project / "src")

    def staleness():
        return user.json("search", "walrus")[0]["stale"]

    file.write_text("".join(f"    {line}" for line in lines[10:]) + "new\n" * 10)
    assert staleness() is None and "stale" not in user.start("a").context
    file.write_text("".join(lines[:10]) + "".join(f"other {line}" for line in lines))
    assert staleness() == "src/app.py has changed much"
    assert "possibly stale" in reading(user, "src/app.py").context
    file.unlink()
    assert "possibly stale: src/app.py is gone" in user.start("b").context
    assert "possibly stale" in user.cli("learn", "list").stdout


def test_why_shows_what_was_injected_and_what_missed(user):
    user.load(
        [
            {"key": "jwt-skew", "insight": "JWT refresh fails on clock skew."},
            {"key": "cron", "insight": "Jobs run at night."},
        ]
    )
    dry = user.json("why", "jwt refresh")
    assert [note["outcome"] for note in dry["notes"]] == ["injected"] and user.sql("SELECT 1 FROM events") == []
    for prompt in ("jwt refresh fails", "good night", "jwt refresh again"):
        user.prompt(prompt)
    turns = user.json("why")
    assert [[(note["key"], note["outcome"]) for note in turn["notes"]] for turn in turns] == [
        [("jwt-skew", "injected")],
        [("cron", "missed")],
        [("jwt-skew", "in context")],
    ]
    assert [turn["tokens"] > 0 for turn in turns] == [True, False, False]
    assert turns[0]["notes"][0]["source"] == "observed" and turns[0]["strength"] > 1 > turns[1]["strength"]
    assert "nothing injected; by keywords" in user.cli("why").stdout


def test_globs_bare_names_and_commands_that_read_like_english(user):
    user.load(
        [
            {"key": "sql", "insight": "Upper-case keywords.", "files": ["src/*.sql"]},
            {"key": "proto", "insight": "Reserve numbers.", "files": ["*.proto"]},
            {"key": "tabs", "insight": "It needs tabs.", "files": ["Makefile"]},
            {"key": "backup", "insight": "Never run alembic without a backup. We go get one from S3."},
        ]
    )
    assert [reading(user, path).keys for path in ("src/app.py", "src/a.sql", "api/a.proto")] == [[], ["sql"], ["proto"]]
    commands = ("go get x", "alembic upgrade head", "cat Makefile")
    assert [user.bash(command, "s2").keys for command in commands] == [[], ["backup"], ["tabs"]]
