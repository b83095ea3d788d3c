"""The half of the parser that reads one word: quotes, variables and substitutions."""

from __future__ import annotations

import re

from lstack.safety.shell.syntax import Array, Budget, Part, Pipeline, Substitution, Text, Variable

BARE, QUOTED, BRACED, HEREDOC = "bare", "quoted", "braced", "heredoc"
ENDS_WORD = " \t\r\n;&|()<>"

_BLANKS = re.compile(r"(?:[ \t\r]+|\\\r?\n)*(?:#.*)?")
_BARE_RUN = re.compile(r"""[^ \t\r\n;&|()<>'"`$\\]*""")
_RUNS = {QUOTED: r'[^"`$\\]*', BRACED: r"""[^}'"`$\\]*""", HEREDOC: r"[^`$\\]*"}
_C_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class WordReader:
    """Notes what is wrong in `errors` and reads on, since bash runs the lines before an error."""

    def __init__(self, text: str, budget: Budget, errors: list[str]) -> None:
        self.text = text
        self.at = 0
        self.budget = budget
        self.errors = errors

    def script(self, closers: tuple[str, ...] = ()) -> list[Pipeline]:
        raise NotImplementedError

    def skip_newlines(self) -> None:
        raise NotImplementedError

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def take(self, *options: str) -> str:
        """Consume the first of the options that comes next."""
        for option in options:
            if self.text.startswith(option, self.at):
                self.at += len(option)
                return option
        return ""

    def match(self, pattern: re.Pattern[str] | str) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def expect(self, closer: str) -> None:
        if not self.take(closer):
            self.errors.append(f"a closing {closer} is missing")

    def skip_blanks(self) -> None:
        if self.peek() in " \t\r\\#":
            self.match(_BLANKS)

    def inner(self, text: str) -> WordReader:
        self.budget.spend(len(text) // 200)
        return type(self)(text, self.budget, self.errors)

    def word(self, mode: str = BARE) -> list[Part]:
        """Empty when no word starts here."""
        parts: list[Part] = []
        quoted = mode in (QUOTED, HEREDOC)
        while True:
            self.budget.spend()
            if run := self.match(_BARE_RUN if mode == BARE else _RUNS[mode]):
                parts.append(Text(run, quoted))
            character = self.peek()
            if mode == BARE and character and character in ENDS_WORD:
                if not (part := self._parenthesised(run, parts)):
                    return parts
                parts.append(part)
            elif not character or (mode, character) in ((QUOTED, '"'), (BRACED, "}")):
                return parts
            else:
                self.at += 1
                parts += self._special(character, quoted)

    def arithmetic(self) -> Part | None:
        """At `((`. None, with nothing consumed, when these turn out to be two subshells."""
        depth = 0
        for found in re.compile(r"[()]").finditer(self.text, self.at + 2):
            self.budget.spend()
            depth += 1 if found[0] == "(" else -1
            if depth < 0:
                if not self.text.startswith("))", found.start()):
                    break
                inside, self.at = self.text[self.at + 2 : found.start()], found.start() + 2
                with self.budget:
                    return Variable("", "", self.inner(inside).word(HEREDOC), quoted=True)
        return None

    def _special(self, character: str, quoted: bool) -> list[Part]:
        if character == "\\":
            return self._escaped(quoted)
        if character == "'":
            text = self.match(r"[^']*")
            self.expect("'")
            return [Text(text, quoted=True)]
        if character == '"':
            parts = self.word(QUOTED)
            self.expect('"')
            return parts or [Text("", quoted=True)]
        if character == "`":
            code = re.sub(r'\\([`$\\"])' if quoted else r"\\([`$\\])", r"\1", self.match(r"(?s)[^`\\]*(?:\\.[^`\\]*)*"))
            self.expect("`")
            return [Substitution(self.inner(code).script(), quoted)]
        return self._dollar(quoted)

    def _escaped(self, quoted: bool) -> list[Part]:
        if self.take("\n", "\r\n"):
            return []
        character = self.peek()
        if quoted and character not in '$`"\\':
            return [Text("\\", quoted=True)]
        self.at += len(character)
        return [Text(character, quoted=True)]

    def _dollar(self, quoted: bool) -> list[Part]:
        if self.peek(2) == "((" and (part := self.arithmetic()):
            return [part]
        if self.take("("):
            return [Substitution(self._enclosed_script(), quoted)]
        if self.take("{"):
            return [self._braced(quoted)]
        if not quoted and self.take("'"):
            text = self.match(r"(?s)[^'\\]*(?:\\.[^'\\]*)*")
            self.expect("'")
            return [Text(unescape(text), quoted=True)]
        if not quoted and self.peek() == '"':
            return []
        name = self.match(r"[A-Za-z_]\w*|[\d@*#?$!-]")
        return [Variable(name, "", [], quoted) if name else Text("$", quoted)]

    def _braced(self, quoted: bool) -> Part:
        name = self.match(r"[#!]?\w+|[@*]")
        self.take("[@]", "[*]")
        operator = self.take(":-", ":=", ":?", ":+", "-", "=", "?", "+", "%/}")
        if operator == "%/}":  # only drops a trailing slash
            return Variable(name, "", [], quoted)
        with self.budget:
            operand = self.word(BRACED)
        self.expect("}")
        return Variable(name, operator or ("other" if operand else ""), operand, quoted)

    def _parenthesised(self, run: str, parts: list[Part]) -> Part | None:
        """The parentheses that belong to a word: `<(...)`, `x=(...)` and `!(...)`."""
        if self.take("<(", ">("):
            return Substitution(self._enclosed_script(), quoted=True, as_file=True)
        if self.peek() != "(" or not run:
            return None
        if run[-1] == "=" and len(parts) == 1:
            self.at += 1
            return self._array()
        if run[-1] in "?*+@!" and self.match(r"\([^()\s]{1,200}\)"):
            parts[-1] = Text(run[:-1], quoted=False)
            return Text("?*", quoted=False)
        return None

    def _array(self) -> Array:
        words = []
        with self.budget:
            self.skip_newlines()
            while word := self.word():
                words.append(word)
                self.skip_newlines()
        self.expect(")")
        return Array(words)

    def _enclosed_script(self) -> list[Pipeline]:
        script = self.script((")",))
        self.expect(")")
        return script


def unescape(text: str) -> str:
    """The backslash escapes of `$'...'` and printf."""

    def meant(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567" or len(code) > 1:
            number = int(code[1:], 16) if code[0] == "x" else int(code, 8)
            return chr(number) if number > 8 else "\n"  # a NUL separates items
        return _C_ESCAPES.get(code, code if code in "\\'\"" else match[0])

    return re.sub(r"(?s)\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", meant, text) if "\\" in text else text
