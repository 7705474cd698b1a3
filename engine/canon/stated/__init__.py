"""Relations that a card, a lorebook or a note in the state puts into words."""
