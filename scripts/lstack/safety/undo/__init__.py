"""Copies of uncommitted work, taken just before a command can destroy it."""
