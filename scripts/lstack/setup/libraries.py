"""Building the private environment of the default and full levels."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from lstack.core import environment, files
from lstack.core.errors import LstackError
from lstack.core.text import clip

MINIMAL, DEFAULT, FULL = "minimal", "default", "full"

_NEWER_PYTHONS = (["python3"], *([f"python3.{minor}"] for minor in range(15, 10, -1)), ["py", "-3"])
_PROBE = "import sqlite3, sys; assert sys.version_info >= (3, 11); print(sys._base_executable)"


def own_python() -> str:
    """Past any shim or virtual environment, which is slow or may be deleted."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))


def environment_python() -> str | None:
    """The interpreter that the private environment was built on, if it still runs."""
    return _base_of([environment.python()])


def provide(level: str, say: Callable[[str], None], warnings: list[str]) -> str:
    """Returns the level reached: the one below, with a warning, when a download fails."""
    if level == MINIMAL:
        return MINIMAL
    try:
        _create()
        _install(DEFAULT, say)
    except LstackError as error:
        if not _stamp(DEFAULT).exists():
            remove()
            warnings.append(f"The MCP server and semantic search are off: {error} To add them, run `lstack install`.")
            return MINIMAL
        warnings.append(f"The libraries were not updated: {error} To try again, run `lstack install`.")
    try:
        _install("optional", say)
    except LstackError as error:
        warnings.append(f"sqlite-vec is missing, so a very large memory is searched more slowly: {error}")
    try:
        if level == FULL:
            _install(FULL, say)
    except LstackError as error:
        warnings.append(f"Other models and LLM extraction are off: {error} To add them, run `lstack install --full`.")
        return DEFAULT
    return level


def remove() -> None:
    if os.path.islink(environment.folder()):
        os.remove(environment.folder())
    shutil.rmtree(environment.folder(), ignore_errors=True)


def _create() -> None:
    if environment_python() and _stamp(DEFAULT).exists():
        return
    python = next(filter(None, map(_base_of, ([own_python()], *_NEWER_PYTHONS))), None)
    remove()
    if not python:
        raise LstackError("they need Python 3.11 or later, and none was found.")
    _run([python, "-I", "-m", "venv", environment.folder()], "venv failed (on Debian, install python3-venv)")


def _install(name: str, say: Callable[[str], None]) -> None:
    requirements = Path(__file__).with_name(f"requirements-{name}.txt")
    if files.read_bytes(str(_stamp(name))) != requirements.read_bytes():
        say(f"Installing the {name} libraries...")
        pip = [environment.python(), "-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"]
        _run([*pip, "--quiet", "--retries", "2", "--prefer-binary", "-r", str(requirements)], "pip failed")
        _stamp(name).write_bytes(requirements.read_bytes())


def _stamp(name: str) -> Path:
    return Path(environment.folder(), f"lstack-{name}.txt")


def _base_of(launcher: list[str]) -> str | None:
    try:
        return os.path.realpath(_run([*launcher, "-I", "-X", "utf8", "-c", _PROBE], "no such Python"))
    except LstackError:
        return None


def _run(command: list[str], failure: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace", check=False
        )
    except OSError as error:
        raise LstackError(f"{failure}: {error.strerror}.") from error
    if done.returncode:
        last_line = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
        raise LstackError(f"{failure}: {clip(last_line, 200).rstrip('.')}.")
    return done.stdout.strip()
