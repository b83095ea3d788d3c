"""Sends a hook event past the CLI, whose argument parser would double its cost."""

import gc
import os
import sys


def main() -> int:
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-"):
        gc.disable()
        from lstack.hooks.dispatch import handle

        handle(arguments[1])
        os._exit(0)  # tidying up a process that is about to end costs a third of a Python start
    from lstack.cli.main import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
