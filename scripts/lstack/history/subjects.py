"""What a decision is about, and whether a later one replaces it."""

from __future__ import annotations

import re

from lstack.memory.terms import split, stem
from lstack.memory.vocabulary import STOP_WORDS

REPLACES, CONFLICTS = "replaces", "conflicts"

# A project has one of each for a purpose, so choosing another of a kind replaces the first.
RIVALS = """
    npm pnpm yarn bun | pip poetry uv pipenv pdm conda | jest vitest mocha ava | pytest unittest | cypress playwright selenium
    | postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cassandra | redis valkey memcached | kafka rabbitmq sqs nats
    | react vue svelte angular solid | redux zustand mobx jotai | webpack vite esbuild rollup parcel | express fastify koa hono
    | django flask fastapi | prisma drizzle typeorm sequelize knex | rest graphql grpc trpc | tabs spaces | aws gcp azure
    | prettier biome black ruff | terraform pulumi cdk | tailwind sass bootstrap | axios fetch ky | requests httpx aiohttp
    | typescript javascript | zod yup joi | moment dayjs luxon | squash rebase | camelcase snakecase kebabcase | jwt cookies
"""
_RIVAL_STEMS = [set(map(stem, kind.split())) for kind in RIVALS.split("|")]
_STORES = "postgres redis kafka jwt"  # for one stated purpose, these kinds are rivals of each other too
_FILLER = frozenset(
    stem(word)
    for word in """use used using go going went switch move migrate back stick keep pick chose choose decide decided decision
    settle adopt standardize standardise prefer always actually instead change changed mind scratch again longer anymore forward
    project repo codebase store storage stored layer backend library tool framework new default going future stop drop ditch
    avoid allow allowed btw fyi oh way also final plan gonna replace swap revert ll handle""".split()
)
_REASON = r"(?i)[,;(\s-]+(?:because|since|cuz|cause|bc|so that|as it|as they)\b.*"
_AGAINST = r"\b(?:instead of|rather than|not|never|don'?t|no longer|no more|no|over|(?:away )?from(?! now| here)|stop|drop(?:ping)?|ditch(?:ing)?|avoid|replac(?:e|ing))\b"
_FOR = r"\b(?:but|to|with|use|using|always|only)\b|[,;:]"
_PURPOSE = r"\b(?:for|as|in(?= (?:the )?(?:tests?|ci|dev\w*|prod\w*|staging|front\w*|back\w*|scripts?)\b))\b"
_HOLDER = r"^(.{3,60}?)\b(?:(?:will|should|must|now)(?: be)? )?(?:(?:lives?|go(?:es)?|stays?|stored|kept|runs?|belongs?) (?:in|on|into|through)|uses?|moves? to)\b(.*)"
_REVERSAL = r"\b(?:actually|instead|switch\w*|mov(?:e|ing)|migrat\w+|back to|changed? (?:my|our|of)|scratch|no longer|anymore|replac\w+|after all|revert\w*)\b"


class Subject:
    """`chosen` and `rejected` are the options that it names, and `purpose` is what for."""

    def __init__(self, text: str) -> None:
        text = re.sub(_REASON, "", text).lower().replace("\u2019", "'")
        self.words = _words(text)
        self.is_reversal = bool(re.search(_REVERSAL, text))
        self.chosen: set[str] = set()
        self.rejected: set[str] = set()
        self.purpose: set[str] = set()
        text = re.sub(r"\b(?:store|keep|put) (.{3,40}?) (?:in|on) ", r"for \1, use ", text)
        if (holder := re.match(_HOLDER, text)) and _words(holder[1]) and not re.search(f"{_AGAINST}|,", holder[1]):
            text = f"for {holder[1]}, use {holder[2]}"
        text = re.sub(
            r"\b(?:switch\w*|mov\w+|migrat\w+) (?!to|from|back|away)(.{3,40}?) (from|to|back to)\b", r"for \1, \2", text
        )
        into = self.chosen
        for position, piece in enumerate(re.split(f"({_AGAINST}|{_FOR}|{_PURPOSE})", text)):
            if position % 2 == 0:
                into.update(_words(piece))
            elif re.fullmatch(_AGAINST, piece):
                into = self.rejected
            elif piece in ("for", "as", "in"):
                into = self.purpose
            elif into is not self.rejected or self.rejected:  # "never use X" is still against X
                into = self.chosen
        self.purpose -= self.chosen | self.rejected
        self._related = self.words.union(*(_RIVAL_STEMS[kind] for kind in _kinds(self.chosen | _words(_STORES))))

    def may_concern(self, stems: set[str]) -> bool:
        """A quick test, to spare reading every decision closely."""
        return not stems.isdisjoint(self._related)

    def relation_to(self, earlier: Subject) -> str | None:
        """REPLACES, CONFLICTS when unsure, or None for another subject."""
        if self.words == earlier.words:
            return REPLACES
        contradicts = _is_most_of(self.rejected, earlier.chosen) or _is_most_of(self.chosen, earlier.rejected)
        ours, theirs = _kinds(self.chosen), _kinds(earlier.chosen)
        is_other_choice = bool(self.chosen and earlier.chosen) and self.chosen.isdisjoint(earlier.chosen)
        is_rival = is_other_choice and bool(ours & theirs)
        stores = _kinds(_words(_STORES))
        is_other_store = is_other_choice and bool(ours & stores and theirs & stores)
        if self.purpose and self.purpose == earlier.purpose:
            may_differ = is_other_choice and not (ours and theirs)
            if (
                contradicts
                or is_rival
                or is_other_store
                or self.chosen == earlier.chosen
                or (may_differ and self.is_reversal)
            ):
                return REPLACES
            return CONFLICTS if may_differ and len(self.chosen | earlier.chosen) <= 4 else None
        if self.purpose and earlier.purpose:
            is_nested = self.purpose < earlier.purpose or earlier.purpose < self.purpose
            return CONFLICTS if is_nested and (contradicts or is_rival or is_other_store) else None
        is_bare = not (self.purpose or earlier.purpose) and len(self.chosen | earlier.chosen) <= 3
        if (contradicts and (not self.purpose or self.is_reversal)) or (
            is_rival and (is_bare or (self.is_reversal and not self.purpose))
        ):
            return REPLACES
        return CONFLICTS if contradicts or is_rival or (is_other_store and self.is_reversal) else None


def _words(text: str) -> set[str]:
    """Numbers aside, so that a new limit replaces the old one."""
    words = (word.replace("postgresql", "postgres") for word in split(re.sub(r"\b\d[\w.]*", "", text)))
    return {stem(word) for word in words if word not in STOP_WORDS} - _FILLER


def _is_most_of(words: set[str], others: set[str]) -> bool:
    return bool(words & others) and 2 * len(words & others) > max(len(words), len(others)) - (
        min(len(words), len(others)) == 1
    )


def _kinds(words: set[str]) -> set[int]:
    return {number for number, kind in enumerate(_RIVAL_STEMS) if not words.isdisjoint(kind)}
