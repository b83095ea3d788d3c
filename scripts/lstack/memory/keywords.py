"""How well a note's words answer a query.

The score is on one scale for stores of any size: 1.0 is about one uncommon word that no other
note has. FTS5's own BM25 will not do, since it scores every match 0 in a store of two notes and
counts words across projects. docs/measurements.md says how the weights were chosen.
"""

from __future__ import annotations

import math

from lstack.memory.terms import query_terms, split, stem
from lstack.memory.vocabulary import EVERYDAY_WORDS, SAME_THING, STOP_WORDS
from lstack.store.keyword_index import Postings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection
    from lstack.store.records import Memory

MAX_TERMS = 96
WIDESPREAD = 1500  # notes
SMALLEST_STORE = 100  # a store with fewer notes says too little about how rare a word is
RARITY_POWER = 1.5
EVERYDAY_WEIGHT = 0.7
TOPIC_BONUS = 0.5  # a word in both the key and the text is what the note is about
FILE_BONUS = 0.25  # a file's name confirms a word; by itself it says less
PATH_BONUS = 0.5  # the query spells out one of the note's files
PHRASE_BONUS = 0.5
MAX_PHRASES = 2
SHORT_QUERY = 8  # a longer one meets more words by chance
LENGTH_POWER = 0.25

_SPELLINGS = {word: group.split("=") for group in SAME_THING for word in group.split("=")}


class Term:
    def __init__(self, word: str, stems: set[str], notes: set[int], weight: float) -> None:
        self.word = word
        self.stems = stems
        self.notes = notes
        self.weight = weight


class KeywordQuery:
    def __init__(self, db: Connection, text: str, visible: set[int], *, search_all: bool = False) -> None:
        """With `search_all`, a query of nothing but stop words looks for those."""
        self._postings = Postings(db)
        self._visible = visible
        self._text = text
        words = query_terms(text) or (split(text) if search_all else [])
        wanted = _ends(list({stem(word): word for word in words}.values()))
        self.terms = [term for term in map(self._look_up, wanted) if term.notes]
        self._phrases = _phrases(_stems(text))
        self._length_penalty = max(1.0, len(wanted) / SHORT_QUERY) ** LENGTH_POWER

    def candidates(self, limit: int) -> list[int]:
        """The notes most worth reading, judged from the index alone. Newer ones win a tie."""
        sums: dict[int, float] = {}
        for term in sorted(self.terms, key=lambda term: len(term.notes)):
            is_everywhere = len(term.notes) > WIDESPREAD and len(sums) >= 10 * limit  # it only adds to those found
            for note in term.notes.intersection(sums) if is_everywhere else term.notes:
                sums[note] = sums.get(note, 0.0) + term.weight
        return sorted(sorted(sums, reverse=True), key=sums.__getitem__, reverse=True)[:limit]

    def score(self, memory: Memory) -> float:
        key, text, files = (_stems(part) for part in (memory.key or "", memory.text, " ".join(memory.files)))
        score = PHRASE_BONUS * min(MAX_PHRASES, len(self._phrases & _phrases(key + text)))
        for term in self.terms:
            if memory.id in term.notes:
                in_key, in_text, in_files = (not term.stems.isdisjoint(part) for part in (key, text, files))
                weight = 1 + TOPIC_BONUS * (in_key and in_text)
                if in_files:
                    weight += FILE_BONUS if in_key or in_text else -FILE_BONUS
                score += term.weight * weight
        return float(score / self._length_penalty + PATH_BONUS * any(file in self._text for file in memory.files))

    def _look_up(self, word: str) -> Term:
        spellings = _SPELLINGS.get(word) or _SPELLINGS.get(word.removesuffix("s")) or [word]
        notes = set().union(*(self._postings.holding(one, stem(one)) for one in spellings)) & self._visible
        size = max(len(self._visible), SMALLEST_STORE)
        weight = (math.log((size + 1) / (len(notes) + 0.5)) / math.log(size)) ** RARITY_POWER
        return Term(word, set(map(stem, spellings)), notes, weight * (EVERYDAY_WEIGHT if _is_everyday(word) else 1))


def _is_everyday(word: str) -> bool:
    if len(word) < 3 and word.isascii():
        return len(word) == 1 or word.isdigit() or word in EVERYDAY_WORDS
    root = stem(word)
    return not EVERYDAY_WORDS.isdisjoint((word, root, root + "e", root + "y", root + root[-1]))


def _stems(text: str) -> list[str]:
    return [stem(word) for word in split(text) if word not in STOP_WORDS]


def _phrases(stems: list[str]) -> set[tuple[str, str]]:
    return set(zip(stems, stems[1:]))


def _ends(words: list[str]) -> list[str]:
    """A long prompt asks its question at the start or at the end."""
    return words if len(words) <= MAX_TERMS else words[: MAX_TERMS // 2] + words[-MAX_TERMS // 2 :]
