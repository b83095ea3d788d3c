"""Secrets with no shape of their own, known by the name that they are given: `DB_PASSWORD=...`.

One pattern finds a name and its value. Code, prose and error messages have such pairs too, so
`is_secret` then weighs the name, the separator and the value.
"""

from __future__ import annotations

import re

LITERALS = ("pass", "pwd", "secret", "token", "credential", "key")
PATTERN = (
    r"(?i)(?P<name>(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credentials?|key)(?:[_-][a-z0-9_]{1,20})?)\b"
    r"(?P<joint>[\\\"'*`]{0,2}[ \t]{0,8}(?:=>|:=|[:=>])(?:\*\*)?[ \t]{0,8}| (?:(?:for|of) \S{1,40} )?is:? | )"
    r"(?=\\?(?P<quote>[\"'`])(?P<quoted>[^\n\"'`\\]{4,500})\\?(?P=quote)"
    r"|(?P<bare>(?:(?!&\w{1,30}=|</|;\w{1,30}=)[^\s\"'`]){3,500}(?<![,;.)])))"
)
_NO_LITERAL = r"[$<{\[(~=*]|%[s({]|%\w+%|\.{0,2}/\w+/|\w+://|[\w.]+[(\[]|[\w/-]+\.[a-z]{2,5}$|\w+(?:\.[A-Za-z_]+)+$"
_NO_SECRET = ("true", "false", "null", "none", "undefined", "required", "string", "include")


def is_secret(before: str, name: str, joint: str, value: str, *, is_quoted: bool) -> bool:
    """`before` is the text just ahead of the name."""
    if re.match(_NO_LITERAL, value) or value.lower() in _NO_SECRET or (value.isdigit() and len(value) < 6):
        return False
    kind = name.lower().replace("-", "_").partition("_")[0]
    if kind == "key":
        is_named = re.search(r"(?i)(?:api|access|account|auth|encryption|master|private|secret|signing)[ _-]?$", before)
        if not is_named:
            return name.isupper() and before.endswith("_") and len(value) >= 16 and _looks_made_up(value)
    if kind == "pass" and not (name.isupper() and before.endswith("_")):
        return len(value) >= 8 and joint.strip() != "" and _looks_made_up(value)
    is_assigned = joint.strip() not in ("", "is", "is:") and " is" not in joint
    is_plain_name = "_" not in name and "-" not in name  # not TOKEN_URL or password_field
    is_a_variable = not is_quoted and re.fullmatch(rf"(?i)[a-z_]*{kind}[a-z_]*", value) and not name.isupper()
    is_password = kind.startswith(("pass", "pwd"))
    if is_plain_name and not is_a_variable:
        if name.isupper() and kind != "credentials" and (is_assigned or is_quoted):
            return True
        if is_password and is_assigned and (is_quoted or joint in ("=", ">")):
            return True
    if not is_assigned and " is" not in joint and not (is_password or before.endswith(("_", "-"))):
        return len(value) >= 20 and _looks_made_up(value)  # "token <value>" in prose
    return len(value) >= (6 if is_password else 8) and _looks_made_up(value)


def _looks_made_up(value: str) -> bool:
    """Not words joined by hyphens, and not the name of an algorithm."""
    if " " in value or re.match(
        r"(?i)(?:[rhe]s|sha|aes|utf|base|argon|oauth|pbkdf|ed)-?\d+(?:id|url)?(?:-\w+)*$", value
    ):
        return False
    if re.fullmatch(r"(?:[A-Za-z]+|\d{1,2})(?:[-_](?:[A-Za-z]+|\d{1,2}))*[!?:]?", value):
        return len(value) >= 24 and sum(map(str.isupper, value)) >= 6 and not value.isupper()
    return any(character.isdigit() or character in "!@#$%^&*+" for character in value)
