"""Code handed to python, node, perl, ruby, php, awk, PowerShell or cmd, restated as the commands that it amounts to.

This is no parser of those languages. It sets strings and comments apart from code, and then looks
at the calls that delete a tree, run a shell command or send SQL.
"""

from __future__ import annotations

import re
from functools import cached_property

from lstack.safety.shell.options import Options
from lstack.safety.shell.values import DOWNLOAD, UNKNOWN, Call, Computed
from lstack.safety.shell.words import unescape
from lstack.safety.shell.wrappers import AWKS, WINDOWS_SHELLS, Code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.safety.shell.wrappers import Content

SQL = "<sql>"
# language: (the options that carry code, the other options that take a value)
_OPTIONS = {
    "python": ("-c", "-W -X"),
    "node": ("-e --eval -p --print -pe", "-r --require --import"),
    "perl": ("-e -E", "-M -I"),
    "ruby": ("-e", "-r -I"),
    "php": ("-r", "-d"),
}
_LANGUAGES = {"py": "python", "pypy": "python", **dict.fromkeys(("nodejs", "bun", "deno", "tsx"), "node")}

_TELLING = (
    "rm",
    "remove",
    "system",
    "exec",
    "spawn",
    "popen",
    "Popen",
    "subprocess",
    "`",
    "qx",
    "%x",
    "query",
    "empty",
)
_DELETES = r"(?<!def )\b(?:rmtree|remove_(?:tree|dir|entry\w*)|rm_rf?|rimraf(?:\.sync|Sync)?|emptyDirSync)\b"
_DELETES_IF_RECURSIVE = r"\b(?:rm|rmdir|remove)(?:Sync)?(?=\()"
_RUNS = (
    r"(?:\b(?:system|[pP]open|shell_exec|passthru|(?:exec|spawn|execFile)Sync|execFile|spawn|getoutput|check_call"
    r"|check_output)|\b(?:subprocess|sp)\.(?:run|call)|(?:\)|\bcp|child_process)\.exec)\b"
)
_SENDS_SQL = r"(?<!/)\.(?:execute|executescript|exec|query|raw|\$executeRawUnsafe)\b"
_HOME = r"(?:\w+\.)*(?:home\(\)|homedir\(\)|Dir\.home|env\.HOME)|require\(\S+\)\.homedir\(\)|\$ENV\{HOME\}"
_STRING = "\x06"  # then the string's number, then "\x07"


def unwrap(call: Call, content: Content, home: str) -> list[Call | Code]:
    if call.name in WINDOWS_SHELLS:
        return _windows(call, home)
    if call.name in AWKS:
        program = Options(call.args, "-F -v -f").operands[:1]
        return _Program(program[0], "awk", call, home).commands() if program else []
    language = call.name.rstrip("0123456789.")
    language = _LANGUAGES.get(language, language)
    for position, arg in enumerate(call.args[:3] if language == "python" else ()):
        if arg.startswith("-m"):
            return [call.inner([*filter(None, [arg[2:]]), *call.args[position + 1 :]])]
    carriers, valued = _OPTIONS[language]
    options = Options(call.args, f"{carriers} {valued}", until_operand=True)
    operands = options.operands
    code = "\n".join(options.values(*carriers.split()) or (operands[1:2] if operands[:1] == ["eval"] else []))
    code = code or (call.stdin if operands[:1] in ([], ["-"]) else content(operands[0]))
    if options.has("--check") or (language != "python" and options.has("-c")):
        return []
    if code.startswith(DOWNLOAD):
        return [call.inner([DOWNLOAD])]
    if code == UNKNOWN:  # a script on disk, which the rules may know by name
        return [call.inner(operands)] if call.name != "bun" else []
    return _Program(code, language, call, home).commands()


