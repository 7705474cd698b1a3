"""Use cases of a shared table and its cast."""
