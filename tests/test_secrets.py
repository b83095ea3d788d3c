import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lstack.core.redact import redact
from lstack.core.secret_patterns import PATTERNS
from support import mcp_client
from support.user import marker

SECRET = "u8Jk2Lm9Qw4Er7Ty1Zx5Cv3Bn6As0Df2Gh4J"
KEY = "ghp_" + SECRET


def written(user):
    """All that we wrote, folded as the index folds it."""
    folders = (user.claude / "memory", user.claude / "logs")
    return b"".join(data for folder in folders for data, _ in user.files(folder).values()).lower()


@pytest.mark.parametrize("name, _literals, _pattern, sample", PATTERNS, ids=[row[0] for row in PATTERNS])
def test_each_pattern_takes_its_sample_and_nothing_around_it(name, _literals, _pattern, sample):
    start, _, rest = sample.partition("|")
    redacted = redact(f"before {start}{rest} after")
    assert f"[REDACTED:{name}]" in redacted and rest[:6] not in redacted
    assert redacted.startswith("before ") and redacted.endswith(" after")
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        '{"api_key": "hunter22"}',
        "password: hunter22",
        "export AWS_SECRET_ACCESS_KEY=hunter22/abc",
        "GET /x?access_token=hunter22&y=1",
        "API key: hunter22c5b4a39281706",
        "DB_PASSWORD=2024-hunter22!x",
        "DB_PASSWORD=%a&hunter22",
        "JWT_SECRET_PROD=hunter22c5b4 OPENAI_KEY=hunter22c5b4a39281706",
        "aws configure set aws_secret_access_key hunter22/K7MDENG",
        "The staging password for admin is hunter22.",
        "password: `hunter22`, **Password:** hunter22, password:hunter22",
        "Uid=sa;Pwd=hunter22;Db=x WITH PASSWORD 'hunter22' <password>hunter22</password>",
        "docker login -u me -p hunter22 && redis-cli -a hunter22 && login --password hunter22",
        "redis://:hunter22@cache",
        "https://me:p@hunter22@host/x",
        "-----BEGIN PRIV" + "ATE KEY-----\nhunter22hunter22hunter22",
    ],
)
def test_secrets_known_by_their_place(text):
    assert "hunter22" not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "the task-list and the risk-assessment-for-production-deploys use sk-learn",
        "max_tokens=4096, token: expired, key: use-wal",
        "password = request.form['password']",
        "API_KEY=$API_KEY TOKEN=<your token> secret=process.env.SECRET",
        "commit 1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d at http://localhost:3000/@me",
        "Bearer authentication is used, and the password is hashed.",
        "fetch(url, {credentials: 'include'}) gives Unexpected token: 'export'",
        "connect(password=password, pad_token=eos_token, first_pass=lexer)",
        "GOOGLE_APPLICATION_CREDENTIALS=service-account.json TOKEN_URL=https://example.com/v2",
        "Auth token: RS256-signed JWT; the cache key is user:42:profile",
        "find /var/lib/mysql -print; the password reset-flow-2 and the token refresh",
        "docker run mysql -p3306:3306",
    ],
)
def test_look_alikes_stay(text):
    assert redact(text) == text


@given(st.text(), st.sampled_from(" \n\"'=(:"), st.text())
def test_a_key_goes_wherever_it_stands(before, separator, after):
    assert SECRET not in redact(f"{before}{separator}{KEY} {after}")


@pytest.mark.parametrize("piece", ["token", "password=", "sk-", "eyJ", "://a:", "curl ", "bearer "])
def test_repetitive_text_does_not_hang(piece):
    assert redact(piece * 20_000 + f" {KEY}").endswith("]")


def test_a_key_by_any_route_is_in_no_file(user):
    user.git("remote", "add", "origin", f"https://me:{KEY}@example.com/a/b.git")
    user.git("commit", "--allow-empty", "-qm", f"Use {KEY}")
    user.git("checkout", "-qb", f"try/{KEY}")
    assert SECRET not in user.start().context
    user.prompt(f"my key is {KEY}")
    user.prompt("x " * 1990 + KEY + " y" * 9000)
    user.reply(marker("a", f"Use {KEY}.", tags=KEY, files=KEY) + "\n" + marker(KEY, "Bad key.", type=KEY))
    user.reply(marker(KEY.lower(), "A key as the key."))
    user.add("b", KEY, "--tag", KEY, "--file", KEY, "--branch", KEY)
    user.load([{"key": "c", "insight": KEY, "metadata": {KEY: [KEY]}}])
    user.cli("memory", "add", KEY)
    user.send("Stop", f"junk {KEY}")
    assert SECRET not in user.bash(f"TOKEN={KEY} terraform destroy -var t={KEY}").reason
    user.after("Bash", command=f"login {KEY}", error=f"bad token {KEY}")
    with user.store_locked():
        user.prompt(f"locked {KEY}")
        user.reply(marker("d", KEY))
        assert SECRET[:12].lower().encode() not in written(user)
        private = [*user.files(user.claude / "logs"), *user.files(user.claude / "memory")]
        assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o600}
    assert sorted(user.keys()) == ["a", "b", "c", "d"]


def test_a_key_over_mcp_is_in_no_file(default_user):
    with mcp_client.connect(default_user) as server:
        server.call("memory_store", content=f"Use {KEY}", tags=[KEY])
        server.call("memory_store", content=f"{KEY} works", type="tool")
    assert SECRET[:12].lower().encode() not in written(default_user)


def test_users_add_patterns_and_a_bad_one_spoils_no_other(user):
    user.configure(redact_patterns=["(", r"acme-\d+"])
    done = user.cli("memory", "add", "Log in with acme-123 today.", "--json")
    assert "with [REDACTED:custom] today" in done.stdout
    assert "redact_patterns[0] is not a regular expression" in done.stderr
