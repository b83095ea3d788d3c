"""The notes that are about a file or a command. It runs before every tool call, so it is one query and little else."""

from __future__ import annotations

from zlib import crc32

from lstack.core import clock
from lstack.store import keyword_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.records import Memory
    from lstack.store.scope import Scope

MAX_NOTES = 2
MAX_PER_MINUTE = 3
CANDIDATES = 40
# So much is done with these that the name alone says nothing.
_EVERYDAY_PROGRAMS = """git npm pnpm yarn bun node python python3 pip uv cargo go make docker kubectl bash sh sudo env
    test time timeout curl jq""".split()
_PLUMBING = """cd ls cat echo printf grep rg find sed awk head tail wc sort uniq cut tr xargs rm cp mv mkdir touch
    set true sleep diff tee""".split()


def path_term(path: str) -> str:
    """One word in the keyword index that stands for exactly this file or folder."""
    path = path.replace("\\", "/").removeprefix("./")
    path = (path.partition("*")[0].rpartition("/")[0] if "*" in path else path).rstrip("/")  # a glob goes by its folder
    return f"0{crc32(path.encode(errors='replace'))}0"


def about(scope: Scope, subject: str, paths: list[str], commands: list[list[str]]) -> str:
    """`paths` are relative to the project's root. The block for the model, or nothing."""
    folders = {path.rsplit("/", depth)[0] for path in paths for depth in range(path.count("/") + 1)}
    folders |= {""} if paths else set()
    phrases = {phrase for words in commands for phrase in _phrases(words)}
    terms = [*map(path_term, folders), *phrases]
    ids = keyword_index.holding_any(scope.store.db, terms, CANDIDATES) if terms else []
    if not ids:
        return ""
    from lstack.memory import confidence, recall
    from lstack.store import memories

    recalls = recall.in_context(scope, scope.session)
    lately = [
        one for one in recalls if one.data["trigger"] == recall.ON_TOOL and 0 <= clock.now() - one.at < clock.MINUTE
    ]
    if len(lately) >= MAX_PER_MINUTE:
        return ""
    found = memories.by_ids(scope.store.db, set(ids) - recall.shown(recalls), recall.injectable(scope))
    closeness = {memory.id: _closeness(memory, paths, folders, phrases) for memory in found}
    ranked = sorted(found, key=lambda one: (closeness[one.id], confidence.rank_factor(one), one.id), reverse=True)
    notes = [memory for memory in ranked if closeness[memory.id]][:MAX_NOTES]
    return recall.tell(scope, recall.ON_TOOL, subject if scope.config.capture_tools else "", notes) if notes else ""


def _phrases(words: list[str]) -> list[str]:
    """`npm run build` as a whole, and `terraform apply` both as a whole and by its program."""
    program, *operands = (word for word in words if not word.startswith("-"))
    if program in _PLUMBING:
        return []
    named = [program, *operands[: 2 if operands[:1] in (["run"], ["compose"], ["exec"]) else 1]]
    phrases = [" ".join(named)] if operands else []
    if program not in _EVERYDAY_PROGRAMS:
        phrases.append(program)
    if all(phrase.replace(" ", "").isalnum() and phrase.islower() for phrase in phrases):
        return phrases
    from lstack.memory.terms import split

    return [" ".join(terms) for phrase in phrases if (terms := split(phrase[:100]))]


def _closeness(memory: Memory, paths: list[str], folders: set[str], phrases: set[str]) -> int:
    """2 for the very file or command, 1 for its folder or program, and 0 for a chance meeting."""
    from fnmatch import fnmatchcase

    from lstack.memory.vocabulary import EVERYDAY_WORDS

    terms, globs = f" {memory.terms} ", [file for file in memory.files if "*" in file]
    # "go get" and "make tests" are English too, so they count only where they are written as code.
    said = [
        one
        for one in phrases
        if f" {one} " in terms and (one.split()[0] not in EVERYDAY_WORDS or f"`{one}" in memory.text)
    ]
    if any(f" {path_term(path)} " in terms for path in paths) or any(" " in one for one in said):
        return 2
    if any(fnmatchcase(path, glob.replace("**/", "")) for path in paths for glob in globs):
        return 1
    by_glob = set(map(path_term, globs))
    return int(bool(said) or any(f" {term} " in terms for term in set(map(path_term, filter(None, folders))) - by_glob))
