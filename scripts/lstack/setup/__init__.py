"""Putting lstack into Claude Code's config folder, and taking it out again."""
