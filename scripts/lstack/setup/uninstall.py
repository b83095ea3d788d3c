"""`lstack uninstall`: take out what is ours, give back what was the user's, and keep the memory."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from lstack.core import files, paths
from lstack.core.errors import LstackError
from lstack.memory.embeddings import catalog
from lstack.setup import libraries, manifest, settings, shipped
from lstack.setup.changes import Changes
from lstack.setup.install import Report
from lstack.setup.manifest import Manifest
from lstack.setup.settings import Document


def check() -> None:
    if not os.path.exists(manifest.path()):
        raise LstackError(
            f"no install is recorded in {paths.config_dir()}. If this is a copy of another machine's folder, "
            "run `lstack install --minimal` first. If the install is elsewhere, set CLAUDE_CONFIG_DIR."
        )
    for path in filter(None, (settings.settings_path(), Manifest.load().client_state)):
        settings.read(path)


def uninstall() -> Report:
    installed, changes = Manifest.load(), Changes()
    report = Report(paths.config_dir(), installed.level)
    _unregister(settings.settings_path(), settings.without_hooks, installed, changes)
    if installed.client_state:
        _unregister(installed.client_state, settings.without_server, installed, changes)
    libraries.remove()
    changes.remove(catalog.path())
    report.left_alone = _remove_files(installed, changes)
    command = paths.inside(shipped.COMMAND)
    if os.path.lexists(displaced := installed.originals.get(command, "")) and not os.path.lexists(command):
        os.makedirs(os.path.dirname(command), exist_ok=True)
        os.replace(displaced, command)
    changes.remove(paths.inside("lstack", "install.lock"))
    changes.remove(manifest.path())
    report.changed, report.backup = len(changes.changed), changes.backup_folder
    return report


def _unregister(
    path: str, without_ours: Callable[[Document, Document], Document], installed: Manifest, changes: Changes
) -> None:
    original_bytes = installed.original(path)
    now, original = settings.read(path), files.parse_object(original_bytes, path)
    theirs = without_ours(now, original)
    if theirs == now:
        return
    if original_bytes is not None and theirs == original:
        changes.write(path, original_bytes)
    elif not theirs and installed.originals.get(path) == "" and not os.path.islink(path):
        changes.remove(path)
    else:
        changes.write(path, settings.encode(theirs, like=files.read_bytes(path)))


def _remove_files(installed: Manifest, changes: Changes) -> list[str]:
    left_alone = []
    for name in installed.digests:
        path = Path(paths.inside(name))
        if name.endswith("scripts/lstack/__init__.py"):
            files.remove(str(path.with_name(".interpreter")))
            for cache in list(path.parent.rglob("__pycache__")):
                shutil.rmtree(cache, ignore_errors=True)
    for name in installed.digests:
        data = files.read_bytes(paths.inside(name))
        is_edited = data is not None and not installed.is_as_written(name, data)
        if is_edited and "scripts/lstack/" not in name and shipped.SIGNATURE not in (data or b""):
            left_alone.append(f"{name} has your edits")
        else:
            changes.remove(paths.inside(name), back_up=is_edited)
    return left_alone
