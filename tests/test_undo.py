"""The commands here do run, by relative paths in a scratch repo."""

import os
import shutil
import stat

import pytest

from lstack.core import clock
from lstack.safety.undo import snapshots, survey


def tree(folder):
    """All but .git and generated folders: content or link, and mode."""
    paths = (path for path in folder.rglob("*") if not {".git", "node_modules"} & set(path.relative_to(folder).parts))
    return {
        str(path.relative_to(folder)): (
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
            path.lstat().st_mode,
        )
        for path in paths
    }


def state(user):
    return tree(user.project), user.git("ls-files", "--stage")


def run(user, command):
    answer = user.bash(command)
    user.run("bash", "-c", command)
    return answer


@pytest.fixture
def busy(user):
    """A repo with every kind of uncommitted work in it."""
    project = user.project
    for name, text in {
        ".gitignore": ".env\nnode_modules\n",
        ".gitattributes": "* text=auto\n",
        "gone.txt": "x",
        "src/clean.py": "c",
    }.items():
        (project / name).write_text(text)
    user.commit()
    (project / "src/app.py").write_text("only staged\n")
    (project / "added.txt").write_text("staged and new\n")
    user.git("add", ".")
    (project / "src/app.py").write_bytes(b"crlf\r\nand \xff bytes\r\n")
    (project / "src/app.py").chmod(0o751)
    (project / "gone.txt").unlink()
    (project / "src/[id]/empty").mkdir(parents=True)
    (project / "src/[id]/new é\n.sql").write_text("untracked")
    (project / "src/link").symlink_to("app.py")
    (project / "src/.env").write_text("ignored")
    (project / "src/node_modules").mkdir()
    (project / "src/node_modules/dependency.js").write_text("generated content")
    return user


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard",
        "git checkout -- .",
        "git restore --staged .",
        "git clean -fdx",
        "git reset -q --hard && git clean -fdxq",
        "rm -rf src",
        "cd src && rm -r '[id]' .env",
        "rm -rf s*",
        "rm src/.env",
        "mv src old && rm -rf old",
        "git stash -q && git stash drop -q",
        "find . -name '*.py' -delete",
        "for f in src/.env src/clean.py; do rm $f; done",
    ],
)
def test_undo_restores_exactly_and_can_be_undone(busy, command):
    busy.cli("safety", "off", session="s1")
    before = state(busy)
    run(busy, command)
    after = state(busy)
    assert after != before
    busy.cli("undo", "--yes")
    assert state(busy) == before
    busy.cli("undo", "--yes")
    assert state(busy) == after


def test_a_snapshot_is_private_outside_the_repo_and_without_generated_folders(busy):
    before = busy.files(busy.project)
    assert busy.bash("rm -rf src").decision is None
    assert busy.files(busy.project) == before
    saved = busy.files(busy.claude / "memory/snapshots")
    assert {stat.S_IMODE(path.stat().st_mode) for path in saved} == {0o600}
    assert not any(b"generated content" in data for data, _ in saved.values())


def test_list_and_preview_change_nothing(busy):
    for _ in range(2):
        busy.bash("git reset --hard")
    busy.git("reset", "--hard")
    (listed,) = busy.json("undo")
    assert listed["command"] == "git reset --hard"
    before = state(busy)
    preview = busy.json("undo", listed["id"])
    assert {"action": "overwrite", "path": "src/app.py"} in preview["changes"] and state(busy) == before
    other = busy.new_project("other")
    assert busy.json("undo", cwd=other) == [] and "no snapshot" in busy.error("undo", "--yes", cwd=other)


def test_it_outlives_git_and_the_store_and_follows_a_rename(busy):
    before = tree(busy.project)
    assert busy.bash("rm -rf ../project").decision == "ask"
    moved = busy.project.rename(busy.home / "moved")
    shutil.rmtree(moved / "src")
    busy.cli("undo", "--yes", cwd=moved)
    assert tree(moved) == before
    shutil.rmtree(moved)
    busy.database.write_bytes(b"damaged" * 999)
    busy.project.mkdir()
    busy.cli("undo", "--yes")
    restored = tree(busy.project)
    assert restored.pop("src/app.py.staged")[0] == b"only staged\n" and restored == before


