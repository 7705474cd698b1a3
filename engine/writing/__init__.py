"""The writers' room: the lead's tools, revisions, author mode and the book."""
