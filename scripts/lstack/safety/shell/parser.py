"""The one shell parser: bash's grammar, in a single pass that never gives up."""

from __future__ import annotations

import re

from lstack.safety.shell.syntax import Budget, Command, Part, Pipeline, Redirect, Text
from lstack.safety.shell.words import ENDS_WORD, HEREDOC, WordReader

_REDIRECTS = ("<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">")
_CASE_ENDS = (";;&", ";;", ";&")
_STRAYS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_KEYWORD = re.compile(r"[a-z]{2,8}|[{}!]|\[\[|\]\]")


def parse(text: str, budget: Budget, errors: list[str]) -> list[Pipeline]:
    return Parser(text, budget, errors).script()


class Parser(WordReader):
    def __init__(self, text: str, budget: Budget, errors: list[str]) -> None:
        super().__init__(text, budget, errors)
        self._heredocs: list[tuple[Redirect, str, bool]] = []  # their bodies start at the next line

    def script(self, closers: tuple[str, ...] = ()) -> list[Pipeline]:
        """Reads up to, and not including, one of the closers."""
        pipelines: list[Pipeline] = []
        joint = ";"
        with self.budget:
            while True:
                self.skip_newlines()
                if not self.peek() or self._is_at(closers):
                    if joint != ";":
                        self.errors.append(f"nothing follows {joint}")
                    return pipelines
                pipelines.append(self._pipeline(joint))
                joint = self.take("&&", "||") or ";"
                if joint == ";" and not self._is_at(closers):
                    self._separator(pipelines[-1])

    def skip_newlines(self) -> None:
        self.skip_blanks()
        while self.take("\n"):
            self.budget.spend()
            for redirect, delimiter, expands in self._heredocs:
                redirect.word = self._heredoc_body(redirect.operator, delimiter, expands)
            self._heredocs.clear()
            self.skip_blanks()

    def _separator(self, pipeline: Pipeline) -> None:
        if self.take("&"):
            pipeline.in_background = True
        elif not self.take(";") and self.peek() not in ("", "\n"):
            self.errors.append(f"unexpected {self.peek()}")
            self.take(")", "|")

    def _keyword(self) -> str:
        found = _KEYWORD.match(self.text, self.at)
        return found[0] if found and self.text[found.end() : found.end() + 1] in ENDS_WORD else ""

    def _take_keyword(self, *options: str) -> str:
        self.skip_blanks()
        keyword = self._keyword()
        return self.take(keyword) if keyword in options else ""

    def _is_at(self, closers: tuple[str, ...]) -> bool:
        if not closers:
            return False
        return self._keyword() in closers or any(one[0] in ");" and self.peek(len(one)) == one for one in closers)

    def _pipeline(self, joint: str) -> Pipeline:
        while prefix := self._take_keyword("!", "time", "coproc"):
            self.budget.spend()
            if prefix == "time":
                self.match(r" +-p\b")
        commands = [self._command()]
        while self.peek(2) != "||" and self.take("|&", "|"):
            self.skip_newlines()
            commands.append(self._command())
        return Pipeline(commands, joint)

    def _command(self) -> Command:
        self.budget.spend()
        self.skip_blanks()
        if stray := self._take_keyword(*_STRAYS):
            self.errors.append(f"unexpected {stray}")
            return Command("simple")
        command = self._compound()
        if not command:
            return self._simple()
        while self._redirect(command):
            self.budget.spend()
        return command

    def _compound(self) -> Command | None:
        if self.peek(2) == "((" and (part := self.arithmetic()):
            command = Command("test")
            command.words.append([part])
            return command
        if self.take("("):
            return self._with_bodies(Command("subshell"), (), ")")
        keyword = self._take_keyword("{", "if", "while", "until", "for", "select", "case", "[[", "function")
        if keyword == "{":
            return self._with_bodies(Command("group"), (), "}")
        if keyword == "if":
            return self._with_bodies(Command("if"), ("then", "elif", "else"), "fi")
        if keyword in ("while", "until"):
            return self._with_bodies(Command("while"), ("do",), "done")
        if keyword == "function":
            self.skip_blanks()
            return self._function(literal(self.word()))
        readers = {"for": self._for, "select": self._for, "case": self._case, "[[": self._test}
        return readers[keyword]() if keyword else None

    def _with_bodies(self, command: Command, dividers: tuple[str, ...], closer: str) -> Command:
        command.bodies.append(self.script((*dividers, closer)))
        while self._take_keyword(*dividers):
            command.bodies.append(self.script((*dividers, closer)))
        if dividers and len(command.bodies) == 1:
            self.errors.append(f"{dividers[0]} is missing")
        self.expect(closer)
        return command

    def _for(self) -> Command:
        self.skip_blanks()
        counter = self.arithmetic() if self.peek(2) == "((" else None
        command = Command("for", "" if counter else literal(self.word()))
        self.skip_newlines()
        if counter:
            command.words.append([counter])
        elif self._take_keyword("in"):
            while word := self._next_word():
                command.words.append(word)
        self.take(";")
        self.skip_newlines()
        opener = self._take_keyword("do", "{")
        if not opener:
            self.errors.append("do is missing")
        return self._with_bodies(command, (), "}" if opener == "{" else "done")

    def _case(self) -> Command:
        command = Command("case")
        command.words.append(self._next_word())
        self.skip_newlines()
        if not self._take_keyword("in"):
            self.errors.append("in is missing")
        self.skip_newlines()
        while self.peek() and self._keyword() != "esac":
            self.take("(")
            command.words.append(self._next_word())
            while self._next_is("|"):
                command.words.append(self._next_word())
            self.expect(")")
            command.bodies.append(self.script((*_CASE_ENDS, "esac")))
            self.take(*_CASE_ENDS)
            self.skip_newlines()
        self.expect("esac")
        return command

    def _test(self) -> Command:
        """Here `#` starts no comment, and parentheses and bars belong to the test or its regular expression."""
        command = Command("test")
        self.match(r"\s*")
        while self.peek() and self._keyword() != "]]":
            if word := self.word():
                command.words.append(word)
            else:
                self.at += 1
            self.match(r"\s*")
        self.expect("]]")
        return command

    def _function(self, name: str) -> Command:
        self.match(r"[ \t]*\([ \t]*\)")
        self.skip_newlines()
        command = Command("function", name)
        with self.budget:
            command.bodies.append([Pipeline([self._command()])])
        return command

    def _simple(self) -> Command:
        command = Command("simple")
        while True:
            if self._redirect(command):
                continue
            if not (word := self.word()):
                break
            command.words.append(word)
        if self.peek() == "(" and len(command.words) == 1 and self.match(r"\([ \t]*\)"):
            return self._function(literal(command.words[0]))
        if not (command.words or command.redirects):
            self.errors.append("a command is missing")
        return command

    def _redirect(self, command: Command) -> bool:
        self.skip_blanks()
        start = self.at
        if self.peek().isdigit() or self.peek() == "{":
            self.match(r"(?:\d{1,9}|\{\w{1,40}\})(?=[<>])")
        operator = self.take(*_REDIRECTS) if self.peek() in "<>&" and self.peek(2) not in ("<(", ">(") else ""
        if not operator:
            self.at = start
            return False
        redirect = Redirect(operator, self._next_word())
        if not redirect.word:
            self.errors.append(f"nothing follows {operator}")
        elif operator in ("<<", "<<-"):
            self._heredocs.append((redirect, literal(redirect.word), not any(p.quoted for p in redirect.word)))
            redirect.word = []
        command.redirects.append(redirect)
        return True

    def _heredoc_body(self, operator: str, delimiter: str, expands: bool) -> list[Part]:
        indent = "\t*" if operator == "<<-" else ""
        # Bash also ends one at "EOF)" inside $(...).
        end = re.compile(rf"(?m)^{indent}{re.escape(delimiter)}(?:\r?$|(?=\)))").search(self.text, self.at)
        body = self.text[self.at : end.start() if end else len(self.text)]
        self.at = end.end() + self.text.startswith("\n", end.end()) if end else len(self.text)
        is_huge_and_runs_nothing = len(body) > 100_000 and "$(" not in body and "`" not in body
        if not expands or is_huge_and_runs_nothing:
            return [Text(body, quoted=True)]
        with self.budget:
            return self.inner(body).word(HEREDOC)

    def _next_word(self) -> list[Part]:
        self.skip_blanks()
        return self.word()

    def _next_is(self, operator: str) -> bool:
        self.skip_blanks()
        return bool(self.take(operator))


def literal(word: list[Part]) -> str:
    return "".join(part.text for part in word if isinstance(part, Text))
