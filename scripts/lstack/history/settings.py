"""Background work serves every project, each by its own config."""

from __future__ import annotations

from lstack.core import config, paths
from lstack.store import projects
from lstack.store.connection import Connection


class Settings:
    def __init__(self, db: Connection) -> None:
        self._file = config.ConfigFile(paths.config_file())
        self._roots = projects.roots(db)
        self.everywhere = self._file.everywhere()

    def of(self, project: str) -> config.Config:
        return (
            self._file.for_project(project, *self._roots.get(project, ())) if self._file.projects else self.everywhere
        )
