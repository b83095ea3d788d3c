import json

from lstack.core.config import KEYS, Config
from support.user import REPO, marker


def test_a_bad_value_is_named_and_its_default_applies(user):
    user.configure(learning_max_markers="two", inject_on_promt=False, inject_git_context=False)
    answer = user.reply("\n".join(marker(f"k{i}", "A fact.") for i in range(6)))
    assert 'learning_max_markers must be a whole number, 0 or more, not "two". The default, 5, applies' in answer.notice
    assert "Did you mean inject_on_prompt?" in answer.notice
    again = user.start()
    assert len(again.keys) == 5 and again.notice == "" and "git:" not in again.context
    assert "learning_max_markers" in user.cli("learn", "list").stderr


def test_a_config_that_does_not_parse_gives_the_place_and_the_defaults(user):
    user.write("memory/lstack-config.json", '{\n "inject_git_context": False}')
    answer = user.start()
    assert "line 2, column 24" in answer.notice and "git: on main" in answer.context
    user.prompt("The broken file may have asked not to keep this.")
    assert user.sql("SELECT text FROM events WHERE kind = 'prompt'") == [("",)]


def test_a_project_has_its_own_values_by_path_or_by_id(user):
    by_id, untouched = user.new_project("by-id"), user.new_project("untouched")
    off = {"capture_prompts": False}
    user.configure(projects={"~/project": off, user.json("memory", "stats", cwd=by_id)["project"]: off})
    for project in (user.project / "src", by_id, untouched):
        user.prompt(project.name, cwd=project)
    assert user.sql("SELECT text FROM events WHERE text != ''") == [("untouched",)]


def test_the_shipped_file_and_the_docs_give_the_defaults():
    for key, value in json.loads((REPO / "memory/lstack-config.json").read_text()).items():
        assert getattr(Config, key) == value
    docs = (REPO / "docs/config.md").read_text(encoding="utf-8")
    assert [key for key in KEYS if f"| `{key}` | `{json.dumps(getattr(Config, key))}` |" not in docs] == []
