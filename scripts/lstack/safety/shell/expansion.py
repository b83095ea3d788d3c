"""From a word as written to the arguments that it becomes."""

from __future__ import annotations

import os
import re

from lstack.safety.shell.syntax import Array, Budget, Part, Substitution, Text, Variable
from lstack.safety.shell.values import FILE_OF, UNKNOWN, Computed, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from lstack.safety.shell.syntax import Command, Pipeline

MAX_ALTERNATIVES = 256


class Shell:
    """What one shell process knows."""

    def __init__(self, cwd: str, home: str) -> None:
        self.cwd = cwd
        self.home = home
        self.variables: dict[str, list[str]] = {"HOME": [home], "USERPROFILE": [home]}
        self.functions: dict[str, Command] = {}
        self.remote = False
        self.bulk = False

    def child(self) -> Shell:
        child = Shell(self.cwd, self.home)
        vars(child).update(vars(self), variables=dict(self.variables), functions=dict(self.functions))
        return child

    def value(self, name: str) -> list[str] | None:
        """None when we cannot tell. Our own environment is the one that the Bash tool starts from."""
        if name.isdigit() and name != "0":
            return self.variables["@"][int(name[:4]) - 1 :][:1] if "@" in self.variables else None
        name = "@" if name == "*" else name
        if name == "PWD":
            return [self.cwd]
        if name in self.variables:
            return self.variables[name]
        return [os.environ[name]] if name in os.environ and not self.remote else None


class Expander:
    def __init__(self, shell: Shell, budget: Budget, output_of: Callable[[list[Pipeline], Shell], str]) -> None:
        self._shell = shell
        self._budget = budget
        self._output_of = output_of

    def fields(self, word: list[Part]) -> list[str]:
        """Globs are left as they are."""
        if len(word) == 1 and isinstance(word[0], Text) and "{" not in word[0].text:
            return [word[0].text if word[0].quoted else self._with_home(word[0].text)]
        fields = [""]
        for position, part in enumerate(word):
            first, *others = self._pieces(part, is_first=position == 0) or [""]
            fields[-1] += first
            fields += others
        if any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word):
            fields = [self._with_home(one) for field in fields for one in _alternatives(field)]
        if not any(part.quoted for part in word):
            fields = list(filter(None, fields))
        self._budget.spend(len(fields) + sum(map(len, fields)) // 1000)
        return fields if all(isinstance(part, Text) for part in word) else list(map(Computed, fields))

    def text(self, word: list[Part]) -> str:
        """With no splitting, as in an assignment or a heredoc."""
        pieces = (self._pieces(part, is_first=position == 0, splits=False) for position, part in enumerate(word))
        text = "".join(" ".join(piece) for piece in pieces)
        self._budget.spend(len(text) // 1000)
        return text

    def _pieces(self, part: Part, *, is_first: bool, splits: bool = True) -> list[str]:
        if isinstance(part, Text):
            return [self._with_home(part.text) if is_first and not part.quoted else part.text]
        if isinstance(part, Array):
            return [field for word in part.words for field in self.fields(word)]
        if isinstance(part, Substitution):
            output = self._output_of(part.script, self._shell.child())
            values = [FILE_OF + output if part.as_file else output.rstrip("\n")]
        else:
            assert isinstance(part, Variable)
            values = self._variable(part)
        self._budget.spend(len(values) + sum(map(len, values)) // 1000)
        return values if part.quoted or not splits else [one for value in values for one in self._split(value)]

    def _variable(self, part: Variable) -> list[str]:
        with self._budget:
            operand = self.text(part.operand)
        value = self._shell.value(part.name) if part.name else None
        if part.operator in (":-", ":=", "-", "=") and not any(value or ()) and operand:
            return [operand]  # the default is the one value that we know it can take
        if part.operator == "other" and value and all(one[:1] not in "/.~" and is_known(one) for one in value):
            return [f"./{UNKNOWN}"]  # a piece of a relative name
        if value is None or part.operator in (":+", "+", "other"):
            return [UNKNOWN]
        return value

    def _split(self, value: str) -> list[str]:
        """A bare $HOME with a space in it is still meant as the home folder."""
        home = self._shell.home
        return [piece.replace("\x05", home) for piece in value.replace(home, "\x05").split()]

    def _with_home(self, text: str) -> str:
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        folders = {
            "": "".join(self._shell.variables["HOME"]) or self._shell.home,
            "+": self._shell.cwd,
            "-": UNKNOWN,
            "root": "/root",
        }
        return folders.get(user, f"/home/{user}") + slash + rest


def _alternatives(text: str) -> list[str]:
    """`a{b,c}` is `ab` and `ac`."""
    done, waiting = [], [text]
    while waiting:
        text = waiting.pop()
        braces = re.search(r"\{([^{},]*,[^{}]*)\}", text) if len(text) < 4096 else None
        if not braces:
            done.append(text)
        elif len(done) + len(waiting) > MAX_ALTERNATIVES:
            done.append(text[: text.index("{")] + UNKNOWN)
        else:
            waiting += [text[: braces.start()] + one + text[braces.end() :] for one in braces[1].split(",")[::-1]]
    return done
