"""Text as search terms. Both the index and every query are split here, and so agree."""

from __future__ import annotations

import re

from lstack.memory.vocabulary import STOP_WORDS

_COMPOUND = r"\w+(?:[.-]\w+)*(?:\+\+|#(?!\w))?"
_HUMPS = r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+"
# Kana, Han, Hangul, Thai and Lao: words are not set apart by spaces, or carry their endings.
_UNSPACED = (
    ("\u3040", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\u0e00", "\u0eff"),
    ("\U00020000", "\U0003ffff"),
)
_PLAIN_LETTERS = {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "\u0131": "i", "æ": "ae", "œ": "oe"}
_SUFFIXES = ("ations", "ation", "ings", "ing", "ies", "ied", "es", "ed", "s", "e", "y")


def index_terms(text: str) -> str:
    """Single CJK characters are indexed beside their pairs, so a query of one finds them too."""
    terms = split(text)
    if not text.isascii():
        terms += [character for character in _unaccented(text) if _is_unspaced(character)]
    return " ".join(terms)


def query_terms(text: str) -> list[str]:
    """Each distinct term but stop words."""
    return [term for term in dict.fromkeys(split(text)) if term not in STOP_WORDS]


def split(text: str) -> list[str]:
    """`getUser_id.py` gives itself, its dotted parts and its words. CJK gives pairs."""
    terms: list[str] = []
    if not text.isascii():
        text, terms = _without_unspaced(_unaccented(text))
    for compound in re.findall(_COMPOUND, text):
        if compound.isalnum() and compound[1:] == compound[1:].lower():
            terms.append(compound.casefold())
        else:
            terms += _split_compound(compound.replace("++", "pp").replace("#", "sharp"))
    return terms


def stem(word: str) -> str:
    """A rough stem, for comparing words where SQLite's stemmer is not at hand."""
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 3 and not word.endswith("ss"):
            word = word[: -len(suffix)]
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _split_compound(compound: str) -> list[str]:
    wholes, words = [], []
    for name in compound.replace("-", ".").split("."):
        parts = [part.casefold() for piece in name.split("_") for part in _humps(piece) if part]
        if len(parts) > 1:
            wholes.append("".join(parts))
        words += parts
    if len(words) > 1 and "".join(words) not in wholes:
        wholes.append("".join(words))
    return wholes + words


def _humps(piece: str) -> list[str]:
    return re.findall(_HUMPS, piece) if piece.isascii() else [piece]


def _unaccented(text: str) -> str:
    import unicodedata

    letters = (_PLAIN_LETTERS.get(c, c) for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))


def _is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and character.isalnum() and any(a <= character <= b for a, b in _UNSPACED)


def _without_unspaced(text: str) -> tuple[str, list[str]]:
    from itertools import groupby

    rest, pairs = [], []
    for is_unspaced, characters in groupby(text, _is_unspaced):
        run = "".join(characters)
        if is_unspaced:
            pairs += [run[i : i + 2] for i in range(max(1, len(run) - 1))]
        else:
            rest.append(run)
    return " ".join(rest), pairs
