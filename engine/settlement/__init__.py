"""Closing a span of turns, and writing it up exactly once."""
