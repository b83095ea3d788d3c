"""The tree that the parser builds."""

from __future__ import annotations

MAX_STEPS = 400_000
MAX_DEPTH = 64


class TooComplexError(Exception):
    pass


class Budget:
    """Shared by all the work on one command, so that no input can make the gate slow."""

    def __init__(self) -> None:
        self.steps = 0
        self.depth = 0

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooComplexError("it is too long to check")

    def __enter__(self) -> None:
        self.spend()
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooComplexError("it is nested too deeply to check")

    def __exit__(self, *_exception: object) -> None:
        self.depth -= 1


class Part:
    quoted = False


class Text(Part):
    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class Variable(Part):
    """`${name<operator><operand>}`. Arithmetic is one with no name, whose operand may still run commands."""

    def __init__(self, name: str, operator: str, operand: list[Part], quoted: bool) -> None:
        self.name = name
        self.operator = operator
        self.operand = operand
        self.quoted = quoted


class Substitution(Part):
    """`$(...)` and backquotes; with `as_file`, `<(...)` and `>(...)`."""

    def __init__(self, script: list[Pipeline], quoted: bool, as_file: bool = False) -> None:
        self.script = script
        self.quoted = quoted
        self.as_file = as_file


class Array(Part):
    def __init__(self, words: list[list[Part]]) -> None:
        self.words = words


class Redirect:
    """A heredoc's `word` is its body."""

    def __init__(self, operator: str, word: list[Part]) -> None:
        self.operator = operator
        self.word = word


class Command:
    """`kind` is simple, subshell, group, if, while, for, case, test or function.

    `name` is a function's, or a loop's variable. `words` are a simple command's, a loop's
    items, a case's patterns or a test's operands.
    """

    def __init__(self, kind: str, name: str = "") -> None:
        self.kind = kind
        self.name = name
        self.words: list[list[Part]] = []
        self.bodies: list[list[Pipeline]] = []
        self.redirects: list[Redirect] = []


class Pipeline:
    def __init__(self, commands: list[Command], joint: str = ";") -> None:
        self.commands = commands
        self.joint = joint  # what ties it to the one before: ";", "&&" or "||"
        self.in_background = False
