"""Search and recall at the default level."""

import json
import shutil
import time

import pytest

from support import mcp_client
from support.client import text_of
from support.user import REPO, marker

NOTE = {
    "key": "pdf-cjk-fonts",
    "insight": "Invoice PDFs render Japanese characters as empty boxes unless the Noto CJK font is embedded.",
}
PARAPHRASE = "why does kanji text show up as blank squares in the generated billing document?"
OTHERS = json.loads((REPO / "bench/data/recall-platform.json").read_text(encoding="utf-8"))["memories"]


@pytest.fixture
def user(default_user):
    default_user.configure(recall_deadline_ms=120_000, inject_on_session_start=False)  # no test may depend on speed
    return default_user


def vector_count(user):
    return user.sql("SELECT count(*) FROM vectors")[0][0]


def own_copy_of_the_model(user):
    folder = shutil.copytree(user.json("model", "status")[0]["folder"], user.root / "model")
    assert user.json("model", "install", folder)["role"] == "fast"
    return folder


@pytest.mark.client
def test_in_the_real_client_a_paraphrase_brings_a_note_from_the_last_conversation(user):
    user.load(OTHERS[:20])
    user.talk("go", marker(**NOTE))
    assert user.json("why", PARAPHRASE)["notes"][0]["keywords"] == 0
    assert NOTE["insight"] in text_of(user.talk(PARAPHRASE).requests[0])
    assert not user.talk("add a dark mode toggle to the settings page").saw(NOTE["insight"])


def test_one_search_is_behind_every_door_and_old_rows_never_come_back(user):
    user.load([{**NOTE, "insight": "Invoices in Japanese need Arial."}, NOTE, {**NOTE, "key": "twin"}, *OTHERS[:5]])
    user.cli("learn", "embed-all")
    user.cli("learn", "forget", "twin")
    with mcp_client.connect(user) as server:
        over_mcp = [row["key"] for row in server.call("memory_search", query=PARAPHRASE)["results"]]
    assert over_mcp == user.keys("search", PARAPHRASE) == user.keys("learn", "search", PARAPHRASE) == [NOTE["key"]]
    assert user.prompt(PARAPHRASE).keys == [NOTE["key"]] and vector_count(user) == 6
    assert user.keys("search", "a recipe for lentil soup") == []


def test_confidence_and_trust_order_equal_matches(user):
    standing = {"a": {"confidence": 3}, "b": {"source": "user-stated"}, "c": {}}
    user.load({**NOTE, "key": key, **more} for key, more in standing.items())
    assert user.keys("search", PARAPHRASE) == ["b", "c", "a"]


def test_another_script_is_recalled_by_keywords_since_the_model_cannot_read_it(user):
    user.load([{"key": "pool", "insight": "数据库连接池在高峰期会耗尽"}])
    assert user.prompt("今天天气不错，我们去公园吧").keys == []
    assert user.prompt("连接池又耗尽了").keys == ["pool"]


def test_the_index_and_the_scan_agree_and_a_python_without_the_index_can_write(user, environment):
    user.load([NOTE, *({**one, "key": f"{one['key']}-{copy}"} for one in OTHERS for copy in "abc")])
    done = user.cli("memory", "embed-all", "--json")
    assert json.loads(done.stdout) == {"embedded": 391} and "391 of 391" in done.stderr
    user.sql("DELETE FROM vectors WHERE memory > 380")  # as if it had been interrupted
    assert user.json("learn", "embed-all") == {"embedded": 11}
    assert user.json("memory", "stats")["search"] == "sqlite-vec"
    indexed = user.json("search", PARAPHRASE, "--limit", 1)
    assert indexed[0]["key"] == NOTE["key"]

    libraries = next(environment.glob("lib/*/site-packages"))
    (user.claude / "lstack/env").unlink()
    fewer = user.claude / "lstack/env" / libraries.relative_to(environment)
    fewer.mkdir(parents=True)
    for library in libraries.glob("numpy*"):
        (fewer / library.name).symlink_to(library)
    stats = user.json("memory", "stats")
    assert (stats["search"], stats["search_reason"]) == ("numpy", "sqlite-vec is not installed")
    assert user.json("search", PARAPHRASE, "--limit", 1) == indexed
    user.add(NOTE["key"], "Bills in Japanese show blank squares without a CJK font.")
    user.cli("learn", "embed-all")

    shutil.rmtree(user.claude / "lstack/env")
    assert user.json("memory", "stats")["search"] == "fts5"
    (user.claude / "lstack/env").symlink_to(environment)
    assert user.json("search", PARAPHRASE)[0]["text"].startswith("Bills")


