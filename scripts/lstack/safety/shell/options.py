"""A program's arguments, read as getopt reads them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Options:
    """`valued` names the options that take a value, as in "-u -g --user".

    With `until_operand`, all from the first operand on is left as it is: it is another command.
    """

    def __init__(self, args: Sequence[str], valued: str = "", *, until_operand: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] | None = None
        self._valued = valued.split()
        rest = list(reversed(args))
        while rest:
            arg = rest.pop()
            if arg == "--":
                self.after_dashes = rest[::-1]
                self.operands += self.after_dashes
                break
            if arg.startswith("-") and arg != "-":
                self._read(arg, rest)
                continue
            self.operands.append(arg)
            if until_operand:
                self.operands += rest[::-1]
                break

    def has(self, *names: str) -> bool:
        """A long option may be cut short, as git and the GNU tools allow."""
        return any(given in names or _abbreviates(given, names) for given, _ in self.given)

    def values(self, *names: str) -> list[str]:
        return [value for given, value in self.given if given in names]

    def _read(self, arg: str, rest: list[str]) -> None:
        name, equals, value = arg.partition("=")
        if arg.startswith("--") or name in self._valued:
            self.given.append((name, rest.pop() if name in self._valued and not equals and rest else value))
            return
        for position, letter in enumerate(arg[1:64], 2):
            if f"-{letter}" in self._valued:
                self.given.append((f"-{letter}", arg[position:] or (rest.pop() if rest else "")))
                return
            self.given.append((f"-{letter}", ""))


def _abbreviates(given: str, names: Sequence[str]) -> bool:
    return len(given) > 2 and any(name.startswith(given) for name in names)
