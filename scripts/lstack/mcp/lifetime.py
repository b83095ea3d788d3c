"""The server ends when its stdin closes. This covers a client that died while a child holds the pipe."""

from __future__ import annotations

import os
import threading
import time

POLL_SECONDS = 2


def end_with_parent() -> None:
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(POLL_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
