"""Walks a parsed command as the shell would run it, and lists each program that could start."""

from __future__ import annotations

from lstack.safety import places
from lstack.safety.shell import outputs, wrappers
from lstack.safety.shell.expansion import Expander, Shell
from lstack.safety.shell.options import Options
from lstack.safety.shell.parser import parse
from lstack.safety.shell.syntax import Array, Budget, Command, Part, Pipeline, Text, TooComplexError
from lstack.safety.shell.values import DOWNLOAD, FILE_OF, MANY, PROCESSES, UNKNOWN, Call, Listing

# Things that a command does without starting a program of that name.
FORK_BOMB, RUNS_DOWNLOAD = "<fork-bomb>", "<download>"
MAX_ROUNDS = 200  # of nested loops; past it the variable is unknown and the body is read once
_DECLARERS = ("export", "local", "declare", "typeset", "readonly")


class Reading:
    """`errors` say where the text is not valid shell. `unfinished` says why we stopped, if we did."""

    def __init__(self, text: str, cwd: str, home: str) -> None:
        self.calls: list[Call] = []
        self.errors: list[str] = []
        self.assigned: set[str] = set()
        self.unfinished = ""
        self._budget = Budget()
        self._files: dict[str, str] = {}  # written by this very command, which may go on to run them
        self._running: list[str] = []
        self._traps: list[tuple[wrappers.Code, Shell]] = []
        self._rounds = 1
        try:
            shell = Shell(cwd, home)
            self._script(parse(text, self._budget, self.errors), shell)
            for code, trapping_shell in self._traps:  # they run at the end, and see the variables as they are then
                self._code(code, trapping_shell)
        except (TooComplexError, RecursionError) as error:
            self.unfinished = str(error)

    def _script(self, script: list[Pipeline], shell: Shell, stdin: str = "") -> str:
        """Returns what it prints, as far as we can tell."""
        printed = []
        with self._budget:
            for pipeline in script:
                before = shell.child() if pipeline.joint == "||" else None
                printed.append(self._pipeline(pipeline, shell, stdin))
                if before:
                    _forget_changes(shell, before)
        return printed[0] if len(printed) == 1 else "".join(printed)

    def _pipeline(self, pipeline: Pipeline, shell: Shell, stdin: str) -> str:
        forks = len(pipeline.commands) > 1 or pipeline.in_background
        for command in pipeline.commands:
            self._budget.spend(1 + len(shell.variables) // 20)
            stdin = self._command(command, shell.child() if forks else shell, stdin)
        return stdin

    def _command(self, command: Command, shell: Shell, stdin: str) -> str:
        expand = Expander(shell, self._budget, self._script)
        writes = []
        for redirect in command.redirects:
            text = expand.text(redirect.word)
            if redirect.operator.startswith("<<"):
                stdin = text
            elif redirect.operator == "<":
                stdin = self._content(text, shell.cwd)
            elif not (redirect.operator.endswith("&") and (text.isdigit() or text == "-")):
                writes.append(text)
        if writes:
            self.calls.append(Call([], shell.cwd, remote=shell.remote))
            self.calls[-1].writes = writes
        run = self._simple if command.kind == "simple" else self._compound
        printed = run(command, shell, expand, stdin)
        self._note_files(writes, shell.cwd, printed)
        return printed

    def _compound(self, command: Command, shell: Shell, expand: Expander, stdin: str) -> str:
        items = [field for word in command.words for field in expand.fields(word)]
        if command.kind == "function":
            shell.functions[command.name] = command
            return ""
        if command.kind == "for":
            return self._loop(command, shell, items or shell.value("@") or [UNKNOWN], stdin)
        if command.kind in ("if", "case"):
            return self._branches(command, shell, stdin)
        inside = shell.child() if command.kind == "subshell" else shell
        return "".join(self._script(body, inside, stdin) for body in command.bodies)

    def _branches(self, command: Command, shell: Shell, stdin: str) -> str:
        """Each is read from the same start. What any of them changes is unknown afterwards."""
        bodies = command.bodies
        printed = [self._script(bodies[0], shell, stdin)] if command.kind == "if" else []
        branches = [(body, shell.child()) for body in bodies[len(printed) :]]
        printed += [self._script(body, branch, stdin) for body, branch in branches]
        for _, branch in branches:
            _forget_changes(shell, branch)
            shell.functions.update(branch.functions)
        return "".join(printed)

    def _loop(self, command: Command, shell: Shell, items: list[str], stdin: str) -> str:
        outer = self._rounds
        items = items if outer * len(items) <= MAX_ROUNDS or outer == 1 else [UNKNOWN]
        self._rounds *= len(items)
        printed = []
        for item in items:
            shell.variables[command.name] = [item]
            printed.append(self._script(command.bodies[0], shell, stdin))
        self._rounds = outer
        return "".join(printed)

    def _simple(self, command: Command, shell: Shell, expand: Expander, stdin: str) -> str:
        words = command.words
        is_declaration = any(_names(command, declarer) for declarer in _DECLARERS)
        values: dict[str, list[str]] = {}
        argv: list[str] = []
        for word in words:
            if (is_declaration or not argv) and (assignment := _assignment(word)):
                name, value = assignment
                is_array = isinstance(value[-1], Array)
                values[name] = expand.fields(value[1:]) if is_array else [expand.text(value)]
                if name.endswith("+"):
                    name = name[:-1]
                    values[name] = [*(shell.value(name) or []), *values[f"{name}+"]] if is_array else [UNKNOWN]
            else:
                argv += expand.fields(word)
        self.assigned.update(values)
        if is_declaration or not argv:
            shell.variables.update(values)
            return ""
        if values and argv[0] not in ("cd", "read"):
            shell = shell.child()
            shell.variables.update(values)
        return self._start(Call(argv, shell.cwd, stdin, remote=shell.remote, bulk=shell.bulk), shell)

    def _start(self, call: Call, shell: Shell) -> str:
        if not call.argv:
            return ""
        self._budget.spend(len(call.argv))
        if call.argv[0] in shell.functions and call.argv[0] not in self._running:
            return self._function(call, shell)
        self.calls.append(Call([RUNS_DOWNLOAD], call.cwd) if call.argv[0].startswith(DOWNLOAD) else call)
        if "/" in call.argv[0] and (code := self._content(call.argv[0], call.cwd)) != UNKNOWN:
            return self._code(wrappers.Code(code, call, call.args), shell) if _is_shell(code) else UNKNOWN
        _builtin(call, shell)
        if call.name == "tee":
            self._note_files(call.args, call.cwd, call.stdin)
        if call.name in ("curl", "wget"):
            self._note_files(Options(call.args, "-o -O --output").values("-o", "-O", "--output"), call.cwd, DOWNLOAD)
        if call.name == "trap":
            self._traps += [
                (wrappers.Code(text, call, in_same_shell=True), shell) for text in Options(call.args).operands[:1]
            ]
        with self._budget:
            started = wrappers.unwrap(call, lambda name: self._content(name, call.cwd), shell.home)
            printed = [self._start(one, shell) if isinstance(one, Call) else self._code(one, shell) for one in started]
        return printed[-1] if printed else outputs.of(call, lambda name: self._content(name, call.cwd))

    def _function(self, call: Call, shell: Shell) -> str:
        if _is_fork_bomb(shell.functions[call.argv[0]]):
            self.calls.append(Call([FORK_BOMB], shell.cwd))
        outer = shell.variables.get("@")
        shell.variables["@"] = call.args
        self._running.append(call.argv[0])
        printed = self._script(shell.functions[call.argv[0]].bodies[0], shell, call.stdin)
        self._running.pop()
        shell.variables["@"] = [UNKNOWN] if outer is None else outer
        return printed

    def _code(self, code: wrappers.Code, shell: Shell) -> str:
        if not code.in_same_shell:
            shell = shell.child()
            shell.cwd, shell.remote, shell.bulk = code.call.cwd, code.call.remote, code.call.bulk
            shell.variables["@"] = code.args
        self._budget.spend(len(code.text) // 200)
        return self._script(
            parse(code.text, self._budget, self.errors if code.is_whole else []), shell, code.call.stdin
        )

    def _note_files(self, names: list[str], cwd: str, content: str) -> None:
        for name in names:
            self._files[places.absolute(name, cwd)] = content

    def _content(self, name: str, cwd: str) -> str:
        """We never open a file: what a script on disk does is beyond the gate."""
        return name[1:] if name.startswith(FILE_OF) else self._files.get(places.absolute(name, cwd), UNKNOWN)


def _builtin(call: Call, shell: Shell) -> None:
    operands = [arg for arg in call.args if arg == "-" or not arg.startswith("-")]
    if call.name in ("cd", "pushd", "popd"):
        previous = shell.variables.get("OLDPWD", [UNKNOWN])[0]
        target = previous if call.name == "popd" or operands == ["-"] else next(iter(operands), shell.home)
        shell.variables["OLDPWD"], shell.cwd = [shell.cwd], places.absolute(target, shell.cwd)
    elif call.name == "read":
        item = call.stdin.partition("\n")[0] if isinstance(call.stdin, Listing) or call.stdin == PROCESSES else UNKNOWN
        shell.variables.update({name: [item] for name in operands})
    elif call.name == "unset":
        shell.variables.update({name: [] for name in operands})
    elif call.name == "set" and "--" in call.args:
        shell.variables["@"] = call.args[call.args.index("--") + 1 :]
    elif call.name == "shift":
        shell.variables["@"] = shell.variables.get("@", [UNKNOWN] * 2)[1:]


def _assignment(word: list[Part]) -> tuple[str, list[Part]] | None:
    first = word[0]
    if not isinstance(first, Text) or first.quoted:
        return None
    name, equals, value = first.text.partition("=")
    is_name = name.removesuffix("+").partition("[")[0].isidentifier()
    return (name, [Text(value, quoted=False), *word[1:]]) if equals and is_name else None


def _names(command: Command, name: str) -> bool:
    first = command.words[0] if command.kind == "simple" and command.words else []
    return len(first) == 1 and isinstance(first[0], Text) and first[0].text == name


def _is_fork_bomb(function: Command) -> bool:
    """It forks itself before anything could stop the recursion."""
    body = function.bodies[0][0].commands[0].bodies
    first = body[0][0] if body and body[0] and not function.bodies[0][0].commands[0].words else Pipeline([])
    forks = len(first.commands) > 1 or first.in_background
    return forks and any(_names(command, function.name) for command in first.commands)


def _is_shell(script: str) -> bool:
    return not script.startswith("#!") or "sh" in script.partition("\n")[0]


def _forget_changes(shell: Shell, other: Shell) -> None:
    """Either state may hold from here on."""
    if shell.cwd != other.cwd:
        outer, inner = sorted((shell.cwd, other.cwd), key=len)
        shell.cwd = (
            f"{places.split_fixed(outer)[0]}/{MANY}" if outer[0] == "/" and places.is_within(inner, outer) else UNKNOWN
        )
    for name in shell.variables.keys() | other.variables.keys():
        if shell.variables.get(name) != other.variables.get(name):
            shell.variables[name] = [UNKNOWN]
