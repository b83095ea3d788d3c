import json
import os
import shutil
import stat
import sys
import zipfile

import pytest

from lstack.core import ospath
from lstack.setup import settings
from support.user import REPO, User, marker

THEIR_SETTINGS = """{
    "permissions": {"allow": ["Bash(ls:*)"]},
    "statusLine": {"type": "command", "command": "my-status é"},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "notify-me"}]}],
        "Notification": [], "SessionStart": []
    }
}"""


def remembers(user):
    user.reply(marker("wal-mode", "The store uses WAL."))
    return user.start("next").keys == ["wal-mode"]


def settings_of(user):
    return json.loads((user.claude / "settings.json").read_text(encoding="utf-8"))


@pytest.fixture
def clone(newcomer):
    """The working tree as a repo of its own, which a test may change."""
    folder = newcomer.root / "clone"
    shutil.copytree(REPO, folder, ignore=shutil.ignore_patterns(".git", ".tools", ".*_cache", "__pycache__", "tests"))
    newcomer.git("init", "-q", cwd=folder)
    newcomer.commit(folder)
    return folder


def only_these_launchers(user, **scripts):
    """A PATH with the shell tools that we need and no Python but the stand-ins."""
    folder = user.root / "bare"
    folder.mkdir()
    for name in ("bash", "git", "dirname", "readlink"):
        (folder / name).symlink_to(shutil.which(name))
    for name, body in scripts.items():
        user.write(folder / name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    user.env["PATH"] = str(folder)


@pytest.mark.parametrize("name", ["Zoë O'Neil", 'a "b" $(c) `d` \\e'])
def test_an_awkward_home(tmp_path, name):
    user = User(tmp_path, name)
    user.install("--minimal")
    assert remembers(user)
    env_file = user.root / "env"
    for _ in range(2):
        user.start(env={"CLAUDE_ENV_FILE": env_file})
    assert len(env_file.read_text().splitlines()) == 1
    assert "wal-mode" in user.run("bash", "-c", '. "$0"; lstack learn list', env_file).stdout


def test_what_the_user_has_survives_install_reinstall_and_uninstall(newcomer, clone):
    for name in ("skills/debug/SKILL.md", "skills/debug/more.md", "skills/ship/SKILL.md", "agents/tester.md"):
        newcomer.write(clone / name, "ours")
    names = ("CLAUDE.md", "skills/debug/SKILL.md", "agents/tester.md", "hooks/mine.sh", "scripts/json.py")
    theirs = [newcomer.write(name, "theirs") for name in (*names, "memory/MEMORY.md")]
    newcomer.write("settings.json", THEIR_SETTINGS)

    said = newcomer.install("--minimal", checkout=clone).stdout
    assert all(word in said for word in ("skills/debug is yours", "agents/tester.md is yours", "statusLine", "PATH"))
    assert (newcomer.claude / "skills/ship/SKILL.md").read_text() == "ours"
    assert not (newcomer.claude / "skills/debug/more.md").exists()
    (backup,) = newcomer.claude.glob("lstack/backups/2*/settings.json")
    assert backup.read_text() == THEIR_SETTINGS
    assert settings_of(newcomer)["hooks"]["Stop"][0]["hooks"][0]["command"] == "notify-me"
    assert remembers(newcomer)

    newcomer.install("--minimal", checkout=clone)
    newcomer.cli("uninstall", "--yes")
    assert (newcomer.claude / "settings.json").read_text() == THEIR_SETTINGS
    assert {path.read_text() for path in theirs} == {"theirs"}
    left = {path for path in newcomer.files(newcomer.claude) if not {"memory", "logs", "backups"} & set(path.parts)}
    assert left == {*theirs[:-1], newcomer.claude / "settings.json", newcomer.claude / "lstack/.gitignore"}
    newcomer.install("--minimal")
    assert newcomer.keys() == ["wal-mode"]


def test_a_second_install_changes_nothing(user):
    before = user.files()
    assert "Nothing needed to change" in user.install("--minimal").stdout
    assert "Nothing needed to change" in user.cli("install", "--minimal").stdout
    assert user.files() == before


def test_uninstall_keeps_later_changes(user):
    changed = settings_of(user)
    theirs = {"type": "command", "command": "later"}
    changed["hooks"]["Stop"][0]["hooks"].append(theirs)
    user.write("settings.json", {**changed, "model": "opus"})
    user.write("rules/lstack.md", "edited")
    assert "rules/lstack.md has your edits" in user.install("--minimal").stdout
    user.cli("uninstall")
    assert settings_of(user) == {"hooks": {"Stop": [{"hooks": [theirs]}]}, "model": "opus"}
    assert (user.claude / "rules/lstack.md").read_text() == "edited"


def test_uninstall_removes_a_settings_file_that_was_only_ours(user):
    user.cli("uninstall")
    assert sorted(path.name for path in user.claude.iterdir()) == ["logs", "lstack", "memory"]


def test_a_hook_or_command_of_the_same_name_is_not_lost(newcomer):
    hook, command = newcomer.write("hooks/stop.sh", "their hook"), newcomer.write("bin/lstack", "their command")
    assert "hooks/stop.sh is not ours" in newcomer.install("--minimal").stdout
    assert hook.read_text() == "their hook"
    assert remembers(newcomer) and newcomer.keys() == ["wal-mode"]
    newcomer.cli("uninstall")
    assert (hook.read_text(), command.read_text()) == ("their hook", "their command")


def test_reinstalling_repairs_our_files_and_drops_those_no_longer_shipped(newcomer, clone):
    newcomer.write(clone / "hooks/old.sh", "# Part of lstack")
    newcomer.install("--minimal", checkout=clone)
    newcomer.write("hooks/stop.sh", "exit 0")
    assert "hooks/stop.sh had been changed" in newcomer.install("--minimal").stdout
    assert remembers(newcomer)
    assert not (newcomer.claude / "hooks/old.sh").exists()


def test_reinstalling_does_not_write_through_a_symlink_of_the_users(user):
    theirs, hook = user.write(user.home / "mine.sh", "echo mine"), user.claude / "hooks/stop.sh"
    hook.unlink()
    hook.symlink_to(theirs)
    user.install("--minimal")
    assert hook.read_text() == "echo mine" and remembers(user)


@pytest.mark.parametrize(
    "content, complaint",
    [
        ('{\n  "model": "opus",,\n}', "line 2, column 19"),
        ("[]", "expected a JSON object"),
        ('{"hooks": {"Stop": "x"}}', '"hooks.Stop" must be a list'),
    ],
)
def test_bad_settings_are_refused_untouched(newcomer, content, complaint):
    newcomer.write("settings.json", content)
    before = newcomer.files()
    done = newcomer.install("--minimal", check=False)
    assert done.returncode == 1 and complaint in done.stderr
    assert newcomer.files() == before


def test_settings_keep_their_symlink_mode_and_style(newcomer):
    real = newcomer.home / "dotfiles.json"
    real.write_bytes(b'\xef\xbb\xbf{\r\n\t"model": "opus"\r\n}')
    real.chmod(0o640)
    newcomer.claude.mkdir()
    (newcomer.claude / "settings.json").symlink_to(real)
    newcomer.install("--minimal")
    assert real.read_bytes().startswith(b'{\r\n\t"model": "opus",\r\n\t"hooks"')
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_claude_config_dir_is_honoured_and_remembered(newcomer):
    newcomer.claude = newcomer.home / "else where"
    newcomer.install("--minimal", CLAUDE_CONFIG_DIR=newcomer.claude)
    assert remembers(newcomer)
    assert not (newcomer.home / ".claude").exists()


def test_a_config_folder_kept_in_git_commits_nothing_private_and_installs_elsewhere(newcomer, tmp_path):
    newcomer.write("settings.json", "{}")
    newcomer.write("logs/.gitignore", "theirs")
    newcomer.install("--minimal")
    assert remembers(newcomer)
    with newcomer.store_locked():
        newcomer.prompt("spooled")
        newcomer.git("init", "-q", cwd=newcomer.claude)
        newcomer.commit(newcomer.claude)
    tracked = newcomer.git("ls-files", cwd=newcomer.claude).split()
    assert [name for name in tracked if name.startswith(("memory/", "logs/", "lstack/"))] == [
        "logs/.gitignore",
        "memory/.gitignore",
        "memory/MEMORY.md",
        "memory/lstack-config.json",
    ]
    assert not [name for name in tracked if name.endswith((".pyc", ".interpreter"))]
    laptop = User(tmp_path / "laptop")
    laptop.git("clone", "-q", newcomer.claude, laptop.claude)
    assert "not ours" not in laptop.install("--minimal").stdout
    assert remembers(laptop)


def test_piped_from_curl(newcomer, clone):
    script = (clone / "install.sh").read_text()
    piped = ("bash", "-s", "--", "--minimal")
    assert "set LSTACK_REPO" in newcomer.run(*piped, stdin=script, check=False).stderr
    assert "cloning failed" in newcomer.run(*piped, stdin=script, check=False, LSTACK_REPO="/none").stderr
    scratch = newcomer.root / "scratch"
    scratch.mkdir()
    newcomer.run(*piped, stdin=script, LSTACK_REPO=clone.as_uri(), TMPDIR=scratch)
    assert not list(scratch.iterdir())
    assert remembers(newcomer)


@pytest.mark.packaging
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_pip_package_installs_the_same_files_and_can_then_be_deleted(newcomer, clone, tmp_path, source):
    newcomer.write(clone / "memory/lstack.db", "private")
    venv = newcomer.root / "venv"
    newcomer.run("python3", "-m", "venv", venv)
    package = f"git+{clone.as_uri()}"
    if source == "wheel":
        newcomer.run(venv / "bin/pip", "wheel", "-q", "--no-deps", "-w", newcomer.root, clone)
        (package,) = newcomer.root.glob("*.whl")
        assert not [name for name in zipfile.ZipFile(package).namelist() if name.endswith(".db")]
    newcomer.run(venv / "bin/pip", "install", "-q", package)
    newcomer.run(venv / "bin/lstack", "install", "--yes", "--minimal")
    reference = User(tmp_path / "reference")
    reference.install("--minimal", checkout=clone)
    shutil.rmtree(venv)
    shutil.rmtree(clone)
    ours, theirs = (json.loads((one.claude / "lstack/install.json").read_text()) for one in (newcomer, reference))
    assert ours["digests"] == theirs["digests"]
    assert remembers(newcomer)


@pytest.mark.parametrize("launcher", ["python", "py"])
def test_other_launchers_behind_a_stub_that_only_advertises_python(newcomer, launcher):
    check = '[ "$1" = -3 ] || exit 9; shift; ' if launcher == "py" else ""
    real = f'{check}exec {os.path.realpath(sys.executable)} "$@"'
    only_these_launchers(newcomer, python3="echo Python was not found; exit 49", **{launcher: real})
    newcomer.install("--minimal")
    assert remembers(newcomer)


def test_without_a_usable_python_nothing_is_written(newcomer):
    only_these_launchers(newcomer, python3="exit 1")
    done = newcomer.install(check=False)
    assert done.returncode == 1 and "Install Python 3.9 or later" in done.stderr
    assert not newcomer.claude.exists()


def test_when_the_python_is_gone_another_serves_or_the_user_is_told(user):
    user.write("scripts/lstack/.interpreter", "/gone/python\n")
    assert remembers(user)
    only_these_launchers(user)
    assert "no usable Python" in user.start().notice
    assert user.prompt("hello").context == ""


def test_a_missing_script_blocks_nothing(user):
    (user.claude / "scripts/db.py").unlink()
    assert "db.py is missing" in user.start().notice


def test_git_bash_hands_python_a_windows_path(newcomer):
    script = f'. {REPO}/scripts/launch.sh; scripts="/c/Users/O\'Neil"; python=(echo); run_python hook Stop'
    assert newcomer.run("bash", "-c", script, OSTYPE="msys").stdout.endswith(" c:/Users/O'Neil/db.py hook Stop\n")


def test_windows_paths():
    assert ospath.to_native("/c/Users/Zoë", windows=True) == ospath.to_native("c:\\Users\\Zoë", windows=True)
    assert ospath.to_native("/d", windows=True) == "D:/"
    assert ospath.to_native("/c/x", windows=False) == "/c/x"
    assert settings.hook_command("C:\\Users\\A B\\hooks/stop.sh") == "bash '/c/Users/A B/hooks/stop.sh' --lstack"


def test_the_command_finds_itself_through_symlinks(user):
    (user.home / "one").symlink_to(".claude/bin/lstack")
    (user.root / "two").symlink_to(user.home / "one")
    assert user.run(user.root / "two", "--version").stdout.startswith("lstack 0.")


def test_a_failed_download_ends_at_the_minimal_level(newcomer):
    said = newcomer.install(PIP_NO_INDEX="1", PIP_FIND_LINKS="", PIP_CONFIG_FILE=os.devnull).stdout
    assert "(minimal level)" in said and "run `lstack install`" in said
    assert not (newcomer.home / ".claude.json").exists() and not (newcomer.claude / "lstack/env").exists()
    assert remembers(newcomer)


def test_a_failed_full_download_ends_at_the_default_level(newcomer, environment):
    newcomer.env.update(PIP_NO_INDEX="1", PIP_FIND_LINKS="", PIP_CONFIG_FILE=os.devnull)
    said = newcomer.install_with(environment, "--full").stdout
    assert "(default level)" in said and "run `lstack install --full`" in said


def test_the_server_is_merged_in_and_taken_out(newcomer, environment):
    theirs = {"numStartups": 3, "mcpServers": {"other": {"command": "other"}}}
    state = newcomer.write(newcomer.home / ".claude.json", theirs)
    assert "your MCP servers: other" in newcomer.install_with(environment).stdout
    assert list(json.loads(state.read_text())["mcpServers"]) == ["other", "lstack"]
    assert "Nothing needed to change" in newcomer.install().stdout
    newcomer.install("--minimal")
    assert json.loads(state.read_text()) == theirs


def test_a_server_of_the_same_name_stays(newcomer, environment):
    theirs = {"mcpServers": {"lstack": {"command": "theirs"}}}
    state = newcomer.write(newcomer.home / ".claude.json", theirs)
    assert "ours is not registered" in newcomer.install_with(environment).stdout
    newcomer.cli("uninstall")
    assert json.loads(state.read_text()) == theirs
