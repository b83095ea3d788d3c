"""`lstack undo`."""

from __future__ import annotations

import os
from typing import Any

from lstack.cli import output
from lstack.cli.command import Call, argument, command, flag
from lstack.core import clock
from lstack.core.errors import LstackError
from lstack.core.text import counted, one_line
from lstack.safety.undo import restore, snapshots
from lstack.safety.undo.snapshots import FOLDER, Snapshot

MAX_SHOWN = 40


@command(
    "undo",
    argument(
        "id", nargs="?", help="the snapshot to preview or restore; with --yes or --dry-run, the latest by default"
    ),
    argument("--path", action="append", default=[], help="only this file or folder, from the repo's root; repeatable"),
    flag("--everything", help="also roll back files that changed since, but not by the command"),
    flag("--list", help="list the snapshots, as with no arguments"),
    flag("--all-projects", help="list every folder's"),
    flag("--dry-run", help="only preview"),
    flag("--yes", "-y", help="restore it"),
)
def undo(call: Call) -> None:
    args = call.args
    found = (
        list(snapshots.newest_first()) if args.id or args.all_projects else restore.belonging_to(call.scope.checkout)
    )
    if args.list or not (args.id or args.yes or args.dry_run):
        _list(call, found)
        return
    snapshot = next((one for one in found if args.id in (None, one.id)), None)
    if not snapshot:
        raise LstackError(
            f"there is no snapshot {args.id or 'of this folder'}. `lstack undo --all-projects` lists them."
        )
    root = restore.root_of(snapshot, call.scope.checkout)
    steps = restore.plan(snapshot, root, [os.path.normpath(path) for path in args.path], everything=args.everything)
    changes = [{"action": step.action, "path": step.entry["path"]} for step in steps if step.entry["kind"] != FOLDER]
    record = {**_record(snapshot), "root": root, "changes": changes, "restored": False, "undo_id": None}
    lines = [f"Snapshot {snapshot.id} of {root}, from before: {snapshot.about['command']}"]
    lines += [f"  {change['action']:9} {one_line(change['path'])}" for change in changes[:MAX_SHOWN]]
    lines += [f"  and {len(changes) - MAX_SHOWN:,} more"] if len(changes) > MAX_SHOWN else []
    blocked = [step for step in steps if step.action == restore.BLOCKED]
    if all(step.action == restore.KEEP for step in steps):
        call.report(record, "\n".join([*lines, "There is nothing to restore."]))
    elif args.dry_run or not args.yes:
        call.report(record, "\n".join([*lines, f"To restore it: lstack undo {snapshot.id} --yes"]))
    else:
        before = restore.restore(snapshot, root, steps)
        lines.append(f"Restored{' in part' if blocked else ''}. To take this back: lstack undo {before.id} --yes")
        call.report({**record, "restored": True, "undo_id": before.id}, "\n".join(lines))
        if blocked:
            raise LstackError(
                f"{counted(len(blocked), 'path')} could not be restored, since something of another kind is in the way "
                f"of {blocked[0].entry['path']}. Move it aside, and run `lstack undo {snapshot.id} --yes` again."
            )


def _list(call: Call, found: list[Snapshot]) -> None:
    records = [_record(snapshot) for snapshot in found]
    columns = ["id", "created_at", "files", *(["root"] if call.args.all_projects else []), "command"]
    table = output.table(columns, [[record[name] for name in columns] for record in records], "No snapshots here.")
    call.report(records, table + ("\n`lstack undo ID` previews one, and --yes restores it." if found else ""))


def _record(snapshot: Snapshot) -> dict[str, Any]:
    about = snapshot.about
    return {
        "id": snapshot.id,
        "created_at": clock.iso(about["at"]),
        **{n: about[n] for n in ("root", "files", "bytes", "command")},
    }
