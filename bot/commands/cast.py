"""The characters of a chat."""
