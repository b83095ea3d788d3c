import pytest
from hypothesis import given
from hypothesis import strategies as st

from lstack.memory import notes
from lstack.memory.search import Search
from lstack.store import keyword_index, memories, schema
from lstack.store.records import Selection

NOTES = {
    "skew": "JWT refresh fails when clocks differ by 30s.",
    "camel": "Call getUserById, which caches.",
    "snake": "OAuth gives redirect_uri_mismatch on a trailing slash.",
    "hyphen": "The pre-commit hook needs node 20.",
    "accent": "Le déploiement échoue à Łódź.",
    "chinese": "数据库连接池在高峰期会耗尽",
    "japanese": "本番環境のデプロイは金曜日に禁止",
    "korean": "배포는 금요일에 금지됩니다",
    "russian": "Кэш сбрасывается ночью",
    "plus": "The C++ bindings leak.",
    "engine": "PostgreSQL is pinned.",
}


def add(db, key, insight):
    with db.transaction():
        memories.save(db, notes.learning({"type": "tool", "key": key, "insight": insight}).to_row())


def found(db, query):
    return [hit.memory.key for hit in Search(db, query, Selection(), 5, asked=True).by_keywords()]


@pytest.fixture(scope="module", params=["fts5", "like"])
def db(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "like":
            patch.setattr(keyword_index, "has_fts5", lambda db: False)
        db = schema.connect(str(tmp_path_factory.mktemp("store") / "lstack.db"), 1000, [])
        for key, insight in NOTES.items():
            add(db, key, insight)
        yield db
        db.close()


@pytest.mark.parametrize(
    "query, key",
    [
        ("why does refreshing the jwt keep failing?", "skew"),
        ("getUserById", "camel"),
        ("get_user_by_id", "camel"),
        ("user id", "camel"),
        ("REDIRECT_URI_MISMATCH", "snake"),
        ("pre-commit", "hyphen"),
        ("precommit", "hyphen"),
        ("deploiement", "accent"),
        ("LODZ", "accent"),
        ("e\u0301choue", "accent"),
        ("连接池", "chinese"),
        ("池", "chinese"),
        ("デプロイ", "japanese"),
        ("배포", "korean"),
        ("кэш", "russian"),
        ("c++", "plus"),
        ("postgres", "engine"),
        ('"jwt AND (NOT* NEAR/2 ^ terms: -', "skew"),
    ],
)
def test_a_query_finds_its_note(db, query, key):
    assert found(db, query)[0] == key


@pytest.mark.parametrize("query", ["", "%", "_", "*", '"', "kubernetes", "峰池"])
def test_a_query_finds_nothing(db, query):
    assert found(db, query) == []


@given(st.text() | st.text('"*()-:^+ANDORNEAR é池_.#'))
def test_no_query_is_an_error(db, query):
    assert set(found(db, query)) <= set(NOTES)


def test_pythons_with_and_without_fts5_share_a_store(tmp_path, monkeypatch):
    db = schema.connect(str(tmp_path / "lstack.db"), 1000, [])
    with monkeypatch.context() as patch:
        patch.setattr(keyword_index, "has_fts5", lambda db: True)
        add(db, "first", "Walrus one.")
        patch.setattr(keyword_index, "has_fts5", lambda db: False)
        add(db, "second", "Walrus two.")
        patch.setattr(keyword_index, "has_fts5", lambda db: True)
        assert sorted(found(db, "walrus")) == ["first", "second"]
        patch.setattr(keyword_index, "has_fts5", lambda db: False)
        memories.delete(db, memories.by_ids(db, [1]), for_good=True)
        patch.setattr(keyword_index, "has_fts5", lambda db: True)
        add(db, "third", "Walrus three.")
        assert sorted(found(db, "walrus")) == ["second", "third"]
    db.rows("INSERT INTO memories_fts (memories_fts, rank) VALUES ('integrity-check', 1)")
    db.close()
