"""Tables and field lists for people. Stored text is flattened, so it cannot drive the terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from lstack.core import environment
from lstack.core.text import one_line


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], empty: str) -> str:
    if not rows:
        return empty
    cells = [[_cell(value) for value in row] for row in rows]
    if sys.stdout.isatty() and environment.has("rich"):
        from lstack.cli import terminal

        return terminal.table(headings, cells)
    lines = [[heading.upper() for heading in headings], *cells]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def fields(record: Mapping[str, object]) -> str:
    width = max(map(len, record))
    return "\n".join(f"{name.replace('_', ' '):{width}}  {_cell(value)}" for name, value in record.items())


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and elsewhere a line for each tenth. Both go to stderr."""
    if total and sys.stderr.isatty() and environment.has("rich"):
        from lstack.cli import terminal

        with terminal.progress(label, total) as advance:
            yield advance
        return
    count = 0

    def report(done: int) -> None:
        nonlocal count
        count += done
        if 10 * count // total > 10 * (count - done) // total:
            print(f"{label}: {count:,} of {total:,}", file=sys.stderr, flush=True)

    yield report


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        value = [f"{name} {item}" for name, item in value.items()]
    if isinstance(value, (list, tuple)):
        value = ", ".join(map(str, value))
    return "-" if value in (None, "") else one_line(str(value))
