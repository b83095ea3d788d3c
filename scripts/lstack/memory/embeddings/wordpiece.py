"""BERT's tokenizer. Written out because importing the real one would take longer than a whole hook may."""

from __future__ import annotations

import re
import unicodedata

MAX_WORD = 100
_SPECIAL = r"(\[(?:PAD|UNK|CLS|SEP|MASK)\])"
_HAN = (
    (0x4E00, 0x9FFF),
    (0x3400, 0x4DBF),
    (0xF900, 0xFAFF),
    (0x20000, 0x2A6DF),
    (0x2A700, 0x2CEAF),
    (0x2F800, 0x2FA1F),
)


class WordPiece:
    def __init__(self, vocabulary: str, *, lower_case: bool) -> None:
        pieces = vocabulary.rstrip("\n").split("\n")
        self.ids = dict(zip(pieces, range(len(pieces))))
        self.start, self.end, self._unknown = (self.ids[name] for name in ("[CLS]", "[SEP]", "[UNK]"))
        self._lower_case = lower_case

    def encode(self, text: str, limit: int) -> list[int]:
        """At most `limit` ids, without the marks for start and end."""
        ids: list[int] = []
        for position, part in enumerate(re.split(_SPECIAL, text[: limit * MAX_WORD])):
            for word in [part] if position % 2 else self._words(part):
                ids += self._pieces(word)
                if len(ids) >= limit:
                    return ids[:limit]
        return ids

    def _words(self, text: str) -> list[str]:
        if self._lower_case:
            text = text.lower() if text.isascii() else "".join(map(_plain, unicodedata.normalize("NFD", text)))
        return text.translate({ord(character): _spaced(character) for character in set(text)}).split()

    def _pieces(self, word: str) -> list[int]:
        """The longest known piece first."""
        ids, start = [], 0
        while start < len(word) <= MAX_WORD:
            prefix = "##" if start else ""
            end = next((end for end in range(len(word), start, -1) if prefix + word[start:end] in self.ids), None)
            if end is None:
                break
            ids.append(self.ids[prefix + word[start:end]])
            start = end
        return ids if start == len(word) else [self._unknown]


def _plain(character: str) -> str:
    return "" if unicodedata.category(character) == "Mn" else character.lower()


def _spaced(character: str) -> str:
    """Punctuation and Han characters are words of their own, and control characters are nothing."""
    category = unicodedata.category(character)
    if character in "\t\n\r":
        return " "
    if category in ("Cc", "Cf", "Co", "Cs") or character == "\ufffd":
        return ""
    is_symbol = character.isascii() and not character.isalnum()
    stands_alone = is_symbol or category[0] == "P" or any(low <= ord(character) <= high for low, high in _HAN)
    return f" {character} " if stands_alone else character
