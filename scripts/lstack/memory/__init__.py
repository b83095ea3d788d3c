"""What lstack remembers, how far it trusts it, and how it finds it again."""
