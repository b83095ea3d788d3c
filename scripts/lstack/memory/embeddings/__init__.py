"""Turning text into vectors, and the models that do it. None of this is needed at the minimal level."""
