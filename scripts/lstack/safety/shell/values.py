"""What we know of a command's words. A control character stands for each stretch that we cannot know."""

from __future__ import annotations

UNKNOWN = "\x00"
DOWNLOAD = "\x01"  # fetched from the network
PROCESSES = "\x02"  # ids of processes picked by name
MANY = "\x03"  # any number of paths, as find lists them
FILE_OF = "\x04"  # `<(...)`: the name of a file that holds what follows
_MARKS = (UNKNOWN, DOWNLOAD, PROCESSES, MANY, FILE_OF)


class Computed(str):
    """A word that was not written out: it came from a variable, a substitution or a pipe."""


class Listing(str):
    """Output that is a list of paths, one on each line."""


def is_known(text: str) -> bool:
    return not any(mark in text for mark in _MARKS)


def shown(text: str) -> str:
    for mark in _MARKS:
        text = text.replace(mark, "…")
    return text


def program_name(word: str) -> str:
    """`/usr/bin/rm`, `RM.EXE` and `rm@5` are all `rm`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = name.partition("@")[0] or name
    stem, _, extension = name.rpartition(".")
    return stem if stem and extension in ("exe", "cmd", "bat", "com") else name


class Call:
    """One program as it would be started."""

    def __init__(self, argv: list[str], cwd: str, stdin: str = "", *, remote: bool = False, bulk: bool = False) -> None:
        self.argv = argv
        self.name = program_name(argv[0]) if argv else ""
        self.args = argv[1:]
        self.cwd = cwd
        self.stdin = stdin
        self.remote = remote  # on another machine or in a container, where paths are not ours
        self.bulk = bulk  # once for each item of a list
        self.writes: list[str] = []  # the targets of its redirections

    def inner(self, argv: list[str], cwd: str | None = None, *, remote: bool = False, bulk: bool = False) -> Call:
        """A program that this one starts."""
        return Call(argv, cwd or self.cwd, self.stdin, remote=self.remote or remote, bulk=self.bulk or bulk)
