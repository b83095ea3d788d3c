"""Small things that we do to any text."""

from __future__ import annotations


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def clip_middle(text: str, limit: int) -> str:
    """Keep both ends: a long prompt or output has its point at one of them."""
    if len(text) <= limit:
        return text
    half = (limit - 3) // 2
    return f"{text[:half]}\n…\n{text[-half:]}"


def one_line(text: str) -> str:
    """Text with no line break, terminal escape or invisible character in it."""
    text = " ".join(text.split())
    if text.isprintable():
        return text
    joiners = "\u200c\u200d"  # Persian, Indic scripts and emoji need these
    return "".join(c for c in text if c.isprintable() or c in joiners)


def encodable(text: str) -> str:
    """JSON can carry lone surrogates and NULs, which SQLite and files cannot."""
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode("utf-8")
    return text.replace("\0", "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggestion(word: str, choices: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, choices, n=1)
    return f" Did you mean {close[0]}?" if close else ""
