"""Snapshots on disk, in memory/snapshots/. They need neither the database nor .git.

`<name>.json` has a line about the snapshot and a line of entries. `<name>.pack` has the raw bytes,
end to end: a git tree would put filtered and CRLF files back wrongly.
"""

from __future__ import annotations

import json
import os
import stat
from zlib import crc32

from lstack.core import clock, files, git, paths
from lstack.core.errors import LstackError
from lstack.safety.undo.survey import MAX_BYTES, Deadline, NotSavedError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

    Entry = dict[str, Any]  # see docs/formats.md

FILE, LINK, FOLDER, ABSENT = "file", "link", "folder", "absent"
KEEP_DAYS = 14
KEEP_COUNT = 1000
KEEP_BYTES = 2 << 30
FORMAT = 1


class Snapshot:
    def __init__(self, name: str) -> None:
        self.stem = os.path.join(folder(), name)
        self.id = name.partition("-")[2]
        with open(f"{self.stem}.json", "rb") as file:
            self.about: dict[str, Any] = json.loads(file.readline())

    def entries(self) -> list[Entry]:
        with open(f"{self.stem}.json", "rb") as file:
            file.readline()
            entries: list[Entry] = json.loads(file.readline())
        return entries

    def content(self, entry: Entry) -> bytes:
        with open(f"{self.stem}.pack", "rb") as pack:
            pack.seek(entry["at"])
            data = pack.read(entry["size"])
        if crc32(data) != entry["crc"]:
            raise LstackError(f"snapshot {self.id} is damaged at {entry['path']}. `lstack undo` lists the others.")
        return data


def folder() -> str:
    return paths.inside("memory", "snapshots")


def newest_first() -> Iterator[Snapshot]:
    for name in reversed(_names()):
        try:
            yield Snapshot(name)
        except (FileNotFoundError, ValueError):  # expired a moment ago, or torn by a power cut
            continue


def take(root: str, wanted: dict[str, bool], staged: dict[str, bool], deadline: Deadline, **about: object) -> Snapshot:
    """Each path comes with whether the command is aimed at it."""
    last = _names()[-1:]
    moment = max(clock.now(), int(last[0].partition("-")[0]) + 1 if last else 0)  # in order, whatever the clock does
    name = f"{moment:013}-{os.urandom(3).hex()}"
    stem = os.path.join(folder(), name)
    try:
        with open(files.open_private(f"{stem}.pack", os.O_WRONLY), "wb") as pack:
            found = (_copy(root, path, pack, deadline) for path in sorted(wanted))
            entries = [*filter(None, found), *_copy_staged(root, list(staged), pack, deadline)]
            for entry in entries:
                entry["aimed"] = (staged if entry.get("staged") else wanted)[entry["path"]]
            count = len({entry["path"] for entry in entries if entry["kind"] != FOLDER})
            about = {"format": FORMAT, "at": clock.now(), "root": root, "files": count, "bytes": pack.tell(), **about}
        previous = next((one for one in newest_first() if one.about["root"] == root), None)
        files.replace(f"{stem}.json", f"{json.dumps(about)}\n{json.dumps(entries)}\n".encode())
    except BaseException:
        files.remove(f"{stem}.pack")
        raise
    if previous and previous.about["bytes"] == about["bytes"] and previous.entries() == entries:
        _delete(previous.stem)
    return Snapshot(name)


def expire() -> None:
    """The newest is always kept."""
    size = 0
    for number, name in enumerate(reversed([one[:-5] for one in files.names_in(folder()) if one.endswith(".pack")])):
        stem = os.path.join(folder(), name)
        status = os.stat(f"{stem}.pack") if os.path.exists(f"{stem}.pack") else None
        size += status.st_size if status else 0
        is_old = status and clock.now() - status.st_mtime * 1000 > KEEP_DAYS * clock.DAY
        if number and (is_old or number >= KEEP_COUNT or size > KEEP_BYTES):
            _delete(stem)


def _names() -> list[str]:
    return [name[:-5] for name in files.names_in(folder()) if name.endswith(".json") and name[:13].isdigit()]


def _delete(stem: str) -> None:
    files.remove(f"{stem}.json")
    files.remove(f"{stem}.pack")


def _copy(root: str, path: str, pack: BinaryIO, deadline: Deadline) -> Entry | None:
    """None for a socket or a device."""
    deadline.left()
    full = os.path.join(root, path)
    if not os.path.lexists(full):
        return {"path": path, "kind": ABSENT}
    mode = os.lstat(full).st_mode
    if stat.S_ISLNK(mode):
        return {"path": path, "kind": LINK, "link": os.readlink(full)}
    if stat.S_ISDIR(mode):
        return {"path": path, "kind": FOLDER, "mode": stat.S_IMODE(mode)}
    if not stat.S_ISREG(mode):
        return None
    entry = {"path": path, "kind": FILE, "mode": stat.S_IMODE(mode)}
    at, crc = pack.tell(), 0
    with open(full, "rb") as file:
        while chunk := file.read(1 << 20):
            crc = crc32(chunk, crc)
            pack.write(chunk)
    return {**entry, "at": at, "size": pack.tell() - at, "crc": crc}


def index_of(root: str, wanted: list[str], timeout: float) -> dict[str, tuple[str, str]]:
    """Each wanted path that git's index holds, with its mode and object id."""
    few = ["--", *(f":(literal){path}" for path in wanted)] if len(wanted) <= 100 else []
    listing = git.run(root, "ls-files", "--stage", "-z", *few, timeout=timeout)
    if listing is None:
        raise NotSavedError("git's index cannot be read")
    rows = (line.partition("\t") for line in listing.split("\0")[:-1])
    index = {path: (facts.split()[0], facts.split()[1]) for facts, _, path in rows}
    return {path: index[path] for path in wanted if path in index}


def _copy_staged(root: str, wanted: list[str], pack: BinaryIO, deadline: Deadline) -> Iterator[Entry]:
    if not wanted:
        return
    index = index_of(root, wanted, deadline.left())
    yield from ({"path": path, "kind": ABSENT, "staged": True} for path in wanted if path not in index)
    blobs = {path: facts for path, facts in index.items() if facts[0] != "160000"}  # a submodule has no content here
    request = "".join(f"{oid}\n" for _, oid in blobs.values()).encode()
    output = git.run_raw(root, "cat-file", "--batch", stdin=request, timeout=deadline.left())
    if output is None or len(output) > MAX_BYTES:
        raise NotSavedError("the staged content cannot be read, or is too large")
    position = 0
    for path, (mode, oid) in blobs.items():
        start = output.index(b"\n", position) + 1
        size = int(output[position:start].split()[2])
        data, position = output[start : start + size], start + size + 1
        yield {
            "path": path,
            "kind": FILE,
            "staged": True,
            "mode": mode,
            "oid": oid,
            "at": pack.tell(),
            "size": size,
            "crc": crc32(data),
        }
        pack.write(data)
