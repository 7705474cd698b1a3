"""Letting a character remember a player from one chat to the next."""
