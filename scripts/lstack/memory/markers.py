"""Reading `[LSTACK_LEARNING]` blocks, as models really write them."""

from __future__ import annotations

OPEN, CLOSE = "[LSTACK_LEARNING]", "[/LSTACK_LEARNING]"
TAG = "lstack-learning"
FIELDS = ("type", "key", "insight", "confidence", "source", "tags", "files", "scope")
_OTHER_NAMES = {"tag": "tags", "file": "files"}
_DECORATION = " \t>*`-"  # indents, quotes, bullets, bold and code


class Block:
    def __init__(self) -> None:
        self.fields: dict[str, str] = {}
        self.problem = f"it has no closing {CLOSE}"


def parse(reply: str) -> list[Block]:
    """A block opens at the start of a line, so a sentence that mentions the marker opens none."""
    blocks: list[Block] = []
    block, field = None, ""
    for line in reply.splitlines():
        content, closes, _ = line.partition(CLOSE)
        opening = content.lstrip(_DECORATION)
        rest = opening[len(OPEN) :].strip(_DECORATION)
        if opening.upper().startswith(OPEN) and (not rest or rest.partition(":")[0].lower() in FIELDS):
            block, field, content = Block(), "", rest
            blocks.append(block)
        if block:
            field = _read_line(block.fields, content, field)
        if block and closes:
            block.problem, block = "", None
    return blocks


def _read_line(fields: dict[str, str], line: str, field: str) -> str:
    """Returns the field that a wrapped line would go on with."""
    name, colon, value = line.partition(":")
    name = name.strip(_DECORATION).lower()
    name = _OTHER_NAMES.get(name, name)
    if colon and name in FIELDS and name not in fields:
        value = value.removeprefix("**").strip()
        if name == "insight":
            fields[name] = "" if value in ("|", ">") else value
        else:
            fields[name] = value.strip("`\"'[]")
        return name
    if field == "insight" and line.strip(_DECORATION):
        fields[field] = f"{fields[field]} {line.strip().removeprefix('> ')}".strip()
    return field
