"""lstack/install.json: what the installer put where, so that it can tell its files from the user's."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields

from lstack.core import files, paths


@dataclass
class Manifest:
    version: str = ""
    level: str = ""
    client_state: str = ""  # the .claude.json that we registered in
    digests: dict[str, str] = field(default_factory=dict)  # of each file as we wrote it
    # For a file that we changed but do not own: its backup, or "" when it did not exist.
    originals: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls) -> Manifest:
        saved = files.read_object(path())
        return cls(**{one.name: saved[one.name] for one in fields(cls) if one.name in saved})

    def save(self) -> None:
        data = json.dumps(asdict(self), indent=2).encode()
        if data != files.read_bytes(path()):
            files.replace(path(), data)

    def original(self, file: str) -> bytes | None:
        backup = self.originals.get(file)
        return files.read_bytes(backup) if backup else None

    def is_as_written(self, name: str, data: bytes) -> bool:
        return self.digests.get(name) == digest(data)


def path() -> str:
    return paths.inside(paths.MANIFEST)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