def test_the_server_embeds_what_hooks_store(user):
    with mcp_client.connect(user):
        user.reply(marker(**NOTE))
        deadline = time.monotonic() + 120
        while not vector_count(user) and time.monotonic() < deadline:
            time.sleep(0.2)
    assert vector_count(user) == 1


def test_stop_embeds_only_when_asked_to(user):
    user.reply(marker(**NOTE))
    assert vector_count(user) == 0
    user.configure(learning_stop_no_embed=False)
    user.reply(marker("other", "A fact."))
    assert vector_count(user) == 2


def test_new_weights_are_a_new_model_whose_vectors_replace_the_old(user):
    user.load([NOTE])
    user.cli("learn", "embed-all")
    (old,) = user.sql("SELECT model FROM vectors")
    folder = own_copy_of_the_model(user)
    assert user.sql("SELECT model FROM vectors") == [old]
    with (folder / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(bytes(4))
    assert user.json("model", "install", folder)["missing"] == 1
    assert user.keys("search", PARAPHRASE) == [NOTE["key"]]
    assert [row != old for row in user.sql("SELECT model FROM vectors")] == [True]


@pytest.mark.parametrize("damage", ["missing", "truncated", "wrong-sized", "zeroed"])
def test_a_damaged_model_gives_keywords_and_one_notice(user, damage):
    folder = own_copy_of_the_model(user)
    user.load([NOTE])
    if damage == "missing":
        shutil.rmtree(folder)
    elif damage == "truncated":
        (folder / "model.safetensors").write_bytes(b"half")
    elif damage == "zeroed":
        with (folder / "model.safetensors").open("r+b") as weights:
            size = weights.seek(0, 2)
            weights.truncate(size // 2)
            weights.truncate(size)
    else:
        user.write(folder / "config.json", {**json.loads((folder / "config.json").read_text()), "hidden_size": 768})
    first, second = (user.prompt("invoice pdfs in japanese") for _ in range(2))
    assert first.keys == [NOTE["key"]] and "lstack model install" in first.notice and second.notice == ""
    done = user.cli("search", "invoice")
    assert NOTE["key"] in done.stdout and done.stderr.count("keyword only") == 1
    assert user.json("memory", "stats")["search"] == "fts5" and vector_count(user) == 0


def test_past_the_deadline_the_hook_gives_the_keyword_result(user):
    user.load([NOTE])
    user.write("scripts/lstack/memory/embeddings/bert.py", "import time; time.sleep(3600)")
    user.configure(recall_deadline_ms=4000)
    assert user.prompt("invoice pdfs in japanese").keys == [NOTE["key"]]
    assert user.json("why")[0]["late"]


def test_a_locked_store_still_recalls_by_meaning(user):
    user.load([NOTE])
    with user.store_locked():
        assert [user.prompt(PARAPHRASE).keys for _ in range(2)] == [[NOTE["key"]], []]


def test_a_faded_note_still_comes_for_a_clear_match(user):
    user.load([{**NOTE, "created_at": "2020-01-01"}])
    assert user.prompt(NOTE["insight"]).keys == [NOTE["key"]]


def test_vectors_survive_a_repos_first_commit(user):
    project = user.new_project("new", commit=False)
    user.load([NOTE], cwd=project)
    user.cli("learn", "embed-all")
    user.commit(project)
    assert user.keys(cwd=project) == [NOTE["key"]] and vector_count(user) == 1
    assert user.json("learn", "embed-all") == {"embedded": 0}
