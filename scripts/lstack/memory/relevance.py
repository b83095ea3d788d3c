"""Knowing when to speak. The right note is nearly always among the best three; the question is whether there is one.

With a model, a small logistic regression answers it. `bench/run fit` writes its weights to calibration.json.
"""

from __future__ import annotations

import math
import os

from lstack.core import files
from lstack.memory import confidence
from lstack.memory.search import CHANCE_KEYWORDS, Hit
from lstack.memory.terms import query_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.memory.meaning import MeaningQuery

MAX_NOTES = 3
CALIBRATION = os.path.join(os.path.dirname(__file__), "calibration.json")

KEYWORD_THRESHOLD = 1.12
KEYWORD_BACKGROUND_SHARE = 0.25  # of the best score that will not be shown: it tells what chance gives
KEYWORD_COMPANION_SHARE = 0.5  # once we speak at all, a runner-up costs little
CONFIDENCE_WEIGHT = 4  # a faded note needs a clearer match
COMPANION_MARGIN = 0.15
# A store of a few notes has no background to measure, and one with many on a subject is not all noise.
MIN_BACKGROUND, MAX_BACKGROUND = 0.2, 0.5


class Judgement:
    """`strength` reaches 1 where we start to speak."""

    def __init__(self, hits: list[Hit], strength: float, companion_score: float, by: str) -> None:
        self.strength = strength
        self.by = by
        self.chosen = [hit for hit in hits[:MAX_NOTES] if strength >= 1 and hit.score >= companion_score]
        self.missed = hits[len(self.chosen) :][:MAX_NOTES]


def by_keywords(hits: list[Hit]) -> Judgement:
    best, background = (hits[rank].score if rank < len(hits) else 0 for rank in (0, MAX_NOTES))
    strength = (best - KEYWORD_BACKGROUND_SHARE * background) / KEYWORD_THRESHOLD
    return Judgement(hits, strength, KEYWORD_COMPANION_SHARE * best, "keywords")


def by_meaning(hits: list[Hit], prompt: str, query: MeaningQuery) -> Judgement:
    from array import array

    fitted: dict[str, Any] = files.read_object(CALIBRATION)
    # Some prompts, such as a report of a fault, are likelier than others to have a note at all.
    leaning = (
        sum(map(float.__mul__, fitted["prompt_weights"], array("f", query.vector)))
        if query.model.id == fitted["model"]
        else 0.0
    )
    values = features(hits[0], hits, prompt, leaning)
    logit = fitted["bias"] + sum(fitted["weights"][name] * value for name, value in values.items())
    chance = 1 / (1 + math.exp(-logit - CONFIDENCE_WEIGHT * (confidence.rank_factor(hits[0].memory) - 1)))
    return Judgement(hits, chance / fitted["threshold"], hits[0].score - COMPANION_MARGIN, "meaning")


def features(hit: Hit, hits: list[Hit], prompt: str, leaning: float) -> dict[str, float]:
    others = sorted((one.cosine for one in hits if one.cosine is not None), reverse=True)[MAX_NOTES:10]
    return {
        "cosine": hit.cosine or 0.0,
        "keywords": min(2.0, max(0.0, hit.keywords - CHANCE_KEYWORDS)),
        "background": min(MAX_BACKGROUND, max(MIN_BACKGROUND, sum(others) / max(1, len(others)))),
        "length": math.log(1 + min(60, len(query_terms(prompt)))),
        "leaning": leaning,
    }
