"""`lstack model`."""

from __future__ import annotations

from lstack.cli import output
from lstack.cli.command import Call, argument, command
from lstack.memory import stats
from lstack.memory.embeddings import catalog, indexing, installing

_DUTIES = {
    catalog.FAST: "embeds for hooks, the CLI and MCP",
    catalog.SEARCH: "embeds for the CLI and MCP; it is too slow for hooks, which keep theirs",
    catalog.RERANKER: "reorders the best results of the CLI and MCP",
}


@command(
    "model install",
    argument("model", nargs="?", default="default", help=f"a hub name, a folder, or {', '.join(catalog.ALIASES)}"),
)
def install(call: Call) -> None:
    role, model = installing.install(call.args.model, call.scope.config.model_device)
    indexing.drop_unused(call.store.db)
    record = next(one for one in stats.of_models(call.store.db) if one["role"] == role)
    waiting = (
        record["missing"] and "\nThe MCP server embeds your notes in the background, or run `lstack memory embed-all`."
    )
    call.report(record, f"{model.name} now {_DUTIES[role]}.{waiting or ''}")


@command("model status")
def status(call: Call) -> None:
    records = stats.of_models(call.store.db)
    columns = ("role", "name", "kind", "backend", "vectors", "missing", "problem")
    rows = [[record[name] for name in columns] for record in records]
    call.report(
        records, output.table(columns, rows, "No model is installed. `lstack model install` fetches the default.")
    )


@command("model remove", argument("role", choices=(catalog.SEARCH, catalog.RERANKER)))
def remove(call: Call) -> None:
    models = catalog.installed()
    removed = models.pop(call.args.role, None)
    catalog.save(models)
    indexing.drop_unused(call.store.db)
    text = f"{removed.name} is no longer used. Its files stay in {removed.folder}." if removed else "There was none."
    call.report({"role": call.args.role, "name": removed and removed.name}, text)