def test_it_saves_the_repo_that_the_command_is_aimed_at(user):
    other = user.new_project("other")
    (other / "src/app.py").write_text("work")
    run(user, "git -C ../other reset -q --hard")
    user.cli("--repo", other, "undo", "--yes")
    assert (other / "src/app.py").read_text() == "work"


def test_nothing_is_taken_when_nothing_is_at_stake_or_the_command_is_denied(busy):
    for command in ("git status", "git clean -n", "rm -rf src/node_modules", "rm -f missing"):
        busy.bash(command)
    busy.cli("safety", "strict", session="s1")
    busy.bash("git reset --hard")
    assert busy.json("undo") == []


def test_a_snapshot_that_has_to_be_skipped_makes_the_gate_ask(user):
    with (user.project / "src/huge.bin").open("wb") as file:
        file.truncate(survey.MAX_BYTES + 1)
    answer = user.bash("rm -rf src")
    assert answer.decision == "ask" and "src/huge.bin would take it past 256 MB" in answer.reason
    answer = user.bash("rm src/huge.bin src/app.py")
    assert answer.decision is None and "undo cannot restore" in answer.notice
    assert user.json("undo")[0]["files"] == 1
    assert user.bash("git reset --hard").decision is None  # it leaves an untracked file alone
    user.cli("safety", "off", session="s1")
    answer = user.bash("git clean -fd")
    assert answer.decision is None and "undo cannot restore" in answer.notice


def test_deleting_a_repo_within_the_project_is_asked_about(user):
    user.new_project("project/vendor/lib")
    assert "history is not saved" in user.bash("rm -rf vendor").reason
    assert [user.bash(f"git clean {flags}").decision for flags in ("-fd", "-ffd")] == [None, "ask"]


def test_later_edits_to_other_files_stay_unless_asked_for(busy):
    run(busy, "rm -r 'src/[id]'")
    (busy.project / "src/app.py").write_text("later work")
    (snapshot,) = busy.json("undo")
    busy.cli("undo", "--yes")
    assert (busy.project / "src/[id]/empty").is_dir() and (busy.project / "src/app.py").read_text() == "later work"
    busy.cli("undo", snapshot["id"], "--yes", "--everything", "--path", "src/app.py")
    assert (busy.project / "src/app.py").read_bytes().startswith(b"crlf")


def test_changed_source_in_a_folder_with_a_generated_name_is_saved(user):
    script = user.write(user.project / "build/release.sh", "old")
    user.commit()
    script.write_text("new")
    run(user, "rm -rf build")
    user.cli("undo", "--yes")
    assert script.read_text() == "new"


def test_each_worktree_has_its_own_latest(busy):
    tree = busy.home / "tree"
    busy.git("worktree", "add", "-q", tree)
    (tree / "notes.txt").write_text("work")
    busy.bash("git reset --hard")
    busy.bash("rm -r src", cwd=tree)
    assert [one["command"] for one in busy.json("undo")] == ["git reset --hard"]
    run(busy, "git worktree remove --force ../tree")
    busy.cli("undo", "--yes")
    assert (tree / "notes.txt").read_text() == "work"


def test_a_restore_neither_follows_a_symlink_nor_trusts_a_damaged_pack(busy):
    run(busy, "rm -rf src")
    (elsewhere := busy.home / "elsewhere").mkdir()
    (busy.project / "src").symlink_to(elsewhere)
    (snapshot,) = busy.json("undo")
    assert "in the way" in busy.cli("undo", "--yes", check=False).stderr
    assert not list(elsewhere.iterdir())
    (busy.project / "src").unlink()
    next(busy.claude.glob(f"memory/snapshots/*{snapshot['id']}.pack")).write_text("torn")
    assert "is damaged" in busy.error("undo", snapshot["id"], "--yes")
    assert not (busy.project / "src").exists()


def test_old_snapshots_expire(busy):
    busy.bash("rm src/.env")
    (pack,) = busy.claude.glob("memory/snapshots/*.pack")
    long_ago = (clock.now() - (snapshots.KEEP_DAYS + 1) * clock.DAY) / 1000
    os.utime(pack, (long_ago, long_ago))
    busy.bash("git reset --hard")
    assert [one["command"] for one in busy.json("undo")] == ["git reset --hard"] and not pack.exists()
