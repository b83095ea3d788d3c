"""Output for a terminal, with rich. Import it only after `environment.has("rich")`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(heading.upper(), overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    console = Console()
    with console.capture() as captured:
        console.print(grid)
    return captured.get().rstrip("\n")


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.advance(task, done)
