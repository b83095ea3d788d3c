"""What a program prints, as far as the next one in a pipe or a substitution needs to know."""

from __future__ import annotations

import re

from lstack.safety import places
from lstack.safety.shell.options import Options
from lstack.safety.shell.values import DOWNLOAD, MANY, PROCESSES, UNKNOWN, Call, Listing
from lstack.safety.shell.words import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_DOWNLOADERS = ("curl", "wget", "http", "https", "xh", "fetch", "iwr", "irm", "invoke-webrequest", "invoke-restmethod")
_PROCESS_LISTERS = ("pgrep", "pidof", "ps", "get-process")
_GIT_LISTERS = ("ls-files", "diff", "status", "grep")


def of(call: Call, content: Callable[[str], str]) -> str:
    name, args = call.name, call.args
    if name in ("echo", "printf"):
        return _echo(args) if name == "echo" else _printf(args)
    if name in ("cat", "tee", "sort", "uniq"):
        files = Options(args).operands if name == "cat" else []
        return "".join(call.stdin if one == "-" else content(one) for one in files) if files else call.stdin
    if name in _DOWNLOADERS or name in _PROCESS_LISTERS:
        return DOWNLOAD if name in _DOWNLOADERS else PROCESSES
    if name in ("cd", "pushd", "popd", "true", ":", "set", "read", "trap"):
        return ""
    return _path(call) or _listing(call) or _filtered(call.stdin)


def _echo(args: list[str]) -> str:
    has_option = args[:1] in (["-n"], ["-e"], ["-E"], ["-ne"], ["-en"])
    text = " ".join(args[has_option:])
    return (unescape(text) if has_option and "e" in args[0] else text) + "\n"


def _printf(args: list[str]) -> str:
    if not args or len(args) * len(args[0]) > 10_000_000:
        return UNKNOWN
    pieces = re.split(r"%[-\d.]*[a-z]", unescape(args[0]))
    values, holes = args[1:], len(pieces) - 1
    rounds = [values[start : start + holes] for start in range(0, len(values), holes)] if holes and values else [[]]
    return "".join(piece + value for one in rounds for piece, value in zip(pieces, [*one, *[""] * len(pieces)]))


def _path(call: Call) -> str:
    name, operands = call.name, Options(call.args).operands
    if name == "pwd" or (name, call.args) == ("git", ["rev-parse", "--show-toplevel"]):
        return call.cwd if name == "pwd" else places.repo_root(call.cwd)
    if name == "mktemp":
        options = Options(call.args, "-p")
        folder = next(
            iter(options.values("-p")), "/tmp" if options.has("-t", "--tmpdir") or not options.operands else ""
        )
        return f"{folder}/{UNKNOWN}" if folder else options.operands[0] + UNKNOWN
    if name == "which" or (name == "command" and "-v" in call.args):
        return operands[0] if operands else UNKNOWN
    if name in ("realpath", "readlink", "dirname") and operands:
        return places.absolute(operands[0] + ("/.." if name == "dirname" else ""), call.cwd)
    return ""


def _listing(call: Call) -> Listing | None:
    if call.name == "find":
        from lstack.safety.shell import lists

        return Listing("\n".join(lists.found_by(call.args)))
    options = Options(call.args)
    if call.name == "ls":
        named = options.operands if options.has("-d") or any("*" in one for one in options.operands) else []
        everything = ["*", ".[!.]*"] if options.has("-a", "-A") else ["*"]
        return Listing("\n".join(named or ([f"./{MANY}"] if options.operands not in ([], ["."]) else everything)))
    lists_files = call.name in ("grep", "rg", "ag") and options.has("-l", "-L", "--files", "--files-with-matches")
    if (
        lists_files
        or call.name in ("fd", "fdfind")
        or (call.name == "git" and call.args[:1] and call.args[0] in _GIT_LISTERS)
    ):
        folders = options.operands[1:] if call.name != "git" else []
        return Listing("\n".join(f"{folder}/{MANY}" for folder in folders or ["."]))
    return None


def _filtered(stdin: str) -> str:
    """Any other program is taken for a filter: some of what went in comes out."""
    if isinstance(stdin, Listing):
        return Listing("\n".join(map(_some_of, stdin.split("\n"))))
    return next((mark for mark in (DOWNLOAD, PROCESSES) if mark in stdin), UNKNOWN)


def _some_of(listed: str) -> str:
    if MANY in listed:
        return listed.removesuffix("/*").removesuffix("/?*")
    return f"{listed.rpartition('/')[0] or '.'}/{MANY}"
