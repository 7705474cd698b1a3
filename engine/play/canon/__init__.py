"""Use cases for canon."""
