"""Every `lstack` command: what it does, an example, and what it can do that needs the user's say.

The table is here, below the CLI, because the hooks must know the effects too. For a command
that may tighten as well as loosen, `safety/loosening.py` looks at the arguments.
"""

LOOSENS = "loosens a guard"
GRANTS_TRUST = "grants trust"
DELETES = "deletes"
OVERWRITES = "overwrites"

GROUPS = {
    "learn": "Typed learnings, each with a key, a source and a history",
    "memory": "Observations, and the store as a whole",
    "brain": "What was decided",
    "brain decisions": "Decisions, taken from what you typed",
    "import": "Bring in memory from elsewhere",
    "model": "The models behind semantic search",
    "safety": "What the gate does with risky commands in a session",
}

# name: (summary, example arguments, effect or None)
COMMANDS = {
    "search": ("Search everything that is remembered here", '"jwt clock skew"', None),
    "why": ("Show what was injected lately and why, or try a prompt", '"the login keeps failing"', None),
    "status": ("Show this project's episodes, artifacts and LLM spending", "--json", None),
    "brain decisions list": ("List the current decisions", "--history", None),
    "import transcripts": ("Read this project's past Claude Code sessions", "", GRANTS_TRUST),
    "dream": ("Do all pending background work now", "", None),
    "forget": ("Erase a memory or a whole session for good", "--session 4d7a1620", DELETES),
    "reset": ("Delete all that is remembered about this project", "--force", DELETES),
    "off": ("Keep and recall no text, in this session or project", "--project", "stops your rules and notes from being recalled"),
    "on": ("Keep and recall again", "--project", "ends a private session or project"),
    "learn add": ("Save a learning; its key's earlier one becomes history", '--type pitfall --key token-expiry --insight "Refresh fails past 30s of clock skew"', None),
    "learn search": ("Search learnings", '"clock skew" --type pitfall', None),
    "learn list": ("List learnings, newest first", "--type preference", None),
    "learn show": ("Show one learning and its history", "12", None),
    "learn promote": ("Trust a learning", "--id 12", GRANTS_TRUST),
    "learn demote": ("Stop trusting a learning", "--id 12", None),
    "learn forget": ("Delete a learning and its history for good", "--id 12", DELETES),
    "learn stats": ("Count learnings by type, source and trust", "--json", None),
    "learn prune": ("Delete old, faded or superseded learnings", "--older-than-days 120 --confidence-below 3 --dry-run", DELETES),
    "learn export": ("Write all learnings, with their history, as JSON Lines", "> learnings.jsonl", None),
    "learn import": ("Add the learnings of a JSON Lines file", "learnings.jsonl", OVERWRITES),
    "learn migrate-observations": ("Turn observations into learnings", "--dry-run", None),
    "learn embed-all": ("Embed the learnings that lack a vector", "", None),
    "memory add": ("Save an observation", '"Staging is reset every Monday" --tag staging', None),
    "memory forget": ("Delete an observation for good", "31", DELETES),
    "memory stats": ("Show what the store holds and how it is searched", "--json", None),
    "memory prune": ("Delete old observations", "--days 90 --dry-run", DELETES),
    "memory embed-all": ("Embed whatever lacks a vector", "", None),
    "model install": ("Install a model from the Hugging Face hub or a folder", "sentence-transformers/all-mpnet-base-v2", OVERWRITES),
    "model status": ("Show the installed models and their vectors", "--json", None),
    "model remove": ("Stop using the search model or the reranker", "reranker", OVERWRITES),
    "safety status": ("Show a session's mode and freeze", "--json", None),
    "safety standard": ("Ask about what undo cannot restore; the default", "", LOOSENS),
    "safety careful": ("Ask about every risky command", "", LOOSENS),
    "safety strict": ("Deny every risky command", "", None),
    "safety off": ("Keep only the hard blocks", "", LOOSENS),
    "safety allow-once": ("Let one stopped command run, once", "3f9a1c07be52", LOOSENS),
    "safety explain": ("Show the verdict on a command, without running it", "'git reset --hard'", None),
    "freeze": ("Allow edits only within the given paths", "src/auth --allow tests/auth", LOOSENS),
    "unfreeze": ("Allow edits anywhere again", "", LOOSENS),
    "guard": ("Freeze, and switch careful mode on", "--strict src/auth", LOOSENS),
    "undo": ("List, preview and restore the snapshots of uncommitted work", "--yes", OVERWRITES),
    "install": ("Install lstack into Claude Code, or change its level", "--yes --minimal", OVERWRITES),
    "uninstall": ("Remove lstack and keep the memory", "--yes", LOOSENS),
    "hook": ("Handle a hook event, as settings.json has Claude Code do", "Stop", None),
    "mcp": ("Serve the memory over MCP on stdin and stdout", "", None),
}  # fmt: skip


def split(arguments: list[str]) -> tuple[str, list[str]]:
    """The command's name, and the other arguments. Global options may come before or within it."""
    name, rest = "", list(arguments)
    if rest[:1] == ["help"]:
        rest = [*rest[1:], "--help"]
    position = 0
    while position < len(rest) and (not name or name in GROUPS):
        if rest[position].startswith("-"):
            position += 2 if rest[position] == "--repo" else 1
        else:
            name = f"{name} {rest.pop(position)}".lstrip()
    return name, rest
