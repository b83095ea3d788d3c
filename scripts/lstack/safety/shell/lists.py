"""Programs that run a command for each item of a list: find, fd, xargs and parallel."""

from __future__ import annotations

from itertools import takewhile

from lstack.core.ospath import shell_quote
from lstack.safety.shell.options import Options
from lstack.safety.shell.values import MANY, UNKNOWN, Call, Computed, Listing
from lstack.safety.shell.wrappers import Code

_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_PICKS_NOTHING_OUT = ("-mindepth", "-maxdepth", "-depth", "-xdev", "-mount", "-delete", "-print", "-print0", "-type")
_XARGS_VALUED = "-I -J -L -n -P -s -d -E -a --max-args --max-procs --delimiter --arg-file"
_PARALLEL_VALUED = "-j -P -n -N -I -a -S -d --jobs --joblog --colsep --delay --timeout --halt"


def found_by(args: list[str]) -> list[str]:
    """What a find would list below each start: all of it (`*`), given names, or some picked by another test."""
    args = [arg for arg in args if arg not in ("-H", "-L", "-P", "-E")]
    roots = list(takewhile(lambda arg: arg[:1] not in "-(!", args))
    tests = list(takewhile(lambda arg: arg not in _ACTIONS, args[len(roots) :]))
    names = [name for test, name in zip(tests, tests[1:]) if test in ("-name", "-iname")]
    is_negated = bool({"!", "-not"} & set(tests))
    if names and tests.count("-o") < len(names) and not is_negated:
        endings = [f"/{name}" for name in names]
    elif {"-empty", "l"} & set(tests) or {"-maxdepth", "f"} <= set(tests) or any(".git" in arg for arg in tests):
        endings = [""]
    elif any(arg.startswith("-") and arg not in _PICKS_NOTHING_OUT for arg in tests):
        endings = ["" if {"-path", "-regex"} & set(tests) and not is_negated else "/?*"]  # the last can reach into .git
    else:
        endings = ["/*"]
    return [f"{root.rstrip('/')}/{MANY}{ending}" for root in roots or ["."] for ending in endings]


def find(call: Call) -> list[Call | Code]:
    items = found_by(call.args)
    started: list[Call | Code] = [call.inner(["rm", "-r", "--", *items], bulk=True)] if "-delete" in call.args else []
    rest = iter(call.args)
    for arg in rest:
        if arg in _ACTIONS:
            command = list(takewhile(lambda word: word not in (";", "+"), rest))
            started += [call.inner(_filled(command, "{}", item), bulk=True) for item in items]
    return started


def fd(call: Call) -> list[Call | Code]:
    before = list(takewhile(lambda arg: arg not in ("-x", "-X", "--exec", "--exec-batch"), call.args))
    command = call.args[len(before) + 1 :]
    folders = Options(before, "-e -t -d -E --extension --type --exclude").operands[1:] or ["."]
    items = [f"{folder}/{MANY}" for folder in folders]
    return [
        call.inner(_filled(command if "{}" in command else [*command, "{}"], "{}", item), bulk=True)
        for item in items
        if command
    ]


def xargs(call: Call) -> list[Call | Code]:
    options = Options(call.args, _XARGS_VALUED, until_operand=True)
    items = [UNKNOWN] if options.has("-a", "--arg-file") else _items(call.stdin)
    hole = next(iter(options.values("-I", "-J")), "{}" if options.has("-i", "--replace") else "")
    commands = [_filled(options.operands, hole, item) for item in items] if hole else [[*options.operands, *items]]
    return [Call(command, call.cwd, remote=call.remote, bulk=True) for command in commands if options.operands]


def parallel(call: Call) -> list[Call | Code]:
    words = Options(call.args, _PARALLEL_VALUED, until_operand=True).operands
    template = " ".join(takewhile(lambda word: not word.startswith(":::"), words))
    given = [word for word in words[words.index(":::") :] if word != ":::"] if ":::" in words else []
    each = Call([], call.cwd, remote=call.remote, bulk=True)
    if not template:
        return [Code(command, each) for command in given or [call.stdin]]
    template = template if "{}" in template else f"{template} {{}}"
    return [Code(template.replace("{}", shell_quote(item)), each) for item in given or _items(call.stdin)]


def _items(stdin: str) -> list[str]:
    if isinstance(stdin, Listing):
        return stdin.split("\n")
    return [Computed(item) for item in stdin.split()] or [UNKNOWN]


def _filled(command: list[str], hole: str, item: str) -> list[str]:
    return [item if word == hole else word.replace(hole, item) for word in command]
