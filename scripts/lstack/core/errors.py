"""Failures that we expect. Each message names the cause and the fix."""


class LstackError(Exception):
    pass


class StoreError(LstackError):
    """The database cannot be used."""


class StoreBusyError(StoreError):
    """Another process holds the database's lock. This passes by itself."""
