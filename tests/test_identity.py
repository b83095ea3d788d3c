import shutil

import pytest

from lstack.core.project import canonical_remote
from support.user import marker


def test_subfolders_worktrees_clones_and_a_rename_share_one_memory(user):
    user.commit()
    user.add("k", "A fact.")
    user.git("worktree", "add", "-q", user.home / "tree")
    user.git("clone", "-q", user.project, user.home / "clone")
    user.git("clone", "-q", "--depth", 1, user.project.as_uri(), user.home / "shallow")
    user.git("checkout", "-q", "--orphan", "pages", cwd=user.home / "clone")
    user.commit(user.home / "clone")
    for folder in ("project/src", "tree", "clone", "shallow"):
        assert user.start(folder, cwd=user.home / folder).keys == ["k"], folder
    assert user.keys(cwd=user.project.rename(user.home / "renamed")) == ["k"]


@pytest.mark.parametrize("commit", [True, False])
def test_namesakes_do_not(user, commit):
    one, other = user.new_project("a/app", commit), user.new_project("b/app", commit)
    user.add("k", "A fact.", cwd=one)
    assert user.keys(cwd=other) == []


def test_a_new_repo_at_an_old_path_starts_empty(user):
    user.add("k", "A fact.")
    shutil.rmtree(user.project)
    assert user.keys(cwd=user.new_project("project")) == []


def test_memory_follows_a_folder_through_init_rename_commit_and_amend(user):
    folder = user.home / "idea"
    (folder / "sub").mkdir(parents=True)
    user.reply(marker("k", "A fact."), cwd=folder / "sub", env={"CLAUDE_PROJECT_DIR": folder})
    assert user.keys(cwd=folder / "sub") == ["k"]
    user.git("init", "-q", cwd=folder)
    assert user.keys(cwd=folder) == ["k"]
    folder = folder.rename(user.home / "product")
    user.commit(folder)
    assert user.keys(cwd=folder) == ["k"]
    user.git("commit", "-q", "--amend", "--allow-empty", "-m", "Better words", cwd=folder)
    user.git("remote", "add", "origin", "git@example.com:me/product.git", cwd=folder)
    assert user.keys(cwd=folder) == ["k"]
    user.git("clone", "-q", folder, user.home / "second")
    assert user.keys(cwd=user.home / "second") == ["k"]


def test_a_shallow_clone_keeps_its_memory_when_it_is_deepened(user):
    user.commit()
    shallow = user.home / "shallow"
    user.git("clone", "-q", "--depth", 1, user.project.as_uri(), shallow)
    user.add("k", "A fact.", cwd=shallow)
    user.git("fetch", "-q", "--unshallow", cwd=shallow)
    assert user.keys(cwd=shallow) == user.keys() == ["k"]


def test_a_dotfiles_repo_at_home_does_not_join_the_folders_below_it(user):
    user.git("init", "-q", cwd=user.home)
    user.git("commit", "-q", "--allow-empty", "-m", "Dotfiles", cwd=user.home)
    for name in "ab":
        (user.home / name).mkdir()
    user.add("k", "A fact.", cwd=user.home / "a")
    assert user.keys(cwd=user.home / "b") == []


def test_every_spelling_of_a_remote_is_one():
    urls = ("git@Example.com:me/app.git", "https://u:p@example.com/me/app/", "ssh://git@example.com:22/me/app.git")
    assert set(map(canonical_remote, urls)) == {"example.com/me/app"}


def test_the_models_cd_does_not_move_a_note_out_of_the_launch_folders_project(user):
    api = user.new_project("workspace/api")
    launched = {"CLAUDE_PROJECT_DIR": api.parent}
    user.prompt("hello", cwd=api.parent, env=launched)
    user.reply(marker("by-marker", "A fact."), cwd=api, env=launched)
    user.add("by-bash", "A fact.", cwd=api, session="s1")
    assert sorted(user.start("s2", cwd=api.parent, env=launched).keys) == ["by-bash", "by-marker"]
    user.reply(marker("from-outside", "A fact."), cwd=user.root, env={"CLAUDE_PROJECT_DIR": user.project})
    assert user.keys() == ["from-outside"]


def test_repos_that_began_as_one_can_be_parted(user):
    user.add("k", "A fact.")
    other = user.home / "client"
    user.git("clone", "-q", user.project, other)
    assert user.keys(cwd=other) == ["k"]
    user.git("config", "lstack.project", "client", cwd=other)
    assert (user.keys(cwd=other), user.keys()) == ([], ["k"])
