"""The private Python environment that holds the libraries of the default and full levels."""

from __future__ import annotations

import os
import sys

from lstack.core import paths
from lstack.core.ospath import WINDOWS


def folder() -> str:
    return paths.inside("lstack", "env")


def python() -> str:
    return os.path.join(folder(), *(("Scripts", "python.exe") if WINDOWS else ("bin", "python")))


def is_running_inside() -> bool:
    return os.path.realpath(sys.prefix) == os.path.realpath(folder())


def has(library: str) -> str | None:
    """A library's folder, if it is installed. Asking makes it importable: hooks and the CLI start without them all."""
    version = f"python{sys.version_info[0]}.{sys.version_info[1]}"
    libraries = os.path.join(folder(), *(("Lib",) if WINDOWS else ("lib", version)), "site-packages")
    if not os.path.isdir(os.path.join(libraries, library)):
        return None
    if libraries not in sys.path:
        # Ahead of scripts/, where the user's own files may lie, and behind the standard library.
        scripts = os.path.dirname(paths.PACKAGE)
        sys.path.insert(sys.path.index(scripts) if scripts in sys.path else len(sys.path), libraries)
    return os.path.join(libraries, library)
