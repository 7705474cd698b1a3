"""Exporting and erasing a player or a server, and saying who gets the players' words."""
