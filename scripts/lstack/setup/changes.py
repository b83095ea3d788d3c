"""Changing files in the user's set-up: only when they differ, and only after a backup."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from lstack.core import clock, files, paths


class Changes:
    def __init__(self) -> None:
        self.changed: list[str] = []
        self.backup_folder = ""

    def write(self, path: str, data: bytes, mode: int | None = None, *, back_up: bool = True) -> str:
        """Returns the backup's path, if one was made. With no `mode`, the file keeps its own."""
        old = files.read_bytes(path)
        old_mode = 0o600 if old is None else stat.S_IMODE(os.stat(path).st_mode)
        if old == data and (mode is None or old_mode & 0o100 >= mode & 0o100 or os.name == "nt"):
            return ""
        backup = self._back_up(path, old) if back_up else ""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        files.replace(path, data, mode or old_mode)
        self.changed.append(path)
        return backup

    def displace(self, path: str) -> str:
        """Move a file or a symlink of the user's, as it is, into the backup."""
        backup = self._backup_path(path)
        os.makedirs(os.path.dirname(backup), 0o700, exist_ok=True)
        os.replace(path, backup)
        return backup

    def remove(self, path: str, *, back_up: bool = False) -> None:
        """Folders that this leaves empty go too."""
        if back_up:
            self._back_up(path, files.read_bytes(path))
        if files.remove(path):
            self.changed.append(path)
        for folder in Path(path).parents:
            if Path(paths.config_dir()) not in folder.parents or folder.is_symlink() or files.names_in(str(folder)):
                break
            if folder.is_dir():
                folder.rmdir()

    def _back_up(self, path: str, data: bytes | None) -> str:
        if data is None:
            return ""
        backup = self._backup_path(path)
        files.replace(backup, data)
        return backup

    def _backup_path(self, path: str) -> str:
        if not self.backup_folder:
            self.backup_folder = paths.inside("lstack", "backups", f"{clock.file_stamp()}-{os.getpid()}")
        inside = Path(paths.config_dir()) in Path(path).parents
        return os.path.join(
            self.backup_folder, os.path.relpath(path, paths.config_dir()) if inside else Path(path).name
        )
