"""Finding the lasting decisions in a prompt.

Cues alone find half of what people really type. So each sentence's cues, words and word pairs are
weighed by a linear model, which `bench/run decisions --fit` writes to statement_weights.txt.
"""

from __future__ import annotations

import os
import re
from functools import cache

from lstack.core import files
from lstack.core.text import clip, one_line
from lstack.history import cues
from lstack.memory.prompts import own_words
from lstack.memory.vocabulary import EVERYDAY_WORDS, STOP_WORDS

WEIGHTS = os.path.join(os.path.dirname(__file__), "statement_weights.txt")
THRESHOLD = 1.0  # in log odds. A wrong decision costs more than a missed one
LONG_PROMPT_COST = 0.5  # for each sentence past the second, up to MAX_LONG_COST: each is another chance to be wrong
MAX_LONG_COST = 1.5
MAX_SENTENCES, MAX_DECISIONS, MAX_TEXT, MAX_WORDS = 20, 5, 400, 80
PLAIN_SCORE = 3.0
_AT_HAND = ("this", "that", "these", "those", "the", "now", "it", "a")
_QUESTION_STARTS = ("why ", "what ", "whats ", "how ", "which ", "who ", "does ", "did ", "do we ", "do i ", "should ")


class Statement:
    def __init__(self, text: str, score: float) -> None:
        self.text = clip(one_line(text), MAX_TEXT)
        words = cues.normal(text)
        self.kind = next(
            (kind for is_for, kind, _, _, phrases in cues.CUES if is_for and cues.meets(words, phrases)), cues.CHOICE
        )
        self.confidence = max(5, min(10, 5 + int(score)))
        reason = re.search(r"(?i)\b(?:because|since|so that|cuz|bc)\b (.+)", self.text)
        self.rationale = reason[1].rstrip(".!") if reason else None


def stated(prompt: str) -> list[Statement]:
    """Each in the user's own words."""
    has_no_quote = not any(mark in prompt for mark in '\n:"\u201c<>')  # then no pattern need be compiled
    sentences = sentences_of(prompt if has_no_quote else own_words(prompt)) if not prompt.startswith("/") else []
    cost = min(MAX_LONG_COST, LONG_PROMPT_COST * max(0, len(sentences) - 2))
    is_decision = [not _is_question(one) and score(one) - cost > THRESHOLD for one in sentences]
    if len(sentences) == 2 and not _is_question(sentences[1]):  # the second may take the first back, or make it last
        whole = score(" ".join(sentences))
        if whole > THRESHOLD + 1 and not any(is_decision):
            return [Statement(" ".join(sentences), whole)]
        is_decision[0] &= whole > THRESHOLD - 2 or not _is_taken_back(cues.normal(sentences[1]))
    found = []
    for number in (number for number, holds in enumerate(is_decision) if holds):
        refers_back = (
            number and not is_decision[number - 1] and sentences[number].lower().startswith(("that", "this is"))
        )
        found.append(Statement(" ".join(sentences[number - bool(refers_back) : number + 1]), score(sentences[number])))
    if (
        is_decision == [True, False]
        and not found[0].rationale
        and cues.normal(sentences[1]).split()[1] not in EVERYDAY_WORDS
    ):
        found[0].rationale = clip(one_line(sentences[1]), MAX_TEXT).rstrip(".")
    return found[:MAX_DECISIONS]


def proposed(reply: str) -> list[Statement]:
    sentences = sentences_of(own_words(reply)) if cues.meets(cues.normal(reply), cues.PROPOSALS) else []
    return [Statement(one, 0) for one in sentences if cues.meets(cues.normal(one), cues.PROPOSALS)][:2]


def score(sentence: str) -> float:
    """The log odds that it is a decision. The weights are searched as text, which is quicker than parsing them."""
    table, total = _table(), 0.0
    for feature in features(sentence):
        if (start := table.find(f"\n{feature}\t")) >= 0:
            total += float(table[start + len(feature) + 2 : table.index("\n", start + 1)])
    words = cues.normal(sentence)
    return max(total, PLAIN_SCORE) if _is_plain(words) and not _is_taken_back(words) else total


def _is_plain(words: str) -> bool:
    """A stock wording, or "use X for Y" where Y is nothing that is merely at hand."""
    choice, _, purpose = words.partition(" for ")
    is_use = cues.meets(choice, "^ use, lets use, well use, we use") and not cues.meets(
        choice, "use the, use a, use my, use this, use that"
    )
    return cues.meets(words, cues.PLAIN) or (is_use and purpose != "" and purpose.split()[0] not in _AT_HAND)


def _is_taken_back(words: str) -> bool:
    return any(reason in cues.TAKES_IT_BACK and cues.meets(words, phrases) for _, _, reason, _, phrases in cues.CUES)


def features(sentence: str) -> set[str]:
    normal = cues.normal(sentence)
    words = normal.split()[:MAX_WORDS]
    # With the topic's own words masked, "slog is the logger" and "Ink is the dialogue system" look alike.
    shapes = [word if word in STOP_WORDS or word in "^$" else "_" for word in words]
    found = {
        "(always)",
        f"(first) {words[1]}",
        f"(first) {' '.join(shapes[1:3])}",
        f"(length) {min(6, len(words) // 4)}",
    }
    found.update(f"(cue) {reason}" for _, _, reason, _, phrases in cues.CUES if cues.meets(normal, phrases))
    found.update(words, map(" ".join, zip(words, words[1:])), map(" ".join, zip(shapes, shapes[1:], shapes[2:])))
    return found | {f"(ending) {word[-3:]}" for word in words if len(word) > 5}


@cache
def _table() -> str:
    return "\n" + (files.read_bytes(WEIGHTS) or b"").decode()


def sentences_of(text: str) -> list[str]:
    for end in ".!?":
        text = text.replace(f"{end} ", f"{end}\n")
    return [one.strip(" -*") for one in text.split("\n") if len(one.split()) > 1][:MAX_SENTENCES]


def _is_question(sentence: str) -> bool:
    return sentence.endswith("?") or cues.normal(sentence)[3:].startswith(_QUESTION_STARTS)
