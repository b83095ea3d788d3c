import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from lstack.core.errors import StoreError
from lstack.store import schema
from lstack.store.migrations import MIGRATIONS
from support.user import marker


def test_the_store_is_in_wal_mode_with_named_migrations(user):
    assert user.sql("PRAGMA journal_mode") == [("wal",)]
    assert [name for (name,) in user.sql("SELECT name FROM migrations ORDER BY rowid")] == list(MIGRATIONS)


def test_a_migration_commits_with_its_record_or_not_at_all(tmp_path, monkeypatch):
    path = str(tmp_path / "lstack.db")
    monkeypatch.setitem(MIGRATIONS, "next", ("CREATE TABLE half (a)", "NOT SQL"))
    with pytest.raises(StoreError):
        schema.connect(path, 1000, [])
    monkeypatch.setitem(MIGRATIONS, "next", ("CREATE TABLE half (a)",))
    with closing(schema.connect(path, 1000, [])) as db:
        assert db.value("PRAGMA user_version") == len(MIGRATIONS)


@pytest.mark.parametrize(
    "change", ["INSERT INTO migrations VALUES ('from-the-future', 0)", "PRAGMA user_version = 999"]
)
def test_a_newer_store_is_refused_untouched(user, change):
    user.sql(change)
    before = user.database.read_bytes()
    assert "newer lstack" in user.error("learn", "list")
    assert "newer lstack" in user.install("--minimal", check=False).stderr
    assert "newer lstack" in user.start().notice
    assert user.prompt("hello").notice == ""
    assert user.database.read_bytes() == before


def test_a_classic_database_is_set_aside_with_what_its_log_holds(newcomer):
    source = newcomer.root / "classic.db"
    newcomer.database.parent.mkdir(parents=True)
    with closing(sqlite3.connect(source, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE observations (id, session_id, project, content, tags, created_at, embedding)")
        db.execute("INSERT INTO observations (content) VALUES ('precious')")
        for suffix in ("", "-wal"):
            shutil.copy(f"{source}{suffix}", f"{newcomer.database}{suffix}")
    said = newcomer.install("--minimal").stdout
    (aside,) = newcomer.database.parent.glob("lstack-classic-*.db")
    assert str(aside) in said
    with closing(sqlite3.connect(aside)) as db:
        assert db.execute("SELECT content FROM observations").fetchall() == [("precious",)]
    assert newcomer.keys() == []


def test_a_damaged_store_is_reported_once_kept_and_loses_no_new_learning(user):
    user.database.write_bytes(b"not a database" * 500)
    assert "is damaged" in user.start().notice
    assert "is damaged" not in user.reply(marker("k", "A fact.")).notice
    assert "move it aside" in user.error("search", "fact")
    assert user.database.read_bytes() == b"not a database" * 500
    user.database.unlink()
    assert user.keys() == ["k"]


@pytest.mark.parametrize("readers_too", [False, True])
def test_under_a_lock_hooks_answer_and_everything_arrives_once(user, readers_too):
    user.add("jwt-skew", "JWT refresh fails on clock skew.")
    with user.store_locked(readers_too):
        answers = [user.prompt("jwt refresh? Use tabs here.") for _ in range(2)]
        assert [answer.keys for answer in answers] == [[] if readers_too else ["jwt-skew"], []]
        assert user.start("s2").notice == ""
        user.reply(marker("tabs", "Use tabs.", source="user-stated"))
    spool = user.claude / "memory/spool"
    shutil.copytree(spool, user.root / "spool")
    assert [(row["key"], row["trusted"]) for row in user.export()] == [("jwt-skew", False), ("tabs", True)]
    shutil.copytree(user.root / "spool", spool, dirs_exist_ok=True)  # as if killed between commit and clean-up
    assert len(user.export()) == 2
    assert user.sql("SELECT count(*) FROM events WHERE kind = 'prompt'") == [(2,)]
    assert not list(spool.iterdir())


def test_a_command_spools_too(user):
    with user.store_locked():
        assert "waits in the spool" in user.add("k", "A fact.")["remarks"][0]
    assert user.keys() == ["k"]


def test_a_broken_spool_entry_is_kept_aside_and_holds_nothing_up(user):
    user.write("memory/spool/0-torn.json", '{"write": "events.ins')
    user.write("memory/spool/1-odd.json", {"write": "events.insert", "row": {"kind": "prompt"}})
    user.reply(marker("k", "A fact."))
    assert user.keys() == ["k"]
    assert len(list(user.claude.glob("memory/spool/*.bad"))) == 2


def test_eight_sessions_on_a_store_that_does_not_exist_yet_lose_and_double_nothing(user):
    user.database.unlink()

    def session(name):
        for turn in range(3):
            user.prompt(f"prompt {turn}", name)
            user.reply(marker(f"{name}-{turn}", "A fact."), name)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(session, "abcdefgh"))
    assert len(user.export()) == len(user.keys("search", "fact", "--limit", 99)) == 24
    assert user.sql("SELECT count(*) FROM events WHERE kind = 'prompt'") == [(24,)]
