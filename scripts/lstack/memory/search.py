"""The one search, over every kind of memory: keywords and meaning, fused by score.

Ranks are not fused, because then the best always ties and nothing says how good it is.
"""

from __future__ import annotations

from lstack.core import environment
from lstack.core.errors import ModelError
from lstack.core.text import clip_middle
from lstack.memory import confidence
from lstack.memory.keywords import KeywordQuery
from lstack.store import memories
from lstack.store.records import MESSAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from lstack.core.config import Config
    from lstack.memory.meaning import MeaningQuery
    from lstack.store.connection import Connection
    from lstack.store.records import Memory, Selection
    from lstack.store.scope import Scope

MAX_QUERY = 4000
MIN_CANDIDATES = 12
ASKED_CANDIDATES = 60
CHANCE_KEYWORDS = 0.7  # a prompt shares this much with some note by chance
KEYWORD_WEIGHT = 0.18  # on the scale of a cosine
MIN_COSINE = 0.2  # below it, a note that shares no word is no result
TYPICAL_COSINE = 0.3  # stands in for a note that has no vector yet
RERANKED = 20
RERANK_WEIGHT = 0.05


class Hit:
    """`cosine` is None when the note or the search has no vector."""

    def __init__(self, memory: Memory, keywords: float, cosine: float | None, score: float) -> None:
        self.memory = memory
        self.keywords = keywords
        self.cosine = cosine
        self.score = score * confidence.rank_factor(memory)


class Search:
    """In two steps, so that a hook out of time still has the first. `asked` is false for a prompt."""

    def __init__(
        self, db: Connection, text: str, selection: Selection, limit: int, *, asked: bool, without: Iterable[int] = ()
    ) -> None:
        self._db, self._selection, self._asked = db, selection, asked
        self.text = clip_middle(text, MAX_QUERY)
        self.meaning: MeaningQuery | None = None
        self._wanted = max(2 * limit, ASKED_CANDIDATES if asked else MIN_CANDIDATES)
        self._visible = set(memories.ids(db, selection)).difference(without)
        self._words = KeywordQuery(db, self.text, self._visible, search_all=asked)
        self._candidates = self._words.candidates(self._wanted)

    def by_keywords(self) -> list[Hit]:
        scored = ((memory, self._words.score(memory)) for memory in memories.by_ids(self._db, self._candidates))
        return self._ranked([Hit(memory, score, None, score) for memory, score in scored], unit=1)

    def with_meaning(self, config: Config) -> list[Hit] | None:
        """None when there is no model to ask. Raises ModelError when there should be one."""
        if not (self._visible and self.text.strip() and environment.has("numpy")):
            return None
        from lstack.memory import meaning
        from lstack.memory.embeddings.catalog import NUMPY

        model = meaning.model_for(config, in_hook=not self._asked)
        if not model or (model.backend == NUMPY and not meaning.is_english_script(self.text)):
            return None
        self.meaning = meaning.MeaningQuery(self._db, model, config.model_device, self.text)
        self.meaning.embed_newest(self._selection, 64 if self._asked else 4)
        ids = {*self._candidates, *self.meaning.candidates(self._selection, self._visible, self._wanted)}
        cosines = self.meaning.cosines(ids)
        return self._ranked(
            [self._fused(one, cosines.get(one.id)) for one in memories.by_ids(self._db, ids)], KEYWORD_WEIGHT
        )

    def _ranked(self, hits: list[Hit], unit: float) -> list[Hit]:
        if any(hit.memory.kind == MESSAGE for hit in hits):
            from lstack.memory import conversation

            conversation.rescore(self._db, self._words, hits, unit)
        return _best_first(hits)

    def _fused(self, memory: Memory, cosine: float | None) -> Hit:
        keywords = self._words.score(memory)
        telling = keywords if self._asked else max(0.0, keywords - CHANCE_KEYWORDS)
        return Hit(memory, keywords, cosine, (TYPICAL_COSINE if cosine is None else cosine) + KEYWORD_WEIGHT * telling)


def search(scope: Scope, text: str, selection: Selection, limit: int) -> list[Hit]:
    """For someone who asked. When a model fails they are told, and get what works without it."""
    query = Search(scope.store.db, text, selection, limit, asked=True)
    hits = None
    try:
        if hits := query.with_meaning(scope.config):
            hits = [hit for hit in hits if hit.keywords or (hit.cosine or 0) >= MIN_COSINE]
            _rerank(scope, query.text, hits[:RERANKED])
    except ModelError as error:
        scope.store.notices.append(f"{'reranking is off' if hits else 'searching by keyword only'}: {error}")
    return _best_first(query.by_keywords() if hits is None else hits)[:limit]


def _rerank(scope: Scope, text: str, hits: list[Hit]) -> None:
    from lstack.memory.embeddings import catalog, indexing

    if len(hits) > 1 and (model := catalog.installed().get(catalog.RERANKER)):
        logits = model.load(scope.config.model_device).rerank(text, [indexing.text_of(hit.memory) for hit in hits])
        for hit, logit in zip(hits, logits):
            hit.score += RERANK_WEIGHT * (logit - min(logits))  # never down, past those that were not reranked


def _best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.score, hit.memory.created_at), reverse=True)
