"""Where each shipped file goes, given what the user has there already."""

from __future__ import annotations

import os

from lstack.core import files, paths
from lstack.setup import shipped
from lstack.setup.manifest import Manifest

IGNORED = {
    "memory": ("lstack.db*", "lstack-classic-*", "spool/", "snapshots/", "off/"),
    "logs": ("*.log", "*.log.1", "*.tmp"),
    "lstack": ("*",),
}


class Layout:
    """`files` maps names under the config folder to content. `left_alone` says what we did not touch."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self.left_alone: list[str] = []
        taken = self._taken_names()
        prefix = "lstack/" if taken else ""
        self.left_alone += [f"{name} is not ours, so our hooks and scripts are in lstack/" for name in taken[:1]]
        self.left_alone += [f"{name} is not ours" for name in taken[1:]]
        self.program = os.path.normpath(paths.inside(prefix))
        self.files = {prefix + name: data for name, data in {**shipped.package(), **shipped.entries()}.items()}
        self.files[shipped.COMMAND] = shipped.read(shipped.COMMAND)
        self.kept: list[str] = []  # ours, with the user's edits
        self._add_content()

    def is_foreign(self, name: str) -> bool:
        """For a hook, a script or the command. The signature serves where the manifest was not copied."""
        path = paths.inside(name)
        if not os.path.lexists(path) or (
            name in self._manifest.digests and os.path.isfile(path) and not os.path.islink(path)
        ):
            return False
        return os.path.isdir(path) or shipped.SIGNATURE not in (files.read_bytes(path) or b"")[:200]

    def _taken_names(self) -> list[str]:
        taken = [name for name in shipped.entries() if self.is_foreign(name)]
        package = paths.inside("scripts", "lstack")
        is_ours = "scripts/lstack/__init__.py" in self._manifest.digests or os.path.isdir(f"{package}/payload")
        return taken if is_ours or not os.path.lexists(package) else [*taken, "scripts/lstack"]

    def _add_content(self) -> None:
        """A skill is its whole folder: one that the user has gets none of our files."""
        units: dict[str, dict[str, bytes]] = {}
        for name, data in shipped.content().items():
            units.setdefault("/".join(name.split("/")[:2]), {})[name] = data
        for unit, members in units.items():
            present = {name: files.read_bytes(paths.inside(name)) for name in members}
            is_recorded = any(name in self._manifest.digests for name in members)
            if os.path.lexists(paths.inside(unit)) and not is_recorded and present != members:
                self.left_alone.append(f"{unit} is yours, so ours of that name is not installed")
                continue
            for name, data in members.items():
                old = present[name]
                if old is None or old == data or self._manifest.is_as_written(name, old):
                    self.files[name] = data
                else:
                    self.kept.append(name)
                    self.left_alone.append(f"{name} has your edits; delete it to get ours again")


def with_ignored(old: bytes, patterns: tuple[str, ...]) -> bytes:
    missing = [pattern.encode() for pattern in patterns if pattern.encode() not in old.splitlines()]
    if not missing:
        return old
    return old + (b"\n" if old and not old.endswith(b"\n") else b"") + b"\n".join(missing) + b"\n"
