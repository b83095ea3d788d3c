"""The files that lstack ships, from a checkout, a wheel or an installed copy.

A wheel and an installed copy keep what lies outside the package in its payload/ folder.
"""

from __future__ import annotations

from pathlib import Path

from lstack.core import paths

PACKAGE = Path(paths.PACKAGE)
SIGNATURE = b"# Part of lstack"
COMMAND = "bin/lstack"

_ENTRIES = ("hooks/*.sh", "scripts/*.py", "scripts/*.sh")
_CONTENT = ("skills/**/*", "agents/*.md")
_SEEDS = ("memory/MEMORY.md", "memory/lstack-config.json")
_PAYLOAD = (*_ENTRIES, *_CONTENT, *_SEEDS, COMMAND, "CLAUDE.md", "settings.template.json")


def is_checkout() -> bool:
    return not (PACKAGE / "payload").is_dir()


def root() -> Path:
    return Path(paths.PROGRAM) if is_checkout() else PACKAGE / "payload"


def entries() -> dict[str, bytes]:
    """The hooks and scripts, which lie in folders that we share with the user."""
    return _read(root(), _ENTRIES)


def package() -> dict[str, bytes]:
    own = _read(PACKAGE, ("**/*.py", "**/*.txt", "memory/*.json"))
    own.update({f"payload/{name}": data for name, data in _read(root(), _PAYLOAD).items()})
    own[".gitignore"] = b"__pycache__/\n.interpreter\n"
    return {f"scripts/lstack/{name}": data for name, data in own.items()}


def content() -> dict[str, bytes]:
    """What the model reads, and the user may edit."""
    return {"rules/lstack.md": read("CLAUDE.md"), **_read(root(), _CONTENT)}


def seeds() -> dict[str, bytes]:
    """Written once, and the user's from then on."""
    return _read(root(), _SEEDS)


def read(name: str) -> bytes:
    return (root() / name).read_bytes()


def _read(folder: Path, patterns: tuple[str, ...]) -> dict[str, bytes]:
    found = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found if path.is_file()}
