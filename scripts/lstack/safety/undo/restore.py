"""Putting a snapshot back. What that overwrites is saved first, so an undo can be undone."""

from __future__ import annotations

import os
import stat
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lstack.core import files, git
from lstack.core.errors import LstackError
from lstack.core.project import Checkout
from lstack.safety.places import is_within
from lstack.safety.undo import snapshots
from lstack.safety.undo.snapshots import ABSENT, FILE, FOLDER, LINK, Snapshot
from lstack.safety.undo.survey import Deadline

if TYPE_CHECKING:
    from lstack.safety.undo.snapshots import Entry

CREATE, OVERWRITE, DELETE, STAGE = "create", "overwrite", "delete", "stage"
KEEP = "keep"  # changed since, but not by the command
BLOCKED = "blocked"
PATIENCE_SECONDS = 600


@dataclass
class Step:
    action: str
    entry: Entry


def belonging_to(checkout: Checkout) -> list[Snapshot]:
    """By the repo, so they follow a rename, and by the path, so they outlive .git."""
    birth, here = checkout.birth(), checkout.root + os.sep

    def belongs(snapshot: Snapshot) -> bool:
        root = snapshot.about["root"] + os.sep
        is_orphan = snapshot.about["birth"] == birth and not os.path.exists(root)  # not another live worktree's
        return is_orphan or root == here or (not checkout.repo and here.startswith(root))

    return list(filter(belongs, snapshots.newest_first()))


def root_of(snapshot: Snapshot, checkout: Checkout) -> str:
    root = str(snapshot.about["root"])
    was_renamed = (
        not os.path.exists(root) and snapshot.about["birth"] == checkout.birth() and not snapshot.about.get("worktree")
    )
    return checkout.main_root if was_renamed else root


def plan(snapshot: Snapshot, root: str, only: list[str], *, everything: bool) -> list[Step]:
    """What differs from the snapshot. Reading all of it here also proves it whole before anything is written."""
    entries = [one for one in snapshot.entries() if not only or any(is_within(one["path"], path) for path in only)]
    staged = [entry for entry in entries if entry.get("staged")]
    in_tree = [entry for entry in entries if not entry.get("staged")]
    repo = git.find(root)
    steps = []
    if staged and repo and repo.root == root:
        index = snapshots.index_of(root, [entry["path"] for entry in staged], PATIENCE_SECONDS)
        steps = [
            Step(STAGE, one)
            for one in staged
            if index.get(one["path"], (None, None)) != (one.get("mode"), one.get("oid"))
        ]
    else:
        in_tree += _beside_their_files(staged, in_tree)
    for entry in entries:
        if entry["kind"] == FILE:
            snapshot.content(entry)
    steps[:0] = [Step(action, entry) for entry in in_tree if (action := _action(snapshot, root, entry))]
    return [
        step if everything or step.entry["aimed"] or step.action == CREATE else Step(KEEP, step.entry) for step in steps
    ]


def restore(snapshot: Snapshot, root: str, steps: list[Step]) -> Snapshot:
    """Returns the snapshot of what was there before."""
    steps = [step for step in steps if step.action not in (KEEP, BLOCKED)]
    in_tree, staged = ([one.entry for one in steps if (one.action == STAGE) == wanted] for wanted in (False, True))
    about = {name: snapshot.about.get(name) for name in ("birth", "worktree")}
    paths = ({entry["path"]: True for entry in entries} for entries in (in_tree, staged))
    before = snapshots.take(
        root, next(paths), next(paths), Deadline(PATIENCE_SECONDS), command=f"lstack undo {snapshot.id}", **about
    )
    for entry in reversed(in_tree):  # a folder's content before the folder
        if entry["kind"] == ABSENT:
            _clear(os.path.join(root, entry["path"]))
    for entry in in_tree:
        _put(snapshot, os.path.join(root, entry["path"]), entry)
    for entry in reversed(in_tree):
        if entry["kind"] == FOLDER:
            os.chmod(os.path.join(root, entry["path"]), entry["mode"])
    _stage(snapshot, root, staged)
    return before


def _beside_their_files(staged: list[Entry], in_tree: list[Entry]) -> list[Entry]:
    """With no index to go back into, content that was only staged becomes `<name>.staged`."""
    on_disk = {(entry["path"], entry.get("crc")) for entry in in_tree}
    only_staged = (entry for entry in staged if entry["kind"] == FILE and (entry["path"], entry["crc"]) not in on_disk)
    return [{**entry, "path": f"{entry['path']}.staged", "mode": 0o600, "staged": False} for entry in only_staged]


def _action(snapshot: Snapshot, root: str, entry: Entry) -> str | None:
    path, kind = os.path.join(root, entry["path"]), entry["kind"]
    parent = os.path.dirname(path)
    while not os.path.lexists(parent):
        parent = os.path.dirname(parent)
    if not os.path.isdir(parent) or os.path.realpath(parent) != os.path.normpath(parent):
        return None if kind == ABSENT else BLOCKED  # a file or a symlink stands where a folder was
    if not os.path.lexists(path):
        return None if kind == ABSENT else CREATE
    mode = os.lstat(path).st_mode
    if kind == ABSENT:
        return DELETE
    if stat.S_ISDIR(mode) or kind == FOLDER:
        return None if stat.S_ISDIR(mode) and kind == FOLDER else BLOCKED
    if kind == LINK:
        return None if stat.S_ISLNK(mode) and os.readlink(path) == entry["link"] else OVERWRITE
    is_same = (
        stat.S_ISREG(mode) and stat.S_IMODE(mode) == entry["mode"] and files.read_bytes(path) == snapshot.content(entry)
    )
    return None if is_same else OVERWRITE


def _clear(path: str) -> None:
    """A folder that has gained other files since stays."""
    if os.path.islink(path) or not os.path.isdir(path):
        files.remove(path)
    elif not os.listdir(path):
        os.rmdir(path)


def _put(snapshot: Snapshot, path: str, entry: Entry) -> None:
    if entry["kind"] == ABSENT:
        return
    os.makedirs(path if entry["kind"] == FOLDER else os.path.dirname(path), exist_ok=True)
    if entry["kind"] == LINK or os.path.islink(path):
        files.remove(path)
    if entry["kind"] == LINK:
        os.symlink(entry["link"], path)
    elif entry["kind"] == FILE:
        files.replace(path, snapshot.content(entry), entry["mode"])


def _stage(snapshot: Snapshot, root: str, entries: list[Entry]) -> None:
    if not entries:
        return
    for entry in entries:
        if entry["kind"] == FILE:  # git may have collected the object since
            git.run_raw(root, "hash-object", "-w", "--no-filters", "--stdin", stdin=snapshot.content(entry), timeout=60)
    no_object = "0" * len(git.run(root, "hash-object", "--stdin") or "")
    lines = (f"{entry.get('mode', 0)} {entry.get('oid', no_object)}\t{entry['path']}\0" for entry in entries)
    if git.run_raw(root, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)), timeout=60) is None:
        raise LstackError("the files are back, but git's index could not be written. When git is idle, undo again.")
