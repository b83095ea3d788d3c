"""`lstack install`. It checks everything first, and registers the hooks last, once they can run."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field

from lstack import __version__
from lstack.core import files, lock, paths
from lstack.core.errors import LstackError
from lstack.core.ospath import to_shell
from lstack.memory.embeddings import catalog
from lstack.setup import layout, libraries, settings, shipped
from lstack.setup.changes import Changes
from lstack.setup.layout import Layout
from lstack.setup.libraries import DEFAULT, FULL, MINIMAL
from lstack.setup.manifest import Manifest, digest
from lstack.store import schema
from lstack.store.store import Store

_WITHOUT = {"default": "Search is by keyword only", "reranker": "Search results are not reranked"}


@dataclass
class Report:
    folder: str
    level: str = ""
    changed: int = 0
    backup: str = ""
    left_alone: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def check(level: str | None) -> None:
    """Raise for whatever would stop the install halfway. Nothing is written."""
    own_folders = (os.path.realpath(paths.config_dir()), os.path.realpath(paths.inside("lstack")))
    if shipped.is_checkout() and os.path.realpath(paths.PROGRAM) in own_folders:
        raise LstackError(f"this clone lies where lstack installs itself, {paths.PROGRAM}. Clone it elsewhere.")
    settings.read(settings.settings_path())
    if level != MINIMAL or Manifest.load().client_state:
        settings.read(settings.client_state_path())
    schema.check(paths.database())


def install(level: str | None, say: Callable[[str], None]) -> Report:
    """With no `level`, a full install stays full and any other becomes the default."""
    report, changes = Report(paths.config_dir()), Changes()
    os.makedirs(paths.inside("memory"), 0o700, exist_ok=True)
    with lock.exclusive(paths.inside("lstack", "install.lock")):
        manifest = Manifest.load()
        _write_seeds(changes)
        report.level = libraries.provide(level or (FULL if manifest.level == FULL else DEFAULT), say, report.warnings)
        places = Layout(manifest)
        _write_files(places, manifest, changes, report)
        python = _prepare_python(places.program, report.level, changes)
        with Store() as store:
            store.open()
            report.warnings += store.notices
        for alias in _missing_models(is_first=manifest.level in ("", MINIMAL)) if report.level != MINIMAL else ():
            say(f"Fetching the {alias} model...")
            if problem := _fetch_model(python, places.program, alias):
                report.warnings.append(f"{_WITHOUT[alias]}: {problem} Then run `lstack model install {alias}`.")
                break
        _register(places.program, manifest, changes, report)
        if report.level == MINIMAL:
            libraries.remove()
        manifest.version, manifest.level = __version__, report.level
        manifest.save()
    report.left_alone += places.left_alone
    report.changed, report.backup = len(changes.changed), changes.backup_folder
    return report


def _write_seeds(changes: Changes) -> None:
    for folder, patterns in layout.IGNORED.items():
        path = paths.inside(folder, ".gitignore")
        changes.write(path, layout.with_ignored(files.read_bytes(path) or b"", patterns))
    for name, data in shipped.seeds().items():
        if not os.path.lexists(paths.inside(name)):
            changes.write(paths.inside(name), data)


def _write_files(places: Layout, manifest: Manifest, changes: Changes, report: Report) -> None:
    if places.is_foreign(shipped.COMMAND):
        command = paths.inside(shipped.COMMAND)
        manifest.originals[command] = changes.displace(command)
        manifest.save()
        report.warnings.append(f"Another {shipped.COMMAND} was moved to the backup. Uninstalling puts it back.")
    for name, data in places.files.items():
        path = paths.inside(name)
        is_plain = manifest.is_as_written(name, files.read_bytes(path) or b"")
        if changes.write(path, data, 0o755 if data.startswith(b"#!") else 0o644, back_up=not is_plain):
            report.warnings.append(f"{name} had been changed. Ours is back, and the changed one is in the backup.")
    for name in manifest.digests.keys() - places.files.keys() - set(places.kept):
        path = paths.inside(name)
        if not os.path.islink(path):
            changes.remove(path, back_up=not manifest.is_as_written(name, files.read_bytes(path) or b""))
    kept = {name: manifest.digests[name] for name in places.kept if name in manifest.digests}
    manifest.digests = dict(sorted({**kept, **{name: digest(data) for name, data in places.files.items()}}.items()))
    manifest.save()


def _prepare_python(program: str, level: str, changes: Changes) -> str:
    """Hooks run on the private environment's own interpreter, so that they can import from it."""
    python = (level != MINIMAL and libraries.environment_python()) or libraries.own_python()
    package = os.path.join(program, "scripts", "lstack")
    changes.write(os.path.join(package, ".interpreter"), os.fsencode(to_shell(python)) + b"\n", back_up=False)
    # Without -f, a file that changed within the second of its last compiling would stay stale.
    force = ["-f"] if changes.changed else []
    command = [python, "-I", "-S", "-m", "compileall", "-q", *force, "-x", r"lstack.payload.", package]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True)
    return python


def _missing_models(*, is_first: bool) -> list[str]:
    """A reranker that the user removed stays away."""
    model = catalog.installed().get(catalog.FAST)
    wants_reranker = is_first and catalog.RERANKER not in catalog.installed()
    return [*([] if model and not model.damage() else ["default"]), *(["reranker"] if wants_reranker else [])]


def _fetch_model(python: str, program: str, alias: str) -> str:
    """In a process of its own, on the Python that the libraries were installed for. Returns what went wrong."""
    command = [python, "-I", "-S", "-X", "utf8", os.path.join(program, "scripts", "db.py"), "model", "install", alias]
    env = {**os.environ, "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", env=env, check=False
    )
    return done.stderr.rpartition("lstack: ")[2].strip() if done.returncode else ""


def _register(program: str, manifest: Manifest, changes: Changes, report: Report) -> None:
    def update(path: str, old: settings.Document, new: settings.Document) -> None:
        if new != old:
            backup = changes.write(path, settings.encode(new, like=files.read_bytes(path)))
            manifest.originals.setdefault(path, backup)
            manifest.save()

    theirs = settings.read(settings.settings_path())
    update(settings.settings_path(), theirs, settings.with_hooks(theirs, program))
    report.left_alone += _describe(theirs)
    if theirs.get("disableAllHooks"):
        report.warnings.append("settings.json has disableAllHooks, so nothing of lstack runs until you remove it.")

    path = manifest.client_state or settings.client_state_path()
    if report.level != MINIMAL:
        manifest.client_state, state = path, settings.read(path)
        update(path, state, settings.with_server(state, program))
        if settings.has_foreign_server(state):
            report.warnings.append(
                "You have an MCP server named lstack, so ours is not registered. "
                "To use ours, run `claude mcp remove -s user lstack` and install again."
            )
        if others := sorted(state.get("mcpServers", {}).keys() - {settings.SERVER}):
            report.left_alone.append(f"your MCP servers: {', '.join(others)}")
    elif manifest.client_state:
        state = settings.read(path)
        update(path, state, settings.without_server(state, files.parse_object(manifest.original(path), path)))


def _describe(document: settings.Document) -> list[str]:
    names = list(settings.without_hooks(document, {}))
    found = [f"your own settings: {', '.join(names)}"] if names else []
    return [*found, "your CLAUDE.md"] if os.path.exists(paths.inside("CLAUDE.md")) else found
