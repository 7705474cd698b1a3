"""Use cases of an adventure: its chapters, and steering a reply."""
