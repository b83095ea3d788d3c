"""A rule, and the patterns by which it picks its commands.

    docker|podman volume rm|remove      "|" parts spellings; the words are subcommands, in order
    gcloud ... delete                   "..." passes over any operands
    aws * delete-*                      "*" is any text
    git push -f|--force !-n             an option that must be there, and one that must not

Options may stand anywhere, short ones may be bundled, and long ones cut short.
"""

from __future__ import annotations

from lstack.safety.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from lstack.safety.places import Site
    from lstack.safety.shell.values import Call

BLOCK = "block"  # denied in every mode
ASK = "ask"  # undo cannot restore it, so the standard mode asks too
RISKY = "risky"  # stopped under careful and strict
LEVELS = (RISKY, ASK, BLOCK)

_REHEARSALS = ("--help", "-help", "--dry-run", "--dryrun", "--what-if", "-whatif", "--preview-only", "--simulate")
_VALUED = {"git": "-e -o -b -B", "kubectl": "-n -f -l -o", "oc": "-n -f -l -o", "fuser": "-n"}


class Rule:
    """It holds when one of `patterns`, parted by commas, fits and `when` agrees. Tests run `stops` and `passes`."""

    def __init__(
        self,
        name: str,
        level: str,
        patterns: str,
        reason: str,
        safer: str = "",
        *,
        when: Callable[[Call, Site], bool] | None = None,
        stops: tuple[str, ...] = (),
        passes: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.level = level
        self.patterns = patterns
        self.reason = reason
        self.safer = safer
        self.when = when
        self.stops = stops
        self.passes = passes

    def may_concern(self, program: str) -> bool:
        """A quick test that spares most rules the work of `holds`."""
        return self.patterns == "*" or bool(
            program and (program[:3] in self.patterns.lower() or "*" in self.patterns[:3])
        )

    def holds(self, call: Call, site: Site) -> bool:
        return fits(self.patterns, call) and (self.when is None or self.when(call, site))


def fits(patterns: str, call: Call) -> bool:
    if patterns == "*":
        return True
    return any(_fits(pattern.split(), call) for pattern in patterns.split(",") if pattern.strip())


def is_rehearsal(call: Call) -> bool:
    args = call.args[: call.args.index("--")] if "--" in call.args else call.args
    for arg in args:
        name, _, value = arg.lower().partition("=")
        if name in _REHEARSALS and value not in ("none", "false"):
            return True
    return args[:1] in (["help"], ["-T"]) or args[-1:] == ["-h"] or (call.name, args[-1:]) == ("aws", ["help"])


def _fits(tokens: list[str], call: Call) -> bool:
    if not call.name or not _is_one_of(call.name, tokens[0]):
        return False
    options = Options(call.args, _VALUED.get(call.name, ""))
    for token in tokens[1:]:
        names = token.lstrip("!").split("|")
        if token[0] in "-!" and _is_given(names, options, call) != (token[0] == "-"):
            return False
    words = [token for token in tokens[1:] if token[0] not in "-!"]
    if words and is_rehearsal(call):
        return False
    return _leads(words, call.args)


def _is_given(names: list[str], options: Options, call: Call) -> bool:
    """`-destroy` is one option of a Go program, and no bundle."""
    return options.has(*names) or any(len(name) > 2 and {name, f"{name}=true"} & set(call.args) for name in names)


def _leads(words: list[str], args: list[str]) -> bool:
    """Whether the operands start with these words. One that follows an option may be its value, and no operand."""
    waiting = {0}  # how many words may have been seen so far
    previous = ""
    for arg in args:
        if len(words) in waiting or not waiting:
            break
        if not arg.startswith(("-", "+")):
            may_be_value = previous.startswith("-") and "=" not in previous and previous not in ("--", "-r", "-q", "-y")
            following = set(waiting) if may_be_value else set()
            for seen in waiting:
                if words[seen] == "...":
                    following.add(seen)
                    seen += 1
                if seen < len(words) and _is_one_of(arg, words[seen]):
                    following.add(seen + 1)
            waiting = following
        previous = arg
    return len(words) in waiting


def _is_one_of(word: str, choices: str) -> bool:
    word = word.lower()
    return any(word == choice or ("*" in choice and _is_like(word, choice)) for choice in choices.lower().split("|"))


def _is_like(word: str, pattern: str) -> bool:
    first, *middle, last = pattern.split("*")
    if not (word.startswith(first) and word[len(first) :].endswith(last)):
        return False
    rest = word[len(first) : len(word) - len(last)]
    for piece in middle:
        _, found, rest = rest.partition(piece) if piece else ("", "*", rest)
        if not found:
            return False
    return True
