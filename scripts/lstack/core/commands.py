"""Every `lstack` command: what it does, an example, and what it can do that needs the user's say.

The table is here, below the CLI, because the hooks must know the effects too.
"""

LOOSENS = "loosens a guard"
GRANTS_TRUST = "grants trust"
DELETES = "deletes"
OVERWRITES = "overwrites"

GROUPS = {
    "learn": "Typed learnings, each with a key, a source and a history",
    "memory": "Observations, and the store as a whole",
}

# name: (summary, example arguments, effect or None)
COMMANDS = {
    "search": ("Search everything that is remembered here", '"jwt clock skew"', None),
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
    "memory add": ("Save an observation", '"Staging is reset every Monday" --tag staging', None),
    "memory forget": ("Delete an observation for good", "31", DELETES),
    "memory stats": ("Show what the store holds and how it is searched", "--json", None),
    "memory prune": ("Delete old observations", "--days 90 --dry-run", DELETES),
    "install": ("Install lstack into Claude Code, or change its level", "--yes --minimal", OVERWRITES),
    "uninstall": ("Remove lstack and keep the memory", "--yes", LOOSENS),
    "mcp": ("Serve the memory over MCP on stdin and stdout", "", None),
}  # fmt: skip
