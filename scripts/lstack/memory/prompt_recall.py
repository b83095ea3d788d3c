"""The notes that match a prompt, found within a deadline."""

from __future__ import annotations

import _thread
import time

from lstack.core.errors import ModelError
from lstack.memory import recall, relevance
from lstack.memory.relevance import Judgement
from lstack.memory.search import Search
from lstack.store.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from lstack.core.config import Config
    from lstack.store.records import Selection
    from lstack.store.scope import Scope

ANSWER_SECONDS = 0.04  # kept back for the log and the answer


class Lookup:
    """`judgement` improves as the work goes on: nothing, then by keywords, then by meaning too."""

    def __init__(self, scope: Scope, prompt: str, just_said: Sequence[int] = ()) -> None:
        self._just_said = just_said  # they would match best, and crowd out what the model does not know
        self.judgement = relevance.by_keywords([])
        self.is_late = False
        self.problem = ""
        self._error: BaseException | None = None
        self._task = prompt, recall.injectable(scope), scope.config

    def run(self, seconds: float) -> None:
        """In a thread with a connection of its own, since neither numpy nor a cold disk can be interrupted."""
        busy = _thread.allocate_lock()
        busy.acquire()

        def work() -> None:
            try:
                self._judge(*self._task)
            except BaseException as error:  # noqa: BLE001 - raised again below, inside the crash boundary
                self._error = error
            busy.release()

        _thread.start_new_thread(work, ())
        self.is_late = not busy.acquire(timeout=max(0.0, seconds))
        if self._error:
            raise self._error

    def _judge(self, prompt: str, selection: Selection, config: Config) -> None:
        with Store(hurried=True, wait_ms=0) as store:
            search = Search(store.db, prompt, selection, relevance.MAX_NOTES, asked=False, without=self._just_said)
            self.judgement = relevance.by_keywords(search.by_keywords())
            try:
                hits = search.with_meaning(config)
            except ModelError as error:
                self.problem = f"recall is by keyword only: {error}"
                return
            if hits and search.meaning:
                has_vector = {hit.memory.id for hit in hits if hit.cosine is not None}
                if (
                    all(hit.memory.id in has_vector for hit in self.judgement.chosen[:1])
                    and hits[0].memory.id in has_vector
                ):
                    self.judgement = relevance.by_meaning(hits, search.text, search.meaning)


def for_prompt(scope: Scope, prompt: str, started: float, problems: list[str], just_said: list[int]) -> str:
    """`started` is when the hook began, on the monotonic clock. `just_said` are this very prompt's decisions."""
    shown = recall.shown(recall.in_context(scope, scope.session)).union(just_said)
    core = [one for one in recall.core_decisions(scope) if one.id not in shown]
    lookup = Lookup(scope, prompt, just_said)
    if scope.config.inject_on_prompt:
        lookup.run(started + scope.config.recall_deadline_ms / 1000 - ANSWER_SECONDS - time.monotonic())
    judgement = lookup.judgement
    problems += filter(None, [lookup.problem])
    if not (judgement.chosen or judgement.missed or core or just_said or lookup.is_late):
        return ""
    notes = [
        *recall.worth_telling(scope, [hit.memory for hit in judgement.chosen], shown | {one.id for one in core}),
        *core,
    ]
    subject = prompt if scope.config.capture_prompts else ""
    return recall.tell(
        scope, recall.ON_PROMPT, subject, notes, late=lookup.is_late, inherited=just_said, **details(judgement)
    )


def details(judgement: Judgement) -> dict[str, object]:
    hits = [*judgement.chosen, *judgement.missed]
    return {
        "by": judgement.by,
        "strength": round(judgement.strength, 2),
        "chosen": [hit.memory.id for hit in judgement.chosen],
        "scores": [
            [hit.memory.id, round(hit.score, 2), round(hit.keywords, 2), hit.cosine and round(hit.cosine, 2)]
            for hit in hits
        ],
    }
