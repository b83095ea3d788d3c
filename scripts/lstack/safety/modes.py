"""What each safety mode does with each level of rule."""

from __future__ import annotations

from lstack.core.config import SAFETY_MODES
from lstack.safety.rules.rule import ASK, BLOCK, RISKY

OFF, STANDARD, CAREFUL, STRICT = SAFETY_MODES
PASS, CONFIRM, DENY = "pass", "ask", "deny"

DECISIONS = {
    OFF: {RISKY: PASS, ASK: PASS, BLOCK: DENY},
    STANDARD: {RISKY: PASS, ASK: CONFIRM, BLOCK: DENY},
    CAREFUL: {RISKY: CONFIRM, ASK: CONFIRM, BLOCK: DENY},
    STRICT: {RISKY: DENY, ASK: DENY, BLOCK: DENY},
}
MEANINGS = {
    OFF: "only the hard blocks apply",
    STANDARD: "asks about what undo cannot restore",
    CAREFUL: "asks about every risky command",
    STRICT: "denies every risky command",
}


def is_looser(mode: str, than: str) -> bool:
    return SAFETY_MODES.index(mode) < SAFETY_MODES.index(than)
