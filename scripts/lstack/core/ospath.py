"""The two spellings of a Windows path: `C:\\x` for Python and `/c/x` for Git Bash."""

import os

WINDOWS = os.name == "nt"


def has_drive(path: str) -> bool:
    return path[:1].isalpha() and path[1:2] == ":" and path[2:3] in ("", "/", "\\")


def to_native(path: str, windows: bool = WINDOWS) -> str:
    """A path that this Python can open."""
    if not windows:
        return path
    path = path.replace("\\", "/")
    if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        path = f"{path[1]}:/{path[3:]}"
    return path[0].upper() + path[1:] if has_drive(path) else path


def to_shell(path: str) -> str:
    """A path that bash can run or put on PATH, where a drive's colon would split it."""
    if not has_drive(path):
        return path
    return f"/{path[0].lower()}{path[2:]}".replace("\\", "/")


def shell_quote(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"
