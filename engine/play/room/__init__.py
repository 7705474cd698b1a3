"""The use cases of the writers' room."""
