"""Sends a hook event past the CLI, whose argument parser would double its cost."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-"):
        from lstack.hooks.dispatch import handle

        return handle(arguments[1])
    from lstack.cli.main import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
