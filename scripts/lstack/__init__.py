"""lstack: a memory and guard rails for Claude Code."""

__version__ = "0.1.0"
