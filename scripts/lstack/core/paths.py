"""Where things are."""

import os
from functools import cache

from lstack.core.ospath import to_native

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PROGRAM = os.path.dirname(os.path.dirname(PACKAGE))
MANIFEST = os.path.join("lstack", "install.json")


def home() -> str:
    return os.path.expanduser("~")


@cache
def config_dir() -> str:
    """Claude Code's config folder. An installed copy serves the one that it lies in."""
    for folder in (PROGRAM, PROGRAM.removesuffix(os.sep + "lstack")):
        if os.path.isfile(os.path.join(folder, MANIFEST)):
            return folder
    return chosen_config_dir() or os.path.join(home(), ".claude")


def chosen_config_dir() -> str:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return os.path.abspath(os.path.expanduser(to_native(chosen))) if chosen else ""


def inside(*parts: str) -> str:
    return os.path.join(config_dir(), *parts)


def database() -> str:
    return inside("memory", "lstack.db")


def config_file() -> str:
    return inside("memory", "lstack-config.json")
