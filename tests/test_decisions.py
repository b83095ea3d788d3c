import json
from statistics import mean

import pytest

from lstack.history import cues, statements
from lstack.history.subjects import CONFLICTS, REPLACES, Subject
from support.client import text_of
from support.user import REPO, recorded

REDIS, POSTGRES = "We decided to use Redis for sessions.", "Actually, let's use Postgres for sessions instead."
CACHE = "We decided to use Redis for caching."


def current(user, *flags):
    return [one["text"] for one in user.json("brain", "decisions", "list", *flags)]


@pytest.mark.parametrize("row", cues.CUES, ids=lambda row: row[2])
def test_each_row_of_cues_meets_its_example(row):
    assert cues.meets(cues.normal(row[3]), row[4])


def test_the_tuning_set_meets_the_goals():
    rows = [
        json.loads(line)
        for line in (REPO / "bench/data/decisions-tuning.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    found, mistaken = (
        mean(bool(statements.stated(row["prompt"])) for row in rows if row["decision"] == label)
        for label in (True, False)
    )
    assert found >= 0.75 and mistaken <= 0.08


@pytest.mark.parametrize(
    "prompt",
    [
        "Should we use Redis for sessions?",
        "What if we went with Postgres from now on",
        "For now just use SQLite.",
        "Don't touch the migrations for this change.",
        "Summarise this:\nWe decided to use Kafka for all events.",
        "```\nWe decided to use Kafka for all events.\n```",
        'Their README says "we always use tabs in this repo".',
    ],
)
def test_what_is_no_decision(prompt):
    assert statements.stated(prompt) == []


@pytest.mark.parametrize(
    "earlier, later, relation",
    [
        (REDIS, POSTGRES, REPLACES),
        (POSTGRES, "Let's go back to Redis for sessions.", REPLACES),
        ("Use Redis for session storage.", "Sessions will live in Postgres from now on.", REPLACES),
        ("We store sessions in Redis.", "Switch sessions from Redis to DynamoDB.", REPLACES),
        ("Always use npm.", "From now on use pnpm, never npm.", REPLACES),
        ("Let's use Jest.", "We're switching to Vitest.", REPLACES),
        ("Never use lodash.", "Actually, use lodash from now on.", REPLACES),
        ("Responses must stay under 200ms.", "Responses must stay under 500ms.", REPLACES),
        (REDIS, CACHE, None),
        ("Use Postgres for orders.", "From now on we cache with Redis.", None),
        ("Use Postgres in production.", "From now on use SQLite in tests.", None),
        (REDIS, "Never use Redis in tests.", None),
        ("Use pytest for tests.", "Use pytest-cov for tests.", None),
        ("Use Jest for tests.", "From now on use factories for tests.", CONFLICTS),
        (CACHE, "Use Postgres instead of Redis for sessions.", None),
        ("Use pytest for Python.", "Use ruff for Python.", None),
        ("Never push to main.", "Never push to staging.", None),
        ("Use Redis for admin sessions.", "Use Postgres for guest sessions.", None),
        (REDIS, "Use Postgres for admin sessions.", CONFLICTS),
        ("Use Sentry for monitoring.", "Use Grafana for monitoring.", CONFLICTS),
    ],
)
def test_what_a_later_decision_does_to_an_earlier(earlier, later, relation):
    assert Subject(later).relation_to(Subject(earlier)) == relation


def test_a_decision_is_kept_in_the_users_words_with_its_reason(user):
    said = "We decided to use Postgres for billing because we need transactions."
    assert "lstack forget 1" in user.prompt(f"Fix the header. {said} Then run the tests.").notice
    user.cli("dream")
    (one,) = user.json("brain", "decisions", "list")
    assert (one["text"], one["rationale"], one["source"], one["type"]) == (
        said,
        "we need transactions",
        "user-stated",
        "choice",
    )
    assert 5 <= one["confidence"] <= 10


def test_a_then_b_then_a_is_one_answer_a_whole_history_and_leaves_a_neighbour_alone(user):
    again = "Let's go back to Redis for sessions."
    for prompt in (REDIS, CACHE, POSTGRES, again):
        user.prompt(prompt)
    assert current(user) == [again, CACHE]
    last, middle, _, first = user.json("brain", "decisions", "list", "--history")
    assert (first["valid_to"], middle["valid_to"], last["valid_to"]) == (middle["valid_from"], last["valid_from"], None)


def test_forgetting_a_wrong_decision_brings_back_the_one_that_it_replaced(user):
    user.prompt(REDIS)
    assert f'in place of "{REDIS}"' in user.prompt(POSTGRES, "s2").notice
    user.cli("forget", 2)
    assert current(user) == [REDIS]


def test_when_unsure_both_stay_and_are_flagged(user):
    for tool in ("Sentry", "Grafana"):
        user.prompt(f"We decided to use {tool} for monitoring.")
    assert [one["conflicts_with"] for one in user.json("brain", "decisions", "list")] == [[1], [2]]
    assert "may conflict" in user.start("s2").context


def test_machine_text_decides_nothing_and_the_models_proposal_is_only_a_candidate(user):
    user.prompt(recorded("UserPromptSubmit-task-notification")["prompt"].replace("There are no tests.", f"\n{REDIS}\n"))
    user.before("CronCreate", prompt=CACHE)
    user.prompt(CACHE)
    user.reply("I recommend Kafka for the event queue. The cause is probably a leaking socket.")
    user.fire("SessionEnd", reason="other")
    user.cli("dream")
    assert current(user) == [] and current(user, "--candidates") == ["I recommend Kafka for the event queue."]
    assert "Kafka" not in user.start("s2").context + user.prompt("kafka event queue leaking socket", "s2").context


def test_three_come_once_in_a_context_and_again_after_a_change(user):
    subjects = ("Stripe for payments", "Vitest for unit tests", "Tailwind for styling", "Redis for sessions")
    for subject in subjects:
        assert user.prompt(f"We decided to use {subject}.").context == ""
    started = user.start("s2").context
    assert started.count("[decision") == 3 and user.prompt("hello", "s2").context == ""
    (left_out,) = (one for one in subjects if one not in started)
    assert left_out in user.prompt(f"how is {left_out} set up?", "s2").context
    user.prompt("Change of plan: we decided to use Adyen for payments instead, from now on.")
    assert "Adyen" in user.prompt("hello again", "s2").context


def test_under_a_lock_dreaming_finds_it_later(user):
    with user.store_locked():
        user.prompt(REDIS)
    user.cli("dream")
    assert current(user) == [REDIS]


@pytest.mark.client
def test_in_the_real_client_a_decision_is_known_and_once_reversed_only_the_new_one(user):
    user.talk(f"Tidy the login page. By the way, {REDIS.lower()}")
    assert "redis for sessions" in text_of(user.talk("hello").requests[0])
    user.talk(POSTGRES)
    user.cli("dream")
    run = user.talk("tidy the login page; where do sessions live?")
    assert run.saw(POSTGRES) and not run.saw("redis")
