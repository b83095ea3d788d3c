"""What the benchmarks share."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from support.user import User

DATA = Path(__file__).parent / "data"
TUNING_SETS, HELD_OUT_SET = ("shop", "platform", "devices", "clinic"), "studio"
BARE_PYTHON = [os.path.realpath(sys.executable), "-I", "-S", "-c", "pass"]


@contextmanager
def installed(minimal):
    with tempfile.TemporaryDirectory(prefix="lstack-bench-") as root:
        user = User(root)
        user.install(*(["--minimal"] if minimal else []))
        yield user


def recall_set(name):
    return json.loads((DATA / f"recall-{name}.json").read_text(encoding="utf-8"))


def filler(count, memories):
    """Seeded notes made of real notes' words, so that prompts meet many of them."""
    words = [word for memory in memories for word in memory["insight"].split() if word.isalpha()]
    pick = random.Random(1)
    for number in range(count):
        insight = " ".join(pick.choices(words, k=20))
        yield {"key": f"filler-{number}", "insight": insight, "files": [f"src/m{number % 500}.ts"]}


def seconds(user, argv, stdin=""):
    started = time.perf_counter()
    subprocess.run(argv, cwd=user.project, env=user.env, input=stdin.encode(), capture_output=True, check=True)
    return time.perf_counter() - started


def peak_megabytes(user, argv, stdin=""):
    """A child's peak includes its parent's size at the fork, so a small Python stands between."""
    spawn = "os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)"
    probe = f"import os, sys; print({spawn}[2].ru_maxrss, file=sys.stderr)"
    peak = int(user.run(*BARE_PYTHON[:-1], probe, *argv, stdin=stdin).stderr.split()[-1])
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