class _Program:
    def __init__(self, source: str, language: str, call: Call, home: str) -> None:
        self._call = Call([], call.cwd, remote=call.remote, bulk=call.bulk)
        self._home = home
        self._language = language
        self._strings: list[str] = []
        self._started: list[Call | Code] = []
        self._code = ""
        if any(word in source for word in _TELLING):
            comment = r"//[^\n]*" if language in ("node", "php") else r"(?<![$\w])#[^\n]*"
            comment += r"|\bs/(?:[^/\\\n]|\\.){0,500}/(?:[^/\\\n]|\\.){0,500}/" if language == "perl" else ""
            quoted = "|".join(rf"{quote}[^{quote}\\]*(?:\\.[^{quote}\\]*)*{quote}?" for quote in "\"'`")
            triple = r"\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)"
            self._code = re.sub(rf"(?s){comment}|{triple}|{quoted}|(?:\bqx|%x)[({{][^)}}]*", self._set_apart, source)

    @cached_property
    def _assigned(self) -> dict[str, str]:
        return dict(re.findall(r"(?<![\w.$])(\$?\w{1,60}) ?= ?([^;\n]{1,200})", self._code))

    def commands(self) -> list[Call | Code]:
        for arguments in self._calls(_DELETES):
            self._delete(arguments)
        for arguments in self._calls(_DELETES_IF_RECURSIVE):
            if "recursive" in arguments:
                self._delete(arguments)
        for arguments in self._calls(_RUNS + (r"|(?<![.\w])exec" if self._language == "node" else "")):
            self._run(arguments)
        for arguments in self._calls(_SENDS_SQL):
            self._started += [self._call.inner([SQL, text]) for text in self._strings_in(arguments)[:1]]
        return self._started

    def _set_apart(self, match: re.Match[str]) -> str:
        token = match[0]
        if token[0] in "#/s":
            return ""
        text = unescape(token[3:] if token[0] in "q%" else token.strip(token[0]))
        if token[0] in "`q%" and self._language in ("perl", "ruby", "php"):
            self._started.append(Code(text, self._call, is_whole=False))
        self._strings.append(text)
        return f"{_STRING}{len(self._strings) - 1}\x07"

    def _calls(self, name: str) -> list[str]:
        """The arguments of each call, with or without parentheses."""
        found = []
        for match in re.finditer(rf"(?:{name})(?:[ \t]*(\()|[ \t]+(?=[{_STRING}$A-Z]))", self._code):
            rest, depth = self._code[match.end() : match.end() + 400], 0
            for end, character in enumerate(rest):
                depth += (character == "(") - (character == ")")
                if depth < 0 or (character in ";\n" and not match[1]):
                    rest = rest[:end]
                    break
            found.append(rest)
        return found

    def _strings_in(self, code: str) -> list[str]:
        numbers = map(int, re.findall(rf"{_STRING}(\d{{1,9}})\x07", code))
        return [self._strings[number] for number in numbers if number < len(self._strings)]

    def _delete(self, arguments: str) -> None:
        first = re.split(r",\s*(?:\{|\w+\s*[=:]|True\b)", arguments)[0].strip()
        self._started.append(self._call.inner(["rm", "-r", "--", self._path(first)]))

    def _path(self, expression: str) -> str:
        if re.fullmatch(r"\$?\w+", expression):
            return Computed(self._literal(self._assigned.get(expression, "").strip()))
        return self._literal(expression)

    def _literal(self, expression: str) -> str:
        strings = self._strings_in(expression)
        if "mkdtemp" in expression or "mktmpdir" in expression:
            return f"/tmp/{UNKNOWN}"
        if re.search(_HOME, expression) or (strings[:1] == ["HOME"] and "env" in expression.lower()):
            below = [text for text in strings if text not in ("HOME", "os", "path", "pathlib")]
            has_variable = re.search(r"[,/+]\s*[A-Za-z_$]", expression)
            return "/".join([self._home, *below, *([UNKNOWN] if has_variable else [])])
        if not (re.fullmatch(rf"(?:[\w.]+\()*(?:r?{_STRING}\d+\x07[,/ )]*)+", expression) and strings):
            return UNKNOWN
        path = "/".join(strings)
        return self._home + path[1:] if path.startswith("~") and "expand" in expression else path

    def _run(self, arguments: str) -> None:
        listed = re.match(rf"[^\[{{]{{0,40}}\[([^\]]*)|((?:\s*{_STRING}\d+\x07\s*,)+\s*{_STRING}\d+\x07)", arguments)
        strings = self._strings_in(listed[0] if listed else arguments)
        if listed and strings:
            items = (listed[1] or listed[2] or "").split(",")
            unknown = [UNKNOWN for item in items if item.strip() and _STRING not in item]
            self._started.append(self._call.inner([*strings, *unknown]))
        elif strings and re.match(rf"\s*[a-z]?{_STRING}", arguments):
            is_joined = re.match(rf"\s*f?{_STRING}\d+\x07\s*[^\s,]", arguments)
            text = re.sub(r"[$#]?\{[\w.]+\}|%s", UNKNOWN, strings[0])
            self._started.append(Code(text + (UNKNOWN if is_joined else ""), self._call, is_whole=False))


def _windows(call: Call, home: str) -> list[Call | Code]:
    """Neither shell escapes with a backslash, so words part at spaces and quotes alone."""
    switches = ("/c", "//c", "/k", "-c", "-command")
    start = next((index + 1 for index, arg in enumerate(call.args) if arg.lower() in switches), 0)
    text = " ".join(call.args[start:])
    text = re.sub(r"(?i)\$env:USERPROFILE|%USERPROFILE%|\$HOME\b|(?<!\S)~(?=[\\/\s]|$)", "\x05", text)
    commands: list[list[str]] = [[]]
    for word in re.findall(r"\"[^\"]*\"|'[^']*'|[;|&\n{}()]|[^\s;|&{}()\"']+", text):
        if word in ";|&\n{}()":
            commands.append([])
        else:
            commands[-1].append(re.sub(r"\$[\w:]+|%\w+%", UNKNOWN, word.strip("\"'")).replace("\x05", home))
    names = {command[0].lower() for command in commands if command}
    if names & {"iex", "invoke-expression"} and "http" in text:
        commands.append([DOWNLOAD])
    return [call.inner([word.replace("\\", "/") for word in command]) for command in commands if command]
