"""The `lstack` command: one module per command group."""
