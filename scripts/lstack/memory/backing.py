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

MIN_SHARE = 0.75  # of the claim's words that the user must have said
MIN_CLAUSE_SHARE = 0.5  # so that a clause of the model's own cannot ride along
MAX_STATEMENT = 3  # sentences that one statement may span

_DENIALS = frozenset(["not", "no", "never", "dont", "without", "avoid", "avoids", "stop", "instead", "than", "over", "nor", "cannot", "hate", "hates", "dislike", "dislikes"])  # fmt: skip
_FRAMING = frozenset(
    map(
        stem,
        """user users prefer prefers preferred preference wants likes said says stated asked requested
        requires required expects always use uses used using project repo repository codebase remember
        note future going forward default team rule convention""".split(),
    )
)
_SENTENCE_END = r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])|\n"
_CLAUSE_END = r"[,;:()\u2014\uff0c]\s*|\s-+\s|\b(?:but|and|because|unless|so|then|when|while)\b"
_REQUEST = r"(?i)\W*(?:(?:can|could|would|will) you|please|remember)\b"
_HYPOTHETICAL = r"(?i)\W*(?:what if|suppose|imagine|maybe|i wonder|should (?:we|i))\b"


def is_backed(claim: str, typed: Iterable[str]) -> bool:
    clauses = [clause for sentence in _sentences(claim) for clause in _clauses(sentence)]
    return bool(clauses) and any(_covers(said, clauses) for prompt in typed for said in _statements(prompt))


def _covers(said: set[tuple[str, bool]], clauses: list[set[tuple[str, bool]]]) -> bool:
    claimed = set().union(*clauses)
    if any((word, not affirmed) in said for word, affirmed in claimed - said):
        return False
    return len(claimed & said) >= MIN_SHARE * len(claimed) and all(
        len(clause & said) >= MIN_CLAUSE_SHARE * len(clause) for clause in clauses
    )


def _statements(prompt: str) -> list[set[tuple[str, bool]]]:
    """The words of each run of neighbouring sentences. A question states nothing."""
    sentences = [set().union(*_clauses(one)) for one in _sentences(prompt) if _is_statement(one)]
    return [set().union(*sentences[start : start + MAX_STATEMENT]) for start in range(len(sentences))]


def _is_statement(sentence: str) -> bool:
    if sentence.endswith(("?", "\uff1f")):
        return bool(re.match(_REQUEST, sentence))
    return not re.match(_HYPOTHETICAL, sentence)


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in re.split(_SENTENCE_END, text)]


def _clauses(sentence: str) -> list[set[tuple[str, bool]]]:
    """Each clause's telling words. A denial turns the words after it."""
    sentence = re.sub(r"(?i)(?:do not|don['\u2019]?t|never) forget", "", sentence)
    clauses = []
    for clause in re.split(_CLAUSE_END, re.sub(r"(?i)n['\u2019]t\b", " not", sentence)):
        affirmed, words = True, set()
        for word, _ in split(re.sub(r"(?<=\w)-(?=\w)", " ", clause)):
            if word in _DENIALS:
                affirmed = False
            elif word not in STOP_WORDS and stem(word) not in _FRAMING:
                words.add((stem(word), affirmed))
        if words:
            clauses.append(words)
    return clauses
