"""Guard rails: the command gate, freeze, loop detection and undo."""
