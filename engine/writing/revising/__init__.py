"""Changing a reply that has been written, and asking about the story from outside it."""
