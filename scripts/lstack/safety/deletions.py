"""What a call deletes, whichever program it uses."""

from __future__ import annotations

from lstack.safety.shell.options import Options
from lstack.safety.shell.values import MANY, UNKNOWN, Call, Computed

PROGRAMS = "rm|grm|srm|unlink|rimraf|del-cli|shred|rsync|remove-item|ri|rd|rmdir|del|erase"
_RSYNC_VALUED = "-e -f --rsh --exclude --include --filter --exclude-from --include-from --rsync-path --chown --chmod"


class Deletion:
    """`is_sweeping` is false for a few files that are named one by one."""

    def __init__(self, targets: list[str], is_sweeping: bool, remote: bool) -> None:
        self.targets = [target for target in targets if target]
        self.is_sweeping = is_sweeping
        self.remote = remote


def of(call: Call) -> Deletion | None:
    if call.name not in PROGRAMS.split("|"):
        return None
    if call.name == "rsync":
        return _rsync(call)
    if call.name not in ("rm", "grm", "srm", "unlink", "rimraf", "del-cli", "shred") or "-Recurse" in call.args:
        return _windows(call)
    options = Options(call.args, "-n -s" if call.name == "shred" else "")
    targets = options.operands
    is_recursive = call.name in ("rimraf", "del-cli") or options.has("-r", "-R", "--recursive")
    if not is_recursive:  # such an rm takes what lies in a folder, and never the folder
        targets = [
            f"{one[:-1]}{MANY}" if one.rpartition("/")[2] == "*" and not call.bulk and MANY not in one else one
            for one in targets
        ]
    return Deletion(targets, is_recursive or call.bulk or any(MANY in one for one in targets), call.remote)


def _windows(call: Call) -> Deletion | None:
    switches = [arg.lower() for arg in call.args if arg.startswith("-") or len(arg.lstrip("/")) == 1 < len(arg)]
    is_recursive = any(one.lstrip("/") == "s" or (len(one) > 1 and "-recurse".startswith(one)) for one in switches)
    if not is_recursive or "-whatif" in switches:
        return None
    targets = [one for arg in call.args if arg.lower() not in switches for one in arg.split(",")]
    return Deletion(targets or [UNKNOWN], True, call.remote)


def _rsync(call: Call) -> Deletion | None:
    options = Options(call.args, _RSYNC_VALUED)
    deletes = any(name.startswith("--del") and name != "--delay-updates" for name, _ in options.given)
    if not deletes or options.has("-n", "--dry-run", "--list-only") or len(options.operands) < 2:
        return None
    *sources, destination = options.operands
    host, colon, folder = destination.partition(":")
    is_remote = bool(colon) and len(host) > 1 and "/" not in host
    folder = (folder or ".") if is_remote else destination
    # With no slash at its end, a source is copied into the destination, and only that copy is pruned.
    everything = ["*"] if any(".git" in arg for arg in call.args) else ["*", ".[!.]*"]
    below = (name for one in sources for name in (everything if one.endswith(("/", ".")) else [one.rpartition("/")[2]]))
    targets: list[str] = [
        Computed(f"{folder}/{name}" if folder[0] == "/" or not is_remote else UNKNOWN) for name in below
    ]
    return Deletion(targets, True, call.remote or is_remote)
