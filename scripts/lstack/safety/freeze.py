"""A boundary for edits. Each entry is a path, and that same place in every worktree of its repo."""

from __future__ import annotations

from lstack.core import git, paths
from lstack.core.ospath import has_drive, to_native, to_shell
from lstack.safety import places


def entry(path: str, cwd: str = "/") -> dict[str, str]:
    """Symlinks are resolved before `..`, as the system resolves them."""
    real = places.real(path if path.startswith("/") or has_drive(path) else f"{to_shell(cwd)}/{path}")
    repo = git.find(to_native(real))
    if not repo:
        return {"path": real, "repo": "", "within": ""}
    return {"path": real, "repo": repo.common_dir, "within": real[len(to_shell(repo.root)) :] or "/"}


def allows(boundary: list[dict[str, str]], path: str, cwd: str = "/") -> bool:
    target = entry(path, cwd)
    return any(
        places.is_within(target["path"], one["path"])
        or (one["repo"] and one["repo"] == target["repo"] and places.is_within(target["within"], one["within"]))
        for one in boundary
    )


def is_the_clients_own(path: str) -> bool:
    """Plan mode and auto memory write their notes with the edit tools."""
    folder = places.real(paths.config_dir())
    names = entry(path)["path"].removeprefix(folder + "/").split("/")
    return names[0] == "plans" or (names[0] == "projects" and names[2:3] == ["memory"])


def describe(boundary: list[dict[str, str]]) -> str:
    return ", ".join(one["path"] for one in boundary)
