"""Whether the user's own words back what the model says that they said.

Each statement is compared word by word, with each word affirmed or denied, so "use npm, not
pnpm" does not back its opposite. A miss costs little: the note is kept, untrusted.
"""

from __future__ import annotations

import re

from lstack.memory.terms import split, stem
from lstack.memory.vocabulary import STOP_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Words = set[tuple[str, str]]  # (stem, sense)

AFFIRMED, DENIED = "affirmed", "denied"
UNCLEAR = "unclear"  # "don't commit and push": the denial may or may not reach this far
MIN_SHARE = 0.75  # of the claim's words that the user must have said
MAX_STATEMENT = 3  # sentences that one statement may span

_DENIALS = frozenset(
    "not no never nor dont cannot without avoid avoids skip skips stop instead than hate hates dislike dislikes".split()
)
_AFFIRMERS = frozenset("use always prefer just only i we it they please".split())
_FRAMING = frozenset(
    stem(word)
    for word in """user prefer preferred preference wants likes said says stated asked requested requires expects always
    use used using project repo repository codebase remember note future going forward default team rule convention
    actually oh btw fyi""".split()
)
_SENTENCE_END = r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])|\n"
_CLAUSE_END = r"[;:()\u2014\uff0c]|\s-+\s|\b(?:but|because|unless|so|then|when|while)\b"
_QUESTION = r"(?i)\W*(?:why|what|how|which|who|does|did|is|are|should|do (?:we|you|i)|suppose|imagine|maybe|i wonder)\b"
_REQUEST = r"(?i)\W*(?:(?:can|could|would|will) you|please|remember)\b"
_TAG_QUESTION = r"(?i),[^,]{0,30}\b(?:remember|got it|ok|okay|understood)\b[^,]{0,20}\?$"
_FOR_NOW = r"(?i)\b(?:for now|this once|this time|for this (?:task|pr|change)|today|yet|temporarily|for the moment)\b"
# Other ways to deny, each put as "not" before what it denies.
_REWRITES = (
    (r"(?i)(?:do not|don['\u2019]?t|never) forget", ""),
    (r"(?i)n['\u2019]t\b|[\u4e0d\u522b\u52ff\u6ca1]\u8981?|\u7981\u6b62", " not "),
    (r"(?i)^(.*)\b(?:is|are) +(?:(?:not|never) +(?:allowed|permitted|ok)|forbidden|banned|prohibited)\b", r"not \1"),
    (r"(?i)\b((?:prefer|favou?r|choose|pick)\w{0,3} .{1,80}?) over\b", r"\1 not"),
    (r"(?<=\w)-(?=\w)", " "),
)


def is_backed(claim: str, typed: Iterable[str]) -> bool:
    claimed = [clause for sentence in _sentences(claim) for clause in _clauses(sentence)]
    is_lasting = not re.search(_FOR_NOW, claim)
    return bool(claimed) and any(_says(said, claimed) for prompt in typed for said in _statements(prompt, is_lasting))


def _says(said_clauses: list[Words], claimed_clauses: list[Words]) -> bool:
    said, claimed = set().union(*said_clauses), set().union(*claimed_clauses)
    shared = claimed & said
    # "Deploy with X; never deploy by hand" repeats a word that the user said once.
    extra = {word for word, _ in claimed} - {word for word, _ in shared}
    drawn_from = [clause for clause in said_clauses if clause & shared]
    if extra and (
        not extra.isdisjoint(word for word, _ in said)  # turned into its opposite
        or any(clause - shared for clause in drawn_from)  # swapped for a word of the user's
        or len(shared) < MIN_SHARE * (len(shared) + len(extra))
        or not all(clause & shared for clause in claimed_clauses)  # a clause of the model's own
    ):
        return False
    return any(2 * len(clause & shared) >= len(clause) for clause in drawn_from)  # not a word picked in passing


def _statements(prompt: str, lasting_only: bool) -> list[list[Words]]:
    """The clauses of each run of neighbouring sentences. A question states nothing."""
    sentences = (re.sub(_TAG_QUESTION, "", sentence) for sentence in _sentences(prompt))
    stated = [
        _clauses(one) for one in sentences if _is_statement(one) and not (lasting_only and re.search(_FOR_NOW, one))
    ]
    return [[clause for one in stated[start : start + MAX_STATEMENT] for clause in one] for start in range(len(stated))]


def _is_statement(sentence: str) -> bool:
    if sentence.endswith(("?", "\uff1f")):
        return bool(re.match(_REQUEST, sentence))
    return not re.match(_QUESTION, sentence)


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in re.split(_SENTENCE_END, text)]


def _clauses(sentence: str) -> list[Words]:
    for pattern, replacement in _REWRITES:
        sentence = re.sub(pattern, replacement, sentence)
    clauses = []
    for clause in re.split(_CLAUSE_END, sentence):
        after_denial = False
        for part in re.split(r",|\band\b", clause):
            words = _telling_words(part, after_denial)
            after_denial = any(sense != AFFIRMED for _, sense in words) if words else after_denial
            clauses += [words] if words else []
    return clauses


def _telling_words(part: str, after_denial: bool) -> Words:
    """A denial turns the words after it, and the bare items of a list that follows."""
    terms = [term for piece in part.split(" not ") for term in ("not", *split(piece))][1:]
    telling = [term for term in terms if term not in STOP_WORDS and stem(term) not in _FRAMING]
    sense = AFFIRMED
    if after_denial and _AFFIRMERS.isdisjoint(terms[:2]):
        sense = DENIED if len(telling) == 1 else UNCLEAR
    words = set()
    for term in terms:
        if term in _DENIALS:
            sense = DENIED
        elif term in telling:
            words.add((stem(term), sense))
    return words
