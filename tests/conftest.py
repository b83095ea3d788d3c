import os
import tempfile

import pytest
from hypothesis import settings

from lstack.core import lock
from support.user import REPO, User

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

# Tests that import lstack must not find the developer's own set-up either.
_home = tempfile.TemporaryDirectory(prefix="lstack-tests-")
os.environ["HOME"] = _home.name
for name in [
    name for name in os.environ if name.startswith(("CLAUDE", "ANTHROPIC", "LSTACK")) and name != "CLAUDE_BIN"
]:
    del os.environ[name]


@pytest.fixture
def newcomer(tmp_path):
    """A user without lstack."""
    return User(tmp_path)


@pytest.fixture
def user(newcomer):
    newcomer.install("--minimal")
    return newcomer


def built_once(tmp_path_factory, worker_id, level):
    """A private environment that the real installer built, once for all workers."""
    shared = tmp_path_factory.getbasetemp()
    root = (shared if worker_id == "master" else shared.parent) / level
    with lock.exclusive(f"{root}.lock"):
        if not root.exists():
            # Compiling all of PyTorch takes a minute, and the tests import a fraction of it.
            flags, pip = (["--full"], {"PIP_COMPILE": 0}) if level == "full" else ([], {})
            said = User(root).install(*flags, PIP_CONSTRAINT=REPO / "tests/constraints.txt", **pip).stdout
            assert f"({level} level)" in said and "Note:" not in said
    return root / "dev" / ".claude" / "lstack" / "env"


@pytest.fixture(scope="session")
def environment(tmp_path_factory, worker_id):
    return built_once(tmp_path_factory, worker_id, "default")


@pytest.fixture(scope="session")
def full_environment(tmp_path_factory, worker_id):
    return built_once(tmp_path_factory, worker_id, "full")


@pytest.fixture
def default_user(newcomer, environment):
    newcomer.install_with(environment)
    return newcomer


def pytest_collection_modifyitems(items):
    for item in items:
        if {"environment", "full_environment"} & set(item.fixturenames):
            item.add_marker("libraries")
