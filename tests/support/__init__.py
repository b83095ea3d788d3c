"""Using an installed lstack from outside, as a user and Claude Code do. The benchmarks share it."""
