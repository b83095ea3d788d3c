"""The one crash boundary. Hooks, commands and MCP tools all run inside it."""

from __future__ import annotations

import os

from lstack.core import log
from lstack.core.errors import LstackError
from lstack.core.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType


class Boundary:
    """Stops any exception. Afterwards `message` holds what to tell the user, if anything.

    An expected failure is logged only where no one is there to read it (`unattended`).
    """

    def __init__(self, doing: str, *, unattended: bool = False) -> None:
        self.doing = doing
        self.unattended = unattended
        self.error: Exception | None = None
        self.message = ""

    def __enter__(self) -> Boundary:
        log.debug(self.doing)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if not isinstance(error, Exception):
            return False
        self.error = error
        self.message = redact(_explain(self.doing, error))
        if self.unattended or not isinstance(error, (LstackError, OSError)):
            log.write("lstack-errors", f"{self.doing}: {type(error).__name__}: {error} {_frames(trace)}")
        return True


def _explain(doing: str, error: Exception) -> str:
    if isinstance(error, LstackError):
        return str(error)
    if isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return f"{cause}. Check the path, its permissions and the free disk space."
    return (
        f"{doing} hit a bug ({type(error).__name__}: {error}). "
        f"Please report it with the last line of {log.path_of('lstack-errors')}."
    )


def _frames(trace: TracebackType | None) -> str:
    places = []
    while trace:
        places.append(f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}")
        trace = trace.tb_next
    return f"({' > '.join(places[-8:])})"
