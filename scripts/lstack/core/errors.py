"""Failures that we expect. Each message names the cause and the fix."""


class LstackError(Exception):
    pass


class StoreError(LstackError):
    """The database cannot be used."""


class StoreBusyError(StoreError):
    """Another process holds the database's lock. This passes by itself."""


class ModelError(LstackError):
    """A model cannot be had or run. Search goes on without it."""
