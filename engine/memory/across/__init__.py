"""What a character remembers of one player from one chat to the next."""
