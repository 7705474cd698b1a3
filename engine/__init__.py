"""The story engine."""
